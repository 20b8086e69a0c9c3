"""Ways to narrow a result: the things, relations, attributes, places and times that it holds, with exact counts."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from kg.search.assist.albums import album_facets
from kg.search.assist.common_values import CommonValue, common_values, value_of
from kg.search.assist.people import commonest_people
from kg.search.assist.place_tree import PlaceTree
from kg.search.context import SearchContext
from kg.search.edits import narrowed
from kg.search.english.describe import SentenceExtender
from kg.search.english.parse import MAX_CHARACTERS, ParsedQuery
from kg.search.errors import SearchError
from kg.search.query import EARLIEST, LATEST, Dated, Query, conjuncts, names_wanted
from kg.search.query_json import to_json
from kg.search.results import Option, PlaceOption

_MOST_PEOPLE = 20
_COMMONEST = {"thing": 12, "relation": 6, "attribute": 8, "kind": 6, "place": 10}


def facets_of(
    context: SearchContext, parsed: ParsedQuery, open_places: Collection[str] = ()
) -> dict[str, tuple[Option, ...]]:
    """Every year, season and country among the matches, and the commonest of their things, relations and places."""
    facets = _Facets(context, _extensible(context, parsed))
    common = common_values(context, facets.matches, _COMMONEST)
    seasons = [value_of(context, "season", season) for season in context.index.values("season")]
    found = {
        "person": facets.people(),
        "thing": facets.narrowing("thing", common["thing"]),
        "relation": facets.narrowing("relation", common["relation"]),
        "attribute": facets.narrowing("attribute", common["attribute"]),
        "kind": facets.narrowing("kind", common["kind"]),
        "place": facets.places(common["place"], open_places),
        "album": facets.narrowing("album", list(album_facets(context, facets.matches))),
        "season": _largest_first(facets.option("season", season) for season in seasons),
        "year": facets.years(),
        "period": facets.periods(),
    }
    return {
        kind: tuple(option for option in options if option.count and len(option.query) <= MAX_CHARACTERS)
        for kind, options in found.items()
    }


def _extensible(context: SearchContext, parsed: ParsedQuery) -> ParsedQuery:
    """The search in a form that can be added to.

    A longer sentence would lose the photos that match this one as text, and might close a stray quotation mark.
    """
    if parsed.query.verbatim or sum(map(parsed.sentence.count, '"“”„«»')) % 2:
        with suppress(SearchError):  # Written out, it is past a limit.
            return context.parse(context.describe(Query(parsed.query.matching)))
    return parsed


class _Facets:
    def __init__(self, context: SearchContext, parsed: ParsedQuery) -> None:
        self._context, self._parsed, self._condition = context, parsed, parsed.query.condition
        self._extender = SentenceExtender(parsed)
        self._count = context.matcher.counter(self._condition)
        self.matches = context.matcher.photos(self._condition)

    def option(self, kind: str, value: CommonValue, count: int | None = None) -> Option:
        context, parsed = self._context, self._parsed
        if count is None:
            count = self._count(value.condition)
        if value.condition in conjuncts(self._condition):
            return Option(value.label, kind, parsed.sentence, to_json(parsed.query), count)
        if kind == "thing" and not parsed.sentence:
            # Typed alone, a word also finds the photos whose own text holds it. The two counts must agree.
            typed = context.parse(value.label).query
            if typed.verbatim and typed.condition == value.condition:
                return Option(value.label, kind, value.label, to_json(typed), context.matcher.count(typed.matching))
        tree = to_json(narrowed(parsed.query, value.condition))
        return Option(value.label, kind, self._extender.extended(value.condition, value.sentence), tree, count)

    def narrowing(self, kind: str, values: list[CommonValue]) -> list[Option]:
        """Leaves out what every match has."""
        total = self._context.index.frames.count(self.matches)
        return [one for one in _largest_first(self.option(kind, value) for value in values) if one.count < total]

    def people(self) -> list[Option]:
        """Leaves out whoever the search asks for already."""
        asked = {*conjuncts(self._condition), *names_wanted(self._condition)}
        common = commonest_people(self._context, self.matches, _MOST_PEOPLE)
        return [self.option("person", value, count) for value, count in common if value.condition not in asked]

    def places(self, commonest: list[CommonValue], opened: Collection[str]) -> Iterator[Option]:
        """The tree's rows, and then those of the commonest places that are in closed branches."""
        rest = {value.place.iri: value for value in commonest if value.place}
        for node in PlaceTree(self._context, self._condition).nodes(opened):
            iri = node.place.iri
            rest.pop(iri, None)
            option = self.option("place", value_of(self._context, "place", iri), node.count)
            yield replace(PlaceOption(**vars(option)), name=iri, depth=node.depth, expanded=node.expanded)
        for iri, value in rest.items():
            yield replace(PlaceOption(**vars(self.option("place", value))), name=iri)

    def years(self) -> Iterator[Option]:
        counts = np.bincount(self._context.index.years().compress(self._context.index.frames.once(self.matches)))
        for year in filter(None, np.flatnonzero(counts).tolist()):
            value = self._context.cached(("year", year), partial(_year, self._context, year))
            yield self.option("year", value, int(counts[year]))

    def periods(self) -> Iterator[Option]:
        """The decades that hold the dates which are in no one year."""
        index = self._context.index
        of_no_year = index.cached("vague", lambda: np.flatnonzero((index.years() == 0) & (index.first_days > 0)))
        vague = of_no_year[self.matches[of_no_year]]
        decades = np.unique(index.first_days[vague] // 100_000 * 1000 + index.last_days[vague] // 100_000)
        for first, last in ((pair // 1000 * 10, pair % 1000 * 10) for pair in decades.tolist()):
            value = self._context.cached(("period", first, last), partial(_period, self._context, first, last))
            yield self.option("period", value)


def _largest_first(options: Iterable[Option]) -> list[Option]:
    return sorted(options, key=lambda option: -option.count)


def _year(context: SearchContext, year: int) -> CommonValue:
    condition = Dated(f"in {year}", year * 10_000 + 101, year * 10_000 + 1231)
    return CommonValue(str(year), condition, context.describe(Query(condition)))


def _period(context: SearchContext, first: int, last: int) -> CommonValue:
    """From the first years of two decades."""
    start, end = max(first * 10_000 + 101, EARLIEST), (last + 9) * 10_000 + 1231
    if start == EARLIEST:
        label = wording = f"before {last + 10}"
    elif end == LATEST:
        label = wording = f"since {first}"
    elif first == last:
        label, wording = f"{first}s", f"in the {first}s"
    else:
        label, wording = f"{first}s to {last}s", f"from {first} to {last + 9}"
    condition = Dated(wording, start, end)
    return CommonValue(label, condition, context.describe(Query(condition)))
