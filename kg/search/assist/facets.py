"""Ways to narrow a result: the things, relations, places, seasons and years that it holds, with counts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from kg.search.context import SearchContext
from kg.search.english.to_query import MAX_CHARACTERS, ParsedQuery
from kg.search.index.names import PlaceName
from kg.search.index.reader import Mask
from kg.search.query import Condition
from kg.search.results import Option

_SAMPLE = 400
"""Photos from which the commonest values are picked. Their counts are then exact."""
_CANDIDATES = 400
_SHOWN = {"thing": 12, "relation": 6, "place": 10, "season": 4}
_MOSTLY = 0.8
"""A broad value is left out where a narrower one accounts for this share of it."""


class Candidate(NamedTuple):
    label: str
    phrase: str
    """It searches for the value."""
    condition: Condition


def facets_of(context: SearchContext, meaning: ParsedQuery) -> dict[str, tuple[Option, ...]]:
    sentence, matches = meaning.extensible, context.matcher.photos(meaning.narrowable)

    def refined(phrase: str) -> str:
        return f"{sentence}, {phrase}" if sentence else phrase

    total, found = int(np.count_nonzero(matches)), {}
    for kind, candidates in common_values(context, matches, _SHOWN).items():
        counts = [context.matcher.count_both(value.condition, meaning.narrowable) for value in candidates]
        options = [
            Option(label, kind, refined(phrase), count)
            for (label, phrase, _), count in zip(candidates, counts, strict=True)
            if 0 < count < total and len(refined(phrase)) <= MAX_CHARACTERS
        ]
        found[kind] = tuple(sorted(options, key=lambda option: -option.count))
    by_year = np.bincount(context.corpus.years().compress(matches))
    found["year"] = tuple(
        Option(str(year), "year", refined(f"in {year}"), int(by_year[year])) for year in np.flatnonzero(by_year) if year
    )
    return found


def common_values(context: SearchContext, matches: Mask, wanted: dict[str, int]) -> dict[str, list[Candidate]]:
    photos = np.flatnonzero(matches)
    sample = photos[np.linspace(0, len(photos) - 1, min(len(photos), _SAMPLE), dtype=int)]
    ids, counts = np.unique(context.corpus.facet_terms(sample), return_counts=True)
    commonest = np.argsort(-counts, kind="stable")[:_CANDIDATES]
    terms = context.corpus.terms(ids[commonest].tolist())
    seen: dict[str, dict[str, int]] = defaultdict(dict)
    for (kind, value), count in zip(terms, counts[commonest].tolist(), strict=True):
        seen[kind][value] = count
    everywhere = len(sample)
    candidates = {
        "thing": _things(context, seen["class"], everywhere),
        "relation": _relations(context, seen["triple"], everywhere),
        "place": _places(context, seen["place-name"]),
        "season": (_parsed(context, season, context.season_phrase(season)) for season in seen["season"]),
    }
    return {kind: _first(candidates[kind], count) for kind, count in wanted.items()}


def _first(candidates: Iterable[Candidate], count: int) -> list[Candidate]:
    kept: dict[str, Candidate] = {}
    for candidate in candidates:
        kept.setdefault(candidate.phrase, candidate)
        if len(kept) == count:
            break
    return list(kept.values())


def _parsed(context: SearchContext, label: str, phrase: str) -> Candidate:
    return Candidate(label, phrase, context.understand(phrase).narrowable)


def _things(context: SearchContext, seen: dict[str, int], everywhere: int) -> Iterator[Candidate]:
    classes = context.lexicon.classes
    kinds = [(classes[name], count) for name, count in seen.items() if name in classes]
    explained = {parent for kind, count in kinds for parent in kind.parents if count >= _MOSTLY * seen.get(parent, 0)}
    for kind, count in kinds:
        if count < everywhere and kind.name not in explained and kind.name not in context.lexicon.abstract:
            yield _parsed(context, kind.label, context.thing_phrase(kind))


def _relations(context: SearchContext, seen: dict[str, int], everywhere: int) -> Iterator[Candidate]:
    lexicon, offered = context.lexicon, set()
    for triple, count in seen.items():
        subject, name, target = triple.split()
        if count == everywhere or name not in lexicon.relations or not {subject, target} <= lexicon.classes.keys():
            continue
        predicate = lexicon.relations[name]
        narrower = lexicon.kinds_of([predicate]) - {name}
        if any(seen.get(f"{subject} {other} {target}", 0) >= _MOSTLY * count / 2 for other in narrower):
            continue
        ends = lexicon.classes[subject], lexicon.classes[target]
        # Of "dog in water" and "water contains dog", the first is how people speak.
        backwards = name in lexicon.inverses and not ends[0].boxed and ends[1].boxed
        if backwards or name == "contains" or (target, lexicon.inverses.get(name), subject) in offered:
            continue
        offered.add((subject, name, target))
        label = f"{ends[0].label} {predicate.participle or predicate.label} {ends[1].label}"
        yield _parsed(context, label, context.relation_phrase(ends[0], predicate, ends[1]))


def _places(context: SearchContext, seen: dict[str, int]) -> Iterator[Candidate]:
    labels = set()
    for value in seen:
        candidate = context.corpus.remember(("place", value, context.lexicon), partial(_place, context, value))
        if candidate and candidate.label not in labels:
            labels.add(candidate.label)
            yield candidate


def _place(context: SearchContext, term_value: str) -> Candidate | None:
    place = PlaceName.of(term_value)
    return None if place.kind == "continent" else Candidate(place.label, context.place_phrase(place), place.condition)
