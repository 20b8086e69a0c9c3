"""How much a photo looks like a text, as log odds, by reference texts that `training.look_references` embeds.

Some photos are near every text and some are near none, so a cosine says little until the photo's cosines with the texts
that fit it best are taken from it. Those texts are the built-in classes and a sample of captions.
"""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import simsimd
from numpy.typing import NDArray

FILE = Path(__file__).with_suffix(".npz")
SLOPE = 75
"""Log odds for each unit of cosine."""
_NEAREST = 3
_LEAST_LEAD = 0.07
_CLASSES_WEIGHT, _CAPTIONS_WEIGHT, _EVEN_ODDS = 0.3, 0.25, 0.054

Floats = NDArray[np.floating]


class _References(NamedTuple):
    embedder: str
    names: list[str]
    classes: NDArray[np.float32]
    captions: NDArray[np.float32]
    breadth: NDArray[np.float32]
    """A linear probe's weights, and then its bias."""


class LikestClass(NamedTuple):
    """The built-in class that a photo looks most like."""

    name: str
    log_odds: float


def reference_cosines(vector: Floats) -> tuple[float, float]:
    """An embedding's mean cosine with the nearest classes, and with the nearest captions."""
    return each_reference_cosines(vector[None])[0]


def each_reference_cosines(vectors: Floats) -> list[tuple[float, float]]:
    """The same for each row. Together they cost little more than one, since reading the texts takes the time."""
    known = _references()
    classes, captions = (_nearest(_cosines(texts, vectors)).tolist() for texts in (known.classes, known.captions))
    return list(zip(classes, captions, strict=True))


def even_odds(references: Floats) -> Floats:
    """The cosine at which a text is as likely true of a photo as not, given rows of its `reference_cosines`."""
    return _EVEN_ODDS + _CLASSES_WEIGHT * references[0] + _CAPTIONS_WEIGHT * references[1]


def likest_class(photo: Floats, embedder: str) -> LikestClass | None:
    """None where no class stands out, or the references are another model's."""
    known = _references()
    if embedder != known.embedder:
        return None
    cosines = _cosines(known.classes, photo[None])
    if cosines.max() - cosines.mean() < _LEAST_LEAD:
        return None
    [even] = even_odds(np.array([_nearest(cosines), _nearest(_cosines(known.captions, photo[None]))]))
    return LikestClass(known.names[cosines.argmax()], float(SLOPE * (cosines.max() - even)))


def class_cosine(name: str, vector: Floats) -> float:
    known = _references()
    return float(known.classes[known.names.index(name)] @ vector)


def breadth(text: Floats) -> float:
    """About 0 for the name of a thing, and about 1 for a mood, the weather or a kind of surroundings."""
    probe = _references().breadth
    return float(probe[:-1] @ text + probe[-1])


def _cosines(texts: NDArray[np.float32], vectors: Floats) -> Floats:
    """One row for each vector."""
    # Not `@`: BLAS's threads spin after each call, and would take a core from the ingest's models.
    return np.asarray(simsimd.cdist(texts, np.ascontiguousarray(vectors, np.float32), "dot"), np.float32).T


def _nearest(cosines: Floats) -> Floats:
    return np.sort(cosines)[:, -_NEAREST:].mean(axis=1)


@cache
def _references() -> _References:
    with np.load(FILE) as stored:
        arrays = (stored[name].astype(np.float32) for name in ("classes", "captions", "breadth"))
        return _References(str(stored["embedder"]), stored["names"].tolist(), *arrays)
