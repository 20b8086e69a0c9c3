"""Puts the whole library in order for a query, and cuts one page from it."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from kg.search.evaluate.by_index import Matcher
from kg.search.evaluate.collections import members, with_own_order
from kg.search.index.postings import Mask, Positions, Scores
from kg.search.index.reader import IndexReader
from kg.search.query import Dated, Query, conjuncts, is_visual, names_wanted
from kg.search.results import Sort

Keys = NDArray[np.int64]
"""One for each photo, highest first. None are tied, so pages neither overlap nor leave gaps.

A photo whose key is below 0 is in no page.
"""
_GROUPS_A_KEY = 16


def order(matcher: Matcher, query: Query, odds: Scores | None, sort: Sort) -> Keys:
    """Matches, then the look-alikes that pass the most filters."""
    index, matches = matcher.index, matcher.photos(query.matching)
    tier = matches.astype(np.int64)
    for part in (*conjuncts(query.matching), *names_wanted(query.condition)):
        if not is_visual(part):
            tier += matcher.photos(part)
    if spans := [part for part in conjuncts(query.matching) if isinstance(part, Dated)]:
        # A photo of the 1920s is no match for 1925, but it may be of that year.
        tier += (index.first_days <= min(s.last for s in spans)) & (index.last_days >= max(s.first for s in spans))

    def by_date() -> NDArray[np.int64]:
        """The undated come last either way. Of dates that begin together, the one that ends first is the older."""
        keys = index.moments * 10**4 + index.last_days // 10**4
        return np.unique(np.where(keys > 0, -keys if sort == "oldest" else keys, -(10**18)), return_inverse=True)[1]

    grades = None if odds is None else _graded(odds)
    if grades is None or sort != "relevance":
        dates = index.cached(("by date", sort == "oldest"), by_date)
        grades = dates if grades is None else np.where(matches, dates, grades)
    if sort == "relevance" and (collection := with_own_order(query)):
        places, listed = np.zeros(index.size, np.int64), members(index, collection)
        places[listed] = np.arange(len(listed), 0, -1)
        grades = np.where(matches, places[index.frames.firsts], grades)
    return without(_listed_once(index, _untied(index, tier << 28 | grades)), ~index.shown)


def without(keys: Keys, photos: Mask) -> Keys:
    return np.where(photos, -1 - np.arange(len(keys)), keys) if photos.any() else keys


def by_score(index: IndexReader, scores: Scores) -> Keys:
    return _listed_once(index, _untied(index, _graded(scores)))


def page(keys: Keys, offset: int, limit: int) -> Positions:
    end = min(offset + limit, int(np.count_nonzero(keys >= 0)))
    if offset >= end:
        return np.empty(0, np.intp)
    # The best of every so many show how high the page's keys are at least, which spares ordering the rest.
    stride = max(1, len(keys) // (_GROUPS_A_KEY * end))
    bests = keys[: len(keys) // stride * stride].reshape(stride, -1).max(axis=0)
    leading = np.flatnonzero(keys >= np.partition(bests, -end)[-end])
    return leading[np.argsort(-keys[leading])[offset:end]]


def _listed_once(index: IndexReader, keys: Keys) -> Keys:
    """A video stands where its best frame does."""
    outranked = index.frames.outranked(keys)
    keys[outranked] = -1 - outranked
    return keys


def _graded(scores: Scores) -> NDArray[np.int64]:
    """In the same order, in 28 bits."""
    return (np.clip(scores, -127, 127) * np.float32(2**20)).astype(np.int64) + 2**27


def _untied(index: IndexReader, keys: NDArray[np.int64]) -> Keys:
    return np.subtract(keys << 26 | 2**26 - 1, index.file_ranks())
