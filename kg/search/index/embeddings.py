"""Unit vectors in 8 bits. Comparing a sentence with every photo is bound by memory, so that halves its time."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import simsimd
from numpy.typing import NDArray

from kg.model.analysis import EMBEDDING_SIZE


def directions(regions: Sequence[bytes]) -> NDArray[np.float32]:
    """Unit vectors, one a row, from things' regions as they are stored."""
    vectors = np.frombuffer(b"".join(regions), np.int8).reshape(-1, EMBEDDING_SIZE).astype(np.float32)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1)


class Embeddings:
    """Unit vectors, one a row. Rounding moves a cosine by about 0.001, a twentieth of its spread over photos."""

    def __init__(self, vectors: NDArray[np.floating]) -> None:
        exact = vectors.astype(np.float32)
        self._steps = np.maximum(np.abs(exact).max(axis=1), np.float32(1e-9)) / np.float32(127)
        self._levels = np.rint(exact / self._steps[:, None]).astype(np.int8)

    def cosines(self, single: Embeddings) -> NDArray[np.float32]:
        products = np.asarray(simsimd.cdist(single._levels, self._levels, "dot"), np.float32)[0]
        return products * self._steps * single._steps
