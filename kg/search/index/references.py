"""How much a photo looks like the texts that fit it best, which is the mark that other words must reach.

Some photos are near every text and some are near none, so a cosine says little until this is taken from it. The texts
are the built-in classes and a sample of captions. `training.look_references` embeds them.
"""

from __future__ import annotations

from functools import cache
from pathlib import Path

import numpy as np
import simsimd
from numpy.typing import NDArray

FILE = Path(__file__).with_suffix(".npz")
_NEAREST = 3


def reference_cosines(vector: NDArray[np.floating]) -> tuple[float, float]:
    """An embedding's mean cosine with the nearest classes, and with the nearest captions."""
    return each_reference_cosines(vector[None])[0]


def each_reference_cosines(vectors: NDArray[np.floating]) -> list[tuple[float, float]]:
    """The same for each row. Together they cost little more than one, since reading the texts takes the time."""
    rows = np.ascontiguousarray(vectors, np.float32)
    # Not `@`: BLAS's threads spin after each call, and would take a core from the ingest's models.
    cosines = (np.asarray(simsimd.cdist(texts, rows, "dot"), np.float32) for texts in _references())
    classes, captions = (np.sort(found.T)[:, -_NEAREST:].mean(axis=1).tolist() for found in cosines)
    return list(zip(classes, captions, strict=True))


@cache
def _references() -> list[NDArray[np.float32]]:
    with np.load(FILE) as stored:
        return [stored[name].astype(np.float32) for name in ("classes", "captions")]
