"""Cuts one page from the library's order for a query. Only the photos that could be on it are ranked."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kg.search.evaluate.by_index import Matcher
from kg.search.evaluate.collections import members, with_own_order
from kg.search.evaluate.ranking import shown_score
from kg.search.index.postings import Mask, Positions, Scores
from kg.search.index.reader import IndexReader
from kg.search.query import Dated, Query, conjuncts, is_visual, names_wanted
from kg.search.results import Sort

Keys = NDArray[np.int64]
"""One for each of some photos, highest first. None are tied, so pages neither overlap nor leave gaps.

A photo whose key is below 0 is in no page.
"""
Relevance = Callable[[Positions], Scores | None]
"""The log odds of some photos, which are in order. None where the query says nothing of how a photo looks."""
_GROUPS_A_KEY = 16
_TRIED_A_PLACE, _WORTH_PRUNING = 8, 200
"""In photos for each place in the list."""


class Page(NamedTuple):
    """Photos in the order in which they are listed, with their relevance."""

    photos: Positions
    odds: Scores | None

    @property
    def scores(self) -> Scores | None:
        """As they are shown."""
        return None if self.odds is None else shown_score(self.odds)


def page_of(
    matcher: Matcher,
    query: Query,
    sort: Sort,
    offset: int,
    limit: int,
    relevance: Relevance = lambda _: None,
    left_out: Mask | None = None,
    ceiling: Scores | None = None,
) -> Page:
    """Matches come first, then the look-alikes that pass the most filters.

    `ceiling` has a score for each photo in the library, which its relevance does not exceed.
    """
    tiers = _tiers(matcher, query)
    photos = _contenders(matcher.index, tiers, offset + limit if limit else 0, left_out)
    if ceiling is not None and sort == "relevance" and len(photos) > _WORTH_PRUNING * (offset + limit):
        photos = _pruned(matcher.index, photos, tiers, offset + limit, relevance, ceiling, left_out)
    by_date_alone = sort != "relevance" and matcher.photos(query.matching).take(photos).all()
    odds = None if by_date_alone else relevance(photos)
    keys = _keys(matcher, query, sort, photos, tiers, odds)
    if left_out is not None:
        _drop(keys, np.flatnonzero(left_out.take(photos)))
    at = page(keys, offset, limit)
    if by_date_alone:  # Only the page's own scores are needed.
        ordered, at = np.unique(photos[at], return_inverse=True)
        photos, odds = ordered, relevance(ordered)
    return Page(photos[at], None if odds is None else odds[at])


def best_frame(matcher: Matcher, query: Query, frames: Positions, relevance: Relevance) -> int:
    """The position that stands for a video."""
    return int(frames[_keys(matcher, query, "relevance", frames, _tiers(matcher, query), relevance(frames)).argmax()])


def _tiers(matcher: Matcher, query: Query) -> NDArray[np.int16]:
    """Every photo is listed before all those of a lower tier."""
    index, tiers = matcher.index, matcher.photos(query.matching).astype(np.int16)
    for part in (*conjuncts(query.matching), *names_wanted(query.condition)):
        if not is_visual(part):
            tiers += matcher.photos(part)
    if spans := [part for part in conjuncts(query.matching) if isinstance(part, Dated)]:
        # A photo of the 1920s is no match for 1925, but it may be of that year.
        tiers += (index.first_days <= min(s.last for s in spans)) & (index.last_days >= max(s.first for s in spans))
    return tiers


def _contenders(index: IndexReader, tiers: NDArray[np.int16], places: int, left_out: Mask | None) -> Positions:
    """The fewest top tiers that fill so many places in the list."""
    if not places:
        return np.empty(0, np.intp)
    for lowest in range(tiers.max(initial=0), 0, -1):
        top = (tiers >= lowest) & index.shown
        if index.frames.count(top) - (0 if left_out is None else np.count_nonzero(top & left_out)) >= places:
            return np.flatnonzero(top)
    return np.flatnonzero(index.shown)


def _pruned(
    index: IndexReader,
    photos: Positions,
    tiers: NDArray[np.int16],
    places: int,
    relevance: Relevance,
    ceiling: Scores,
    left_out: Mask | None,
) -> Positions:
    """Ranks those with the highest ceilings, and keeps only the photos that could displace one from so many places."""
    highest = _tiered(tiers.take(photos), _graded(ceiling.take(photos)))
    tried = photos[highest >= _lower_bound(highest, _TRIED_A_PLACE * places)]
    tried = tried[index.frames.numbers[tried] < 0]  # A frame may not take a place of its own.
    tried = tried if left_out is None else tried[~left_out[tried]]
    if len(tried) < places or (odds := relevance(tried)) is None:
        return photos
    return photos[highest >= np.sort(_tiered(tiers.take(tried), _graded(odds)))[-places]]


def _keys(
    matcher: Matcher, query: Query, sort: Sort, photos: Positions, tiers: NDArray[np.int16], odds: Scores | None
) -> Keys:
    index, matches = matcher.index, matcher.photos(query.matching).take(photos)

    def by_date() -> NDArray[np.int32]:
        """The undated come last either way. Of dates that begin together, the one that ends first is the older."""
        keys = index.moments * 10**4 + index.last_days // 10**4
        keys = np.where(keys > 0, -keys if sort == "oldest" else keys, -(10**18))
        return np.unique(keys, return_inverse=True)[1].astype(np.int32)

    grades = None if odds is None else _graded(odds)
    if grades is None or sort != "relevance":
        dates = index.pinned(("by date", sort == "oldest"), by_date).take(photos)
        grades = dates if grades is None else np.where(matches, dates, grades)
    if sort == "relevance" and (collection := with_own_order(query)):
        places, listed = np.zeros(index.size, np.int32), members(index, collection)
        places[listed] = np.arange(len(listed), 0, -1)
        grades = np.where(matches, places[index.frames.firsts.take(photos)], grades)
    return _listed_once(index, photos, _tiered(tiers.take(photos), grades))


def by_score(index: IndexReader, photos: Positions, scores: Scores) -> Keys:
    return _listed_once(index, photos, _graded(scores).astype(np.int64))


def page(keys: Keys, offset: int, limit: int) -> Positions:
    """Where among the keys the page's are."""
    end = min(offset + limit, int(np.count_nonzero(keys >= 0)))
    if offset >= end:
        return np.empty(0, np.intp)
    leading = np.flatnonzero(keys >= _lower_bound(keys, end))
    return leading[np.argsort(-keys[leading])[offset:end]]


def _lower_bound(keys: NDArray[np.int64], count: int) -> int:
    """A value that at least so many keys reach. It is among the best of every so many, which spares ordering all."""
    stride = max(1, len(keys) // (_GROUPS_A_KEY * count))
    bests = keys[: len(keys) // stride * stride].reshape(stride, -1).max(axis=0)
    return int(np.partition(bests, -count)[-count])


def _tiered(tiers: NDArray[np.int16], grades: NDArray[np.int32]) -> NDArray[np.int64]:
    return tiers.astype(np.int64) << 28 | grades


def _listed_once(index: IndexReader, photos: Positions, grades: NDArray[np.int64]) -> Keys:
    """Ties go by file, and a video stands where its best frame does."""
    keys = (grades << 26 | 2**26 - 1) - index.file_ranks().take(photos)
    _drop(keys, index.frames.outranked(photos, keys))
    return keys


def _drop(keys: Keys, at: Positions) -> None:
    keys[at] = -1 - at


def _graded(scores: Scores) -> NDArray[np.int32]:
    """In the same order, in 28 bits."""
    return (np.clip(scores, -127, 127) * np.float32(2**20)).astype(np.int32) + 2**27
