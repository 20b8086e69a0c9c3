"""Posting lists as arrays, with a type for each kind of term. Those of a single term are in order of position."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from kg.search.index.posting_list import Column, PostingList
from kg.search.index.schema import FULL_SCORE

Mask = NDArray[np.bool_]
Scores = NDArray[np.float32]
Positions = NDArray[np.intp]
Bits = NDArray[np.uint64]
"""A mask, with 64 photos in each number."""


def packed(mask: Mask) -> Bits:
    bits = np.packbits(mask)
    return np.concatenate([bits, np.zeros(-len(bits) % 8, np.uint8)]).view(np.uint64)


def unpacked(bits: Bits, size: int) -> Mask:
    return np.unpackbits(bits.view(np.uint8), count=size).view(bool)


class Postings:
    """Of any kind of term: the photos that have it. Every other column is worked out each time that it is read."""

    def __init__(self, source: PostingList, photo: Positions, at: Positions | None) -> None:
        self._source, self.photo, self._at = source, photo, at

    def at(self, places: Positions) -> Self:
        return type(self)(self._source, self.photo.take(places), places if self._at is None else self._at.take(places))

    @property
    def score(self) -> Scores:
        return np.divide(self._of(self._source.score), FULL_SCORE, dtype=np.float32)

    @property
    def _wide(self) -> Column:
        return self._of(self._source.wide)

    @property
    def _narrow(self) -> Column:
        return self._of(self._source.narrow)

    def _of(self, column: Column) -> Column:
        if not len(column):
            return np.zeros(len(self.photo), column.dtype)
        return column if self._at is None else column.take(self._at)


class ThingPostings(Postings):
    """Of "class" and "attribute": the things that have it. Of a class, each photo's likeliest comes first."""

    @property
    def slot(self) -> Column:
        """Which of its photo's things it is."""
        return self._wide

    @property
    def centre_x(self) -> NDArray[np.uint16]:
        """In `FULL_WIDTH`ths, or `NO_BOX`."""
        return self._narrow.astype(np.uint16, copy=False)


class RelationPostings(Postings):
    """Of "relation": the pairs of things that it joins."""

    @property
    def subject_slot(self) -> Column:
        return self._wide

    @property
    def object_slot(self) -> Column:
        return self._narrow


class HintPostings(Postings):
    """Of "hinted-link", "hinted-verb" and "hinted-attribute": findings that were too weak for the graph."""

    @property
    def subject_class(self) -> Column:
        """The id of the subject's "class" term."""
        return self._wide


class WordPostings(Postings):
    """Of "word": where it occurs."""

    @property
    def offset(self) -> Column:
        """In words, through all of the photo's texts."""
        return self._wide


class CoordinatePostings(Postings):
    """Of "coordinate": see `kg.search.index.coordinates`."""

    @property
    def steps(self) -> Column:
        return self._wide


@dataclass(frozen=True)
class Regions:
    """The things of some photos that have an embedding of their own."""

    photo: Positions
    thing: Positions
    iris: list[str]
    references: Scores
    """As `IndexReader.reference_cosines`."""
    vectors: NDArray[np.float32]
