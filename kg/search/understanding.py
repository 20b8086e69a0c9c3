"""From what was asked to a query: as it was typed, or only where there is no doubt of what was meant."""

from __future__ import annotations

from kg.search.context import SearchContext
from kg.search.english.describe import described
from kg.search.english.parse import ParsedQuery
from kg.search.errors import SearchError
from kg.search.query import Query
from kg.search.query_json import from_json
from kg.search.results import Tree

Asked = str | Tree | Query
"""A sentence, or a query tree as JSON or as it is."""


def understood(context: SearchContext, asked: Asked) -> ParsedQuery:
    """From here on, the context sees the photos that this search may see."""
    if isinstance(asked, str):
        parsed = context.parse(asked)
    else:
        query = asked if isinstance(asked, Query) else from_json(asked, context.names)
        parsed = described(query, context.names, context.parse)
    context.scope_to(parsed.query)
    return parsed


def as_meant(context: SearchContext, asked: Asked) -> ParsedQuery:
    """An album that the library lacks is a typo too: all photos are outside it. A tree's matches have been seen."""
    parsed = without_typos(understood(context, asked), "no photo was taken")
    if isinstance(asked, str) and (unknown := context.names.albums.unknown_in(parsed.query.condition)):
        raise SearchError(unknown[0])
    return parsed


def certain(context: SearchContext, asked: Asked) -> Query:
    """The query, unless a typo or a fault of the encoder leaves its matches in doubt."""
    parsed = as_meant(context, asked)
    context.matcher.photos(parsed.query.matching)
    if context.matcher.looks.failed:
        raise SearchError(f"The matches cannot be told for certain. {context.matcher.looks.problem}")
    return parsed.query


def without_typos(parsed: ParsedQuery, outcome: str) -> ParsedQuery:
    if typo := parsed.respelling:
        raise SearchError(
            f"“{typo.typed}” seems to hold a typo, so {outcome}. Search for “{parsed.sentence}”, "
            f"or for “{typo.query}” to keep your spelling."
        )
    return parsed
