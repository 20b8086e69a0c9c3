"""The things, relations, places and seasons that some photos have most of, each as a condition."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from kg.search.context import SearchContext
from kg.search.english.labels import label, of_kind, participle, values_label
from kg.search.english.names import or_keyword
from kg.search.english.prepositions import link_for
from kg.search.index.postings import Mask
from kg.search.places import PlaceName
from kg.search.query import Attribute, Condition, Entity, FieldIn, Query, Shows
from kg.search.text import key_of
from ontology.vocabulary import Term

_SAMPLE = 400
"""Photos from which the commonest values are picked."""
_CANDIDATES = 400
_MOSTLY = 0.8
"""A broad value is left out where a narrower one accounts for this share of it."""


@dataclass(frozen=True)
class CommonValue:
    """Something to search for."""

    label: str
    condition: Condition
    sentence: str
    entity: Entity | None = None
    """Of a thing, or of a relation's subject."""
    place: PlaceName | None = None


def common_values(context: SearchContext, matches: Mask, wanted: dict[str, int]) -> dict[str, list[CommonValue]]:
    """For each kind that is wanted, so many values, commonest first."""
    photos = np.flatnonzero(matches)
    sample = photos[np.linspace(0, len(photos) - 1, min(len(photos), _SAMPLE), dtype=int)]
    ids, counts = np.unique(context.index.facet_terms(sample), return_counts=True)
    commonest = np.argsort(-counts, kind="stable")[:_CANDIDATES]
    terms = context.index.terms(ids[commonest].tolist())
    seen: dict[str, dict[str, int]] = defaultdict(dict)
    for (kind, value), count in zip(terms, counts[commonest].tolist(), strict=True):
        seen[kind][value] = count
    everywhere = len(sample)
    candidates: dict[str, Iterable[str]] = {
        "thing": _things(context, seen["class"], everywhere),
        "relation": _relations(context, seen["triple"], everywhere),
        "attribute": _attributes(context, seen["trait"]),
        "kind": (
            name
            for name, count in seen["photo-kind"].items()
            if count < everywhere and name in context.lexicon.attributes
        ),
        "place": _places(context, seen["place"]),
        "season": seen["season"],
    }
    return {kind: _first((value_of(context, kind, key) for key in candidates[kind]), wanted[kind]) for kind in wanted}


def value_of(context: SearchContext, kind: str, key: str) -> CommonValue:
    """A thing, relation, attribute, kind of photo, place or season, by its value in the index."""
    make = {
        "thing": _thing,
        "relation": _relation,
        "attribute": _attribute,
        "kind": _kind,
        "place": _place,
        "season": _season,
    }[kind]
    return context.cached((kind, key), partial(make, context, key))


def thing_condition(context: SearchContext, kind: Term) -> Condition:
    """What the class's name finds when it is typed."""
    return or_keyword(context.names, Shows(Entity((kind,))))


def _first(values: Iterable[CommonValue], count: int) -> list[CommonValue]:
    kept: dict[str, CommonValue] = {}
    for value in values:
        kept.setdefault(value.label if value.place else value.sentence, value)
        if len(kept) == count:
            break
    return list(kept.values())


def _things(context: SearchContext, seen: dict[str, int], everywhere: int) -> Iterator[str]:
    classes = context.lexicon.classes
    kinds = [(classes[name], count) for name, count in seen.items() if name in classes]
    explained = {parent for kind, count in kinds for parent in kind.parents if count >= _MOSTLY * seen.get(parent, 0)}
    for kind, count in kinds:
        if count < everywhere and kind.name not in explained and kind.name not in context.lexicon.abstract:
            yield kind.name


def _relations(context: SearchContext, seen: dict[str, int], everywhere: int) -> Iterator[str]:
    lexicon, offered = context.lexicon, set()
    for triple, count in seen.items():
        subject, name, target = triple.split()
        if count == everywhere or name not in lexicon.relations or not {subject, target} <= lexicon.classes.keys():
            continue
        narrower = lexicon.kinds_of([lexicon.relations[name]]) - {name}
        if any(seen.get(f"{subject} {other} {target}", 0) >= _MOSTLY * count / 2 for other in narrower):
            continue
        # Of "dog in water" and "water contains dog", the first is how people speak.
        backwards = name in lexicon.inverses and not lexicon.classes[subject].boxed and lexicon.classes[target].boxed
        if backwards or name == "contains" or (target, lexicon.inverses.get(name), subject) in offered:
            continue
        offered.add((subject, name, target))
        yield triple


def _attributes(context: SearchContext, seen: Iterable[str]) -> Iterator[str]:
    """Those that a sentence can ask for: an attribute's name, and that of a class that it is looked for on."""
    lexicon = context.lexicon
    for pair in seen:
        name, kind = pair.split()
        known = name in lexicon.attributes and kind in lexicon.classes
        if known and lexicon.attributes[name].applies_to & lexicon.classes[kind].ancestors:
            yield pair


def _places(context: SearchContext, seen: Iterable[str]) -> Iterator[str]:
    return (place.iri for place in map(context.index.place, seen) if place and place.kind != "continent")


def _thing(context: SearchContext, name: str) -> CommonValue:
    kind = context.lexicon.classes[name]
    condition = thing_condition(context, kind)
    return CommonValue(kind.label, condition, context.describe(Query(condition)), Entity((kind,)))


def _relation(context: SearchContext, triple: str) -> CommonValue:
    lexicon, names = context.lexicon, triple.split()
    subject, predicate, target = lexicon.classes[names[0]], lexicon.relations[names[1]], lexicon.classes[names[2]]
    entity = Entity((subject,), (link_for((subject,), predicate, Entity((target,)), lexicon),))
    text = f"{subject.label} {participle(predicate)} {target.label}"
    return CommonValue(text, Shows(entity), context.describe(Query(Shows(entity))), entity)


def _attribute(context: SearchContext, pair: str) -> CommonValue:
    name, kind = pair.split()
    condition = Shows(
        Entity((context.lexicon.classes[kind],), traits=(Attribute((context.lexicon.attributes[name],)),))
    )
    return CommonValue(label(condition), condition, context.describe(Query(condition)))


def _kind(context: SearchContext, name: str) -> CommonValue:
    kind = of_kind(context.lexicon.attributes[name])
    condition = or_keyword(context.names, kind)
    return CommonValue(kind.label, condition, context.describe(Query(condition)))


def _place(context: SearchContext, iri: str) -> CommonValue:
    place = context.index.place(iri)
    assert place
    return CommonValue(place.label, place.condition, context.describe(Query(place.condition)), place=place)


def _season(context: SearchContext, season: str) -> CommonValue:
    in_season = FieldIn(values_label("season", (season,)), "season", (season,), name=season)
    condition = or_keyword(context.names, in_season, key_of(season))
    return CommonValue(season, condition, context.describe(Query(condition)))
