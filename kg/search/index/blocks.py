"""What is kept in memory of each block of the index: its photos' summaries, and their embeddings."""

from __future__ import annotations

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise
from sqlite3 import Connection

import numpy as np
from numpy.typing import NDArray

from kg.protocols import Vector
from kg.search.index import schema
from kg.search.index.embeddings import Embeddings, packed
from kg.search.index.postings import Positions, Scores
from kg.search.index.summaries import SUMMARY

Stamp = tuple[int, int]
"""A block's number, and a number that changes whenever the block does."""

_BLOCKS_A_SEGMENT = 32
"""Larger segments take longer to copy after a write. Smaller ones have the scan wait for the GIL more often."""
_MOST_THREADS = 4


@dataclass
class _Block:
    number: int
    summaries: NDArray[np.void]
    embeddings: Embeddings | None = None
    """A part of its segment's, once those are loaded."""


class _Segment:
    """Blocks whose embeddings lie side by side in memory. They are loaded when first needed."""

    def __init__(self, blocks: list[_Block]) -> None:
        self._blocks, self._lock = blocks, threading.Lock()
        self._starts = list(accumulate((len(block.summaries) for block in blocks), initial=0))
        self._embeddings: Embeddings | None = None
        self.size = self._starts[-1]

    def embeddings(self, db: Connection) -> Embeddings:
        with self._lock:
            if self._embeddings is None:
                parts = [block.embeddings or _load_embeddings(db, block.number) for block in self._blocks]
                self._embeddings = Embeddings.joined(parts)
                for block, (start, end) in zip(self._blocks, pairwise(self._starts), strict=True):
                    block.embeddings = self._embeddings[start:end]
            return self._embeddings


class Blocks:
    """The blocks of one state of the index. Those that an `earlier` state has too are not read again."""

    _blocks: dict[Stamp, _Block]
    _segments: dict[tuple[Stamp, ...], _Segment]

    def __init__(self, db: Connection, stamps: list[Stamp], earlier: Blocks | None) -> None:
        blocks, segments = (earlier._blocks, earlier._segments) if earlier else ({}, {})
        self._blocks = {stamp: blocks.get(stamp) or _load_block(db, stamp[0]) for stamp in stamps}
        groups = (tuple(group) for _, group in groupby(stamps, lambda stamp: stamp[0] // _BLOCKS_A_SEGMENT))
        self._segments = {
            group: segments.get(group) or _Segment([self._blocks[stamp] for stamp in group]) for group in groups
        }
        self.summaries = np.frombuffer(b"".join(block.summaries.data for block in self._blocks.values()), SUMMARY)
        """By position."""
        start = 0
        for block in self._blocks.values():  # So that they are in memory once.
            block.summaries, start = self.summaries[start : start + len(block.summaries)], start + len(block.summaries)

    def load_embeddings(self, db: Connection) -> None:
        for segment in self._segments.values():
            segment.embeddings(db)

    def cosines(self, db: Connection, vector: Vector, photos: Positions | None) -> Scores:
        """With all photos, or with those given, which are in order. It takes several cores."""
        sought, segments = Embeddings([packed(vector)]), self._segments.values()
        scans = []
        bounds = pairwise(accumulate((segment.size for segment in segments), initial=0))
        for segment, (start, end) in zip(segments, bounds, strict=True):
            rows = None if photos is None else photos[photos.searchsorted(start) : photos.searchsorted(end)] - start
            if rows is None or len(rows):
                scans.append((segment.embeddings(db), rows))
        if len(scans) < 2:
            return scans[0][0].cosines(sought, scans[0][1]) if scans else np.empty(0, np.float32)
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
            return np.concatenate(list(pool.map(lambda scan: scan[0].cosines(sought, scan[1]), scans)))


def _load_block(db: Connection, block: int) -> _Block:
    return _Block(block, np.frombuffer(b"".join(_blobs(db, "SELECT summary FROM search_summary", block)), SUMMARY))


def _load_embeddings(db: Connection, block: int) -> Embeddings:
    return Embeddings(_blobs(db, "SELECT vector FROM search_embedding", block))


def _blobs(db: Connection, select: str, block: int) -> list[bytes]:
    bounds = block * schema.BLOCK, (block + 1) * schema.BLOCK
    return [blob for (blob,) in db.execute(f"{select} WHERE number >= ? AND number < ? ORDER BY number", bounds)]
