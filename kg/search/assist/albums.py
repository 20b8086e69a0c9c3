"""Albums and saved searches as they are offered: in a list, as facets, and as the ends of a sentence."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from operator import itemgetter

import numpy as np
import regex

from kg.model.collections import Mark, name_key
from kg.search.assist.common_values import CommonValue
from kg.search.collections import asks_for_hidden, built_in, forcing, in_album
from kg.search.context import SearchContext
from kg.search.errors import SearchError
from kg.search.evaluate import paging
from kg.search.evaluate.collections import favourites, members
from kg.search.evaluate.stacking import FoldedStacks
from kg.search.index.collections import IndexedCollection, as_ids
from kg.search.index.postings import Mask, Positions, Scores
from kg.search.index.reader import IndexReader
from kg.search.query import CollectionKind, Condition, InCollection, Query, conjuncts
from kg.search.results import Album, Hit, Marks
from kg.search.text import key_of

_TYPED = regex.compile(r"""\b(?i:album|saved):\s*["“]?([^"“”]*)$""")
_BUILT_IN: tuple[CollectionKind, ...] = ("favourites", "duplicates", "hidden")
_MOST_FACETS = 6


def albums_of(context: SearchContext, saved: bool) -> list[Album]:
    """In order of name."""
    return [_album(context, row) for row in context.index.collections.albums.values() if saved or row.search is None]


def album_called(context: SearchContext, name: str) -> Album:
    """By its name or its id."""
    albums = context.index.collections.albums
    if not (row := next((row for row in albums.values() if row.id == name), albums.get(name_key(name)))):
        raise context.names.albums.missing(name)
    return _album(context, row)


def album_in(context: SearchContext, condition: Condition) -> Album | None:
    """The album or saved search within which a search looks, if it is just one."""
    parts = [part for part in conjuncts(condition) if isinstance(part, InCollection) and part.kind == "album"]
    row = context.index.collections.albums.get(name_key(parts[0].name)) if len(parts) == 1 else None
    return _album(context, row) if row else None


def built_in_albums(context: SearchContext) -> list[Album]:
    """Favourites, duplicates and hidden photos."""
    found = []
    for kind in _BUILT_IN:
        condition = built_in(kind)
        count, cover = _count_and_cover(context, condition, None)
        name = condition.label.capitalize()
        found.append(Album(kind, name, forcing(condition), count, cover))
    return found


def photos_of(context: SearchContext, name: str) -> list[Hit]:
    """In the album's order. Those of a saved search come newest first."""
    query = Query(context.names.album(album_called(context, name).name))
    context.scope_to(query)
    matcher, matches = context.matcher, context.matcher.photos(query.condition)
    page = paging.page_of(matcher, query, "relevance", 0, matcher.count(query.condition))
    return list(marked_hits(context.index, page.photos, matches))


def stacks_of(index: IndexReader) -> list[list[Hit]]:
    stacked, tops = index.collections.stacks
    hits = marked_hits(index, stacked, index.shown)
    return [[hit for _, hit in stack] for _, stack in groupby(zip(tops.tolist(), hits, strict=True), itemgetter(0))]


def marked_hits(
    index: IndexReader, page: Positions, matches: Mask, scores: Scores | None = None, folded: FoldedStacks | None = None
) -> tuple[Hit, ...]:
    """`IndexReader.hits`, with whether each is a favourite, and what it stands for."""
    stacks = [folded.under(position) if folded else () for position in page.tolist()]
    each = zip(index.hits(page, matches, scores), favourites(index)[page].tolist(), stacks, strict=True)
    return tuple(
        replace(hit, favourite=favourite, stack=stack or None) if favourite or stack else hit
        for hit, favourite, stack in each
    )


def marks_of(index: IndexReader, position: int) -> Marks:
    collections = index.collections
    stacked, tops = collections.stacks
    stack = stacked[np.isin(tops, tops[stacked == position])]
    return Marks(
        favourite=bool(favourites(index)[position]),
        hidden=position in collections.photos(Mark.HIDDEN),
        unstacked=position in collections.photos(Mark.UNSTACKED),
        albums=tuple(row.name for row in collections.albums.values() if position in collections.photos(row.id)),
        stack=tuple(as_ids(collections.ids[stack])),
    )


def album_facets(context: SearchContext, matches: Mask) -> Iterator[CommonValue]:
    """Favourites, the albums that hold the most matches, and duplicates."""
    collections = context.index.collections
    matches = context.index.mask(context.index.frames.firsts[matches]) if context.index.frames else matches
    counts = {row.name: np.count_nonzero(matches[collections.photos(row.id)]) for row in collections.albums.values()}
    yield _built_in_value(context, "favourites")
    for name in sorted(filter(counts.get, counts), key=lambda name: -counts[name])[:_MOST_FACETS]:
        yield CommonValue(name, in_album(name), forcing(in_album(name)))
    yield _built_in_value(context, "duplicates")


def _built_in_value(context: SearchContext, kind: CollectionKind) -> CommonValue:
    """The plain word would also find the photos whose own text holds it."""
    collection = built_in(kind)
    is_plain = context.parse(collection.label).query.matching == collection
    return CommonValue(collection.label, collection, collection.label if is_plain else forcing(collection))


def prefixed_endings(context: SearchContext, text: str) -> Iterator[tuple[str, str, str]] | None:
    """For a sentence that ends in `album:` and a part of a name. None for any other."""
    typed = _TYPED.search(text)
    return _named_like(context, text[: typed.start()], typed[1]) if typed else None


def plain_endings(context: SearchContext, head: str, fragment: str) -> Iterator[tuple[str, str, str]]:
    for words in (built_in(kind).label for kind in _BUILT_IN):
        if words.startswith(fragment) or words.replace("ou", "o").startswith(fragment):
            yield head + words, words, "album"
    yield from _named_like(context, head, fragment)


def _named_like(context: SearchContext, head: str, typed: str) -> Iterator[tuple[str, str, str]]:
    start, words = name_key(typed), key_of(typed)
    for key, row in context.index.collections.albums.items():
        if key.startswith(start) or (words and f" {words}" in f" {key_of(row.name)}"):
            yield head + forcing(in_album(row.name)), row.name, "album"


def _album(context: SearchContext, row: IndexedCollection) -> Album:
    query = forcing(in_album(row.name))
    try:
        condition = context.names.album(row.name)
    except SearchError as error:
        return Album(row.id, row.name, query, 0, None, row.search, problem=str(error))
    count, cover = _count_and_cover(context, condition, row.cover)
    hidden = len(context.index.collections.photos(row.id)) - count if row.search is None else 0
    return Album(
        row.id, row.name, query, count, cover, row.search, hidden, context.matcher.looks.problem if row.search else None
    )


def _count_and_cover(context: SearchContext, condition: InCollection, chosen: str | None) -> tuple[int, str | None]:
    """A chosen cover counts only while it is one of the photos. Otherwise the first stands in. None is hidden."""
    context.scope_to(Query(condition))
    index, matches = context.index, context.matcher.photos(condition)
    if not (count := context.matcher.count(condition)):
        return 0, None
    if asks_for_hidden(condition):
        return count, None
    if chosen and (position := index.position(chosen)) is not None and matches[position]:
        return count, chosen
    if condition.kind == "album" and condition.search is None:
        in_order = members(index, condition)
        first = in_order[matches[in_order]][:1]
    else:
        first = paging.page_of(context.matcher, Query(condition), "newest", 0, 1).photos
    return count, as_ids(index.collections.ids[first])[0]
