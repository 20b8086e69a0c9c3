"""How much a photo looks like the texts that fit it best, which is the mark that other words must reach.

Some photos are near every text and some are near none, so a cosine says little until this is taken from it. The texts
are the built-in classes and a sample of captions. `training.look_references` embeds them.
"""

from __future__ import annotations

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

FILE = Path(__file__).with_suffix(".npz")
_NEAREST = 3


def reference_cosines(vector: NDArray[np.floating]) -> tuple[float, float]:
    """An embedding's mean cosine with the nearest classes, and with the nearest captions."""
    # Not `@`: BLAS's threads spin after each call, and would take a core from the ingest's models.
    cosines = (np.einsum("ij,j->i", texts, vector.astype(np.float32)) for texts in _references())
    classes, captions = (float(np.sort(found)[-_NEAREST:].mean()) for found in cosines)
    return classes, captions


@cache
def _references() -> list[NDArray[np.float32]]:
    with np.load(FILE) as stored:
        return [stored[name].astype(np.float32) for name in ("classes", "captions")]
