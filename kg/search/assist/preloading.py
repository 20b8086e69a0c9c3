"""Works out ahead of time what many searches of a large library would otherwise wait for."""

from __future__ import annotations

from kg.search.assist.common_values import common_values
from kg.search.context import SearchContext

_FACETS = {"thing": 60, "relation": 100, "attribute": 60}
_LARGE = 50_000
"""In a library with fewer photos, each takes a millisecond or two."""


def preload(context: SearchContext) -> None:
    index = context.index
    if index.size < _LARGE:
        return
    for values in common_values(context, index.shown, _FACETS).values():
        for value in values:
            context.matcher.count(value.condition)
    for colour in (term.name for term in context.lexicon.attributes.values() if term.group == "colour"):
        for kind in ("attribute", "hinted-attribute"):  # Nearly every thing has some, so these lists are the longest.
            index.posting_list(kind, [colour])
