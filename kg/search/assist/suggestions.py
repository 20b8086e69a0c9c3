"""Searches worth trying, drawn from what this library holds."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import zip_longest

import numpy as np

from kg.search.assist.common_values import CommonValue, common_values
from kg.search.context import SearchContext
from kg.search.english.term_groups import in_group
from kg.search.evaluate.probabilities import leaves_of
from kg.search.query import Condition, Count, Entity, Link, Not, Query, Shows, Side, all_of
from kg.search.query_json import to_json
from kg.search.results import Option
from ontology.vocabulary import Term

_WANTED = {"thing": 30, "relation": 30, "place": 3, "season": 2}

_Idea = tuple[str, Condition]
"""An option's kind, and what it searches for."""


def suggest(context: SearchContext, limit: int) -> list[Option]:
    index, options = context.index, dict[Condition, Option]()
    covers = np.zeros(index.size, bool)
    for kind, condition in _ideas(context):
        matches = context.matcher.photos(condition)
        if not matches.any() or condition in options:
            continue
        photos = np.flatnonzero(matches)
        leaves = leaves_of(context.matcher, context.lexicon, condition, photos)
        surest = math.prod((leaf.probability for leaf in leaves), start=np.ones(len(photos), np.float32))
        cover = photos[np.argmax(np.float64(2) + surest - covers[photos], keepdims=True)]
        covers[cover] = True
        [hit], query = index.hits(cover, matches), Query(condition)
        sentence = context.describe(query)
        options[condition] = Option(
            sentence, kind, sentence, to_json(query), index.frames.count(matches), hit.id, hit.frame
        )
        if len(options) == limit:
            break
    return list(options.values())


def _ideas(context: SearchContext) -> Iterator[_Idea]:
    """A mix that shows what a search can do."""
    common = common_values(context, np.ones(context.index.size, bool), _WANTED)
    things = [value for value in common["thing"] if value.entity and not in_group(value.entity.kinds, "unremarkable")]
    boxed = [value.entity for value in things if value.entity and value.entity.kinds[0].boxed]
    person = Entity((context.lexicon.person,))
    logic: list[_Idea] = [
        *(("count", Count(entity, 2, 2)) for entity in boxed[:1] if entity.kinds[0].plural),
        *(("absence", all_of([value.condition, Not(Shows(person))])) for value in things[1:2]),
        *(("position", Shows(person.with_links(Side("left", entity)))) for entity in boxed[1:2]),
        ("count", Count(person, 3, None)),
    ]
    by_predicate: dict[Term, _Idea] = {}
    for value in common["relation"]:
        if value.entity and isinstance(link := value.entity.links[0], Link):
            by_predicate.setdefault(link.predicates[0], ("relation", value.condition))
    plain = [("thing", value.condition) for value in things[2:]]
    for row in zip_longest(by_predicate.values(), _with_filters(context, common, things[:8]), logic, plain):
        yield from filter(None, row)


def _with_filters(
    context: SearchContext, common: dict[str, list[CommonValue]], things: list[CommonValue]
) -> Iterator[_Idea]:
    """Each place and season, with the thing that it has most of, among those not yet used."""
    unused = [value.condition for value in things]
    for kind in ("place", "season"):
        for value in common[kind]:
            counts = dict(zip(unused, map(context.matcher.counter(value.condition), unused), strict=True))
            best = max(counts, key=counts.__getitem__, default=None)
            if best and counts[best]:
                unused.remove(best)
                yield kind, all_of([best, value.condition])
            else:
                yield kind, value.condition
