"""Unit vectors in 8 bits. Comparing a sentence with every photo is bound by memory, so that halves its time."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import simsimd
from numpy.typing import NDArray

from kg.model.analysis import EMBEDDING_SIZE

_PACKED = np.dtype([("step", "<f4"), ("levels", "i1", EMBEDDING_SIZE)])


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

    def vector(self, row: int) -> NDArray[np.float32]:
        return self._levels[row] * self._steps[row]

    def cosines(self, single: Embeddings) -> NDArray[np.float32]:
        products = np.asarray(simsimd.cdist(single._levels, self._levels, "dot", out_dtype="float32"))[0]
        return products * self._steps * single._steps
