"""Unit vectors in 8 bits. Comparing a sentence with every photo is bound by memory, so that halves its time."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy

import numpy as np
import simsimd
from numpy.typing import NDArray

from kg.model.analysis import EMBEDDING_SIZE

_PACKED = np.dtype([("step", "<f4"), ("levels", "i1", EMBEDDING_SIZE)])
_WORTH_PICKING = 0.4
"""Above this share of the rows, copying them out takes longer than comparing all."""
_PICKED_AT_ONCE = 4096
"""So few that the copy is still in the processor's cache when it is compared."""


def directions(regions: Sequence[bytes]) -> NDArray[np.float32]:
    """Unit vectors, one a row, from things' regions as they are stored."""
    vectors = np.frombuffer(b"".join(regions), np.int8).reshape(-1, EMBEDDING_SIZE).astype(np.float32)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1)


def packed(vector: NDArray[np.floating]) -> bytes:
    """Rounding moves a cosine by about 0.001, a twentieth of its spread over photos."""
    exact = vector.astype(np.float32)
    step = max(np.abs(exact).max(), np.float32(1e-9)) / np.float32(127)
    return np.array((step, np.rint(exact / step)), _PACKED).tobytes()


class Embeddings:
    """Unit vectors, one a row."""

    def __init__(self, each_packed: Sequence[bytes]) -> None:
        rows = np.frombuffer(b"".join(each_packed), _PACKED)
        self._steps, self._levels = rows["step"].copy(), rows["levels"].copy()

    @classmethod
    def joined(cls, parts: Sequence[Embeddings]) -> Embeddings:
        whole = cls(())
        whole._steps = np.concatenate([part._steps for part in parts])
        whole._levels = np.concatenate([part._levels for part in parts])
        return whole

    def __getitem__(self, rows: slice) -> Embeddings:
        """It shares their memory."""
        part = copy(self)
        part._steps, part._levels = self._steps[rows], self._levels[rows]
        return part

    def vector(self, row: int) -> NDArray[np.float32]:
        return self._levels[row] * self._steps[row]

    def cosines(self, single: Embeddings, rows: NDArray[np.intp] | None = None) -> NDArray[np.float32]:
        """Of all rows, or of those given."""
        if rows is None:
            return _products(single._levels, self._levels) * self._steps * single._steps
        if len(rows) > _WORTH_PICKING * len(self._steps):
            return self.cosines(single).take(rows)
        batches = np.split(rows, range(_PICKED_AT_ONCE, len(rows), _PICKED_AT_ONCE))
        products = np.concatenate([_products(single._levels, self._levels.take(batch, axis=0)) for batch in batches])
        return products * self._steps.take(rows) * single._steps


def _products(single: NDArray[np.int8], rows: NDArray[np.int8]) -> NDArray[np.float32]:
    if not len(rows):
        return np.empty(0, np.float32)
    return np.asarray(simsimd.cdist(single, rows, "dot", out_dtype="float32"))[0]
