"""The subject, predicate, object builder: for each slot, what the library holds given the other two."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from kg.search.assist.common_values import thing_condition
from kg.search.context import SearchContext
from kg.search.english.labels import participle
from kg.search.english.prepositions import link_for
from kg.search.errors import SearchError
from kg.search.index.postings import Mask, Positions
from kg.search.query import EVERY_PHOTO, Condition, Entity, Link, Query, Shows
from kg.search.query_json import to_json
from kg.search.results import Builder, Option
from kg.search.text import key_of
from ontology.vocabulary import Term


@dataclass(frozen=True)
class _Slots:
    subject: Term | None
    predicate: Term | None
    target: Term | None


def build(context: SearchContext, subject: str | None, predicate: str | None, target: str | None) -> Builder:
    classes, relations = context.lexicon.classes, context.lexicon.relations
    chosen = _Slots(_term(classes, subject), _term(relations, predicate), _term(classes, target))
    held = [classes[name] for name in photo_counts(context, "class", classes)]
    context.names.prefetch(key_of(word) for kind in held for word in (kind.label, kind.plural) if word)
    query = Query(_condition(context, chosen)[0])
    return Builder(
        _sorted(_ends(context, chosen, of_object=False)),
        _sorted(_predicates(context, chosen)),
        _sorted(_ends(context, chosen, of_object=True)),
        context.describe(query),
        to_json(query),
        context.matcher.count(query.condition),
    )


def photo_counts(context: SearchContext, kind: str, terms: Iterable[str]) -> dict[str, int]:
    """For each class or each relation, in how many photos it is. Those in none are left out."""

    def count_all() -> dict[str, int]:
        return {name: _distinct(context.index.postings(kind, [name]).photo) for name in context.index.values(kind)}

    counts = context.index.cached(("photo counts", kind), count_all)
    return {name: counts[name] for name in terms if counts.get(name)}


def _condition(context: SearchContext, slots: _Slots) -> tuple[Condition, bool]:
    """What the slots mean, which is what their words would, and whether that is just the class or relation named."""
    if slots.predicate is None and not (slots.subject and slots.target):
        kind = slots.subject or slots.target
        condition = thing_condition(context, kind) if kind else EVERY_PHOTO
        return condition, isinstance(condition, Shows)
    subject, target = _entity(slots.subject), _entity(slots.target)
    predicate = slots.predicate or context.lexicon.relations["relatedTo"]
    link = link_for(subject.kinds, predicate, target, context.lexicon)
    return Shows(subject.with_links(link)), link == Link((predicate,), target)


def _predicates(context: SearchContext, chosen: _Slots) -> Iterator[Option]:
    relations = context.lexicon.relations
    sources, targets = _things(context, chosen.subject), _things(context, chosen.target)
    for name, count in photo_counts(context, "relation", relations.keys() - {"relatedTo"}).items():
        if chosen.subject or chosen.target:
            edges = context.matcher.edges((name,))
            count = _distinct(context.index.photos_of(edges.source[sources[edges.source] & targets[edges.target]]))
        if count:
            slots = replace(chosen, predicate=relations[name])
            yield _option(context, participle(relations[name]), "relation", name, count, slots)


def _ends(context: SearchContext, chosen: _Slots, of_object: bool) -> Iterator[Option]:
    other, index, classes = chosen.subject if of_object else chosen.target, context.index, context.lexicon.classes
    related = None
    if other or chosen.predicate:
        edges = context.matcher.edges((chosen.predicate.name if chosen.predicate else "relatedTo",), inverse=of_object)
        related = np.zeros(index.first_thing[-1], bool)
        related[edges.source[_things(context, other)[edges.target]]] = True
    for name, count in photo_counts(context, "class", classes.keys() - {"Thing"}).items():
        if related is not None:
            found = index.things([name])
            count = _distinct(found.photo[related[index.first_thing[found.photo] + found.slot]])
        if count:
            slots = replace(chosen, target=classes[name]) if of_object else replace(chosen, subject=classes[name])
            yield _option(context, classes[name].label, "thing", name, count, slots)


def _option(context: SearchContext, label: str, kind: str, name: str, count: int, slots: _Slots) -> Option:
    """`count` is of the very class or relation, and was far quicker to find than by evaluating each option."""
    condition, literal = _condition(context, slots)
    query, count = Query(condition), count if literal else context.matcher.count(condition)
    return Option(label, kind, context.describe(query), to_json(query), count, name=name)


def _things(context: SearchContext, kind: Term | None) -> Mask:
    """Over all things in the library."""
    if kind is None:
        return np.ones(context.index.first_thing[-1], bool)
    return context.matcher.grades(_entity(kind)) > 0


def _term(terms: Mapping[str, Term], name: str | None) -> Term | None:
    if name and name not in terms:
        raise SearchError(f"The vocabulary has no term named “{name}”.")
    return terms[name] if name else None


def _entity(kind: Term | None) -> Entity:
    return Entity((kind,) if kind else ())


def _distinct(photos: Positions) -> int:
    """How many different photos there are in a sorted list."""
    return int(np.count_nonzero(photos[1:] != photos[:-1])) + bool(len(photos))


def _sorted(options: Iterable[Option]) -> tuple[Option, ...]:
    return tuple(sorted((one for one in options if one.count), key=lambda one: (-one.count, one.label)))
