"""A posting list as it is kept in memory, from which the postings of any photos can be picked quickly."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Column = NDArray[np.unsignedinteger]
Places = NDArray[np.intp]

_STEPS_A_SEARCH = 30
"""A binary search for one photo takes about as long as testing so many runs."""


class Selection:
    """The photos whose postings are wanted: their numbers in order, and the position that each is to be given."""

    def __init__(self, numbers: NDArray[np.uint32], positions: Places) -> None:
        self.numbers, self.positions = numbers, positions

    def where(self, kept: NDArray[np.bool_]) -> Selection:
        """`kept` is by position."""
        at = np.flatnonzero(kept if len(kept) == len(self.positions) else kept.take(self.positions))
        return Selection(self.numbers.take(at), self.positions.take(at))

    @cached_property
    def by_number(self) -> NDArray[np.int32]:
        """-1 for any other photo. The last entry stands for all higher numbers."""
        table = np.full(int(self.numbers.max(initial=0)) + 2, -1, np.int32)
        table[self.numbers] = self.positions
        return table


class PostingList:
    """The postings of one term or several, in runs of one photo. Each column is as narrow as its values allow."""

    def __init__(self, stored: NDArray[np.void]) -> None:
        """`stored` has the layout `kg.search.index.schema.POSTING`. Its photos may be gone."""
        numbers, is_start = stored["photo"].copy(), np.ones(len(stored) + 1, bool)
        np.not_equal(numbers[1:], numbers[:-1], out=is_start[1:-1])
        self._numbers, self._starts = numbers, None
        if not is_start.all():
            starts = np.flatnonzero(is_start)
            self._numbers, self._starts = numbers.take(starts[:-1]), starts.astype(np.int32)
        self._in_order = bool((self._numbers[1:] > self._numbers[:-1]).all())
        self.wide, self.narrow, self.score = (_narrowed(stored[name]) for name in ("wide", "narrow", "score"))

    def photos(self, wanted: Selection) -> Places:
        """The position of each run's photo."""
        return self._runs(wanted)[1]

    def pick(self, wanted: Selection) -> tuple[Places, Places | None]:
        """The position of each posting's photo, and where in the columns those postings are. None stands for all."""
        runs, photos = self._runs(wanted)
        if self._starts is None:
            return photos, runs
        if runs is None:
            return photos.repeat(np.diff(self._starts)), None
        ends = self._starts[1:].take(runs)
        counts = np.subtract(ends, self._starts.take(runs), dtype=np.intp)
        at = (ends - counts.cumsum()).repeat(counts)
        at += np.arange(len(at))
        return photos.repeat(counts), at

    def _runs(self, wanted: Selection) -> tuple[Places | None, Places]:
        if self._in_order and len(wanted.numbers) * _STEPS_A_SEARCH < len(self._numbers):
            nearest = self._numbers.searchsorted(wanted.numbers)
            found = np.flatnonzero(self._numbers.take(nearest, mode="clip") == wanted.numbers)
            return nearest.take(found), wanted.positions.take(found)
        photos = wanted.by_number.take(self._numbers, mode="clip")
        if (is_wanted := photos >= 0).all():
            return None, photos.astype(np.intp)
        runs = np.flatnonzero(is_wanted)
        return runs, photos.take(runs).astype(np.intp)


def _narrowed(column: Column) -> Column:
    """Empty where all are 0."""
    column = column.copy()
    largest = column.max(initial=0)
    return column.astype(np.min_scalar_type(largest), copy=False) if largest else np.empty(0, np.uint8)
