"""Folds a list of results, so that each stack of near-duplicates takes one place in it."""

from __future__ import annotations

import numpy as np

from kg.search.index.collections import as_ids
from kg.search.index.postings import Mask
from kg.search.index.reader import IndexReader
from kg.search.query import Condition, InCollection, conjuncts
from kg.search.results import FoldedCounts


def asks_for_each(condition: Condition) -> bool:
    """Whether a search is for the duplicates themselves, or for an album, which shows all that was put in it."""
    kinds = {part.kind for part in conjuncts(condition) if isinstance(part, InCollection) and part.search is None}
    return not kinds.isdisjoint(("album", "duplicates", "copies", "stack"))


class FoldedStacks:
    """Of each stack, the best match stands for the other matches, and the best look-alike for the other look-alikes."""

    def __init__(self, index: IndexReader, matches: Mask) -> None:
        photos, tops = index.collections.stacks
        order = np.argsort(groups := 2 * tops + matches[photos], kind="stable")
        self._ids, self._photos = index.collections.ids, photos[order]
        _, self._starts, self._sizes = np.unique(groups[order], return_index=True, return_counts=True)
        self._group_of = np.full(index.size, -1, np.intp)
        self._group_of[self._photos[self._starts]] = np.arange(len(self._starts))
        self.covered: Mask = index.mask(photos) & (self._group_of < 0)
        """The photos that another stands for."""
        self._covered_matches = int(np.count_nonzero(self.covered & matches))

    def counts(self, total: int, photos: int) -> FoldedCounts:
        return FoldedCounts(total - self._covered_matches, photos - int(np.count_nonzero(self.covered)))

    def under(self, photo: int) -> tuple[str, ...]:
        """The ids of all that a photo stands for, itself first. Empty if it stands alone."""
        if (group := self._group_of[photo]) < 0 or self._sizes[group] == 1:
            return ()
        start = self._starts[group]
        return tuple(as_ids(self._ids[self._photos[start : start + self._sizes[group]]]))
