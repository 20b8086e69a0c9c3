"""A posting list as it is kept in memory, from which the postings of any photos can be picked quickly."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kg.search.index.schema import POSTING

Column = NDArray[np.unsignedinteger]
Places = NDArray[np.intp]

_STEPS_A_SEARCH = 30
"""A binary search for one photo takes about as long as testing so many runs."""
_BYTES_A_BATCH = 1 << 19
"""A long list is decoded in pieces that fit the processor's cache."""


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

    def __init__(self, blobs: Iterable[bytes]) -> None:
        """Each blob holds postings as they are stored. Their photos may be gone."""
        numbers, is_start, *columns = map(np.concatenate, zip(*map(_decoded, _batches(blobs)), strict=True))
        self._numbers: NDArray[np.uint32] = numbers
        self._starts = None if is_start.all() else np.flatnonzero(np.append(is_start, True)).astype(np.int32)
        self._in_order = bool((numbers[1:] > numbers[:-1]).all())
        self.wide, self.narrow, self.score = (column if column.any() else column[:0].copy() for column in columns)
        """Empty where all are 0."""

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


def _batches(blobs: Iterable[bytes]) -> Iterator[bytes]:
    """At least one."""
    batch, size = list[bytes](), 0
    for blob in blobs:
        batch.append(blob)
        if (size := size + len(blob)) >= _BYTES_A_BATCH:
            yield b"".join(batch)
            batch, size = [], 0
    yield b"".join(batch)


def _decoded(batch: bytes) -> tuple[NDArray[np.generic], ...]:
    """The number of each run's photo, whether each posting starts a run, and the other columns."""
    stored = np.frombuffer(batch, POSTING)
    numbers, *columns = (stored[name].copy() for name in ("photo", "wide", "narrow", "score"))
    is_start = np.ones(len(stored), bool)
    np.not_equal(numbers[1:], numbers[:-1], out=is_start[1:])
    narrowed = (column.astype(np.min_scalar_type(column.max(initial=0)), copy=False) for column in columns)
    return numbers.compress(is_start), is_start, *narrowed
