"""Ways to narrow a result: the things, relations, places, seasons and years that it holds, with exact counts."""

from __future__ import annotations

from functools import partial

import numpy as np

from kg.search.assist.common_values import CommonValue, common_values
from kg.search.context import SearchContext
from kg.search.edits import narrowed
from kg.search.english.describe import extended
from kg.search.english.parse import MAX_CHARACTERS, ParsedQuery
from kg.search.query import Dated, Query
from kg.search.query_json import to_json
from kg.search.results import Option

_SHOWN = {"thing": 12, "relation": 6, "place": 10, "season": 4}


def facets_of(context: SearchContext, parsed: ParsedQuery) -> dict[str, tuple[Option, ...]]:
    def option(kind: str, value: CommonValue, count: int) -> Option:
        tree = to_json(narrowed(parsed.query, value.condition))
        return Option(value.label, kind, extended(parsed, value.sentence), tree, count)

    condition = parsed.query.condition
    matches = context.matcher.photos(condition)
    total, found = int(np.count_nonzero(matches)), {}
    for kind, values in common_values(context, matches, _SHOWN).items():
        counted = ((value, context.matcher.count_both(value.condition, condition)) for value in values)
        options = (option(kind, value, count) for value, count in counted if 0 < count < total)
        fitting = (one for one in options if len(one.query) <= MAX_CHARACTERS)
        found[kind] = tuple(sorted(fitting, key=lambda one: -one.count))
    by_year = np.bincount(context.index.years().compress(matches))
    found["year"] = tuple(
        option("year", context.cached(("year", year), partial(_year, context, year)), int(by_year[year]))
        for year in np.flatnonzero(by_year).tolist()
        if year
    )
    return found


def _year(context: SearchContext, year: int) -> CommonValue:
    condition = Dated(f"in {year}", year * 10_000 + 101, year * 10_000 + 1231)
    return CommonValue(str(year), condition, context.describe(Query(condition)))
