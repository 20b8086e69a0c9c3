"""Posting lists as arrays, with a type for each kind of term. Those of a single term are in order of position."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Scores = NDArray[np.float32]
Positions = NDArray[np.intp]
Bits = NDArray[np.uint64]
"""A mask, with 64 photos in each number."""


def packed(mask: Mask) -> Bits:
    bits = np.zeros(-(-len(mask) // 64) * 8, np.uint8)
    bits[: -(-len(mask) // 8)] = np.packbits(mask)
    return bits.view(np.uint64)


def unpacked(bits: Bits, size: int) -> Mask:
    return np.unpackbits(bits.view(np.uint8), count=size).view(bool)


@dataclass(frozen=True)
class Postings:
    """Of any kind of term: the photos that have it."""

    photo: Positions
    score: Scores


@dataclass(frozen=True)
class ThingPostings(Postings):
    """Of "class" and "attribute": the things that have it. Of a class, each photo's likeliest comes first."""

    slot: NDArray[np.uint32]
    """Which of its photo's things it is."""
    centre_x: NDArray[np.uint16]
    """In `FULL_WIDTH`ths, or `NO_BOX`."""


@dataclass(frozen=True)
class RelationPostings(Postings):
    """Of "relation": the pairs of things that it joins."""

    subject_slot: NDArray[np.uint32]
    object_slot: NDArray[np.uint16]


@dataclass(frozen=True)
class HintPostings(Postings):
    """Of "hinted-link", "hinted-verb" and "hinted-attribute": findings that were too weak for the graph."""

    subject_class: NDArray[np.uint32]
    """The id of the subject's "class" term."""


@dataclass(frozen=True)
class WordPostings(Postings):
    """Of "word": where it occurs."""

    offset: NDArray[np.uint32]
    """In words, through all of the photo's texts."""


@dataclass(frozen=True)
class Regions:
    """The things of some photos that have an embedding of their own."""

    photo: Positions
    thing: Positions
    iris: list[str]
    references: Scores
    """As `IndexReader.reference_cosines`."""
    vectors: NDArray[np.float32]
