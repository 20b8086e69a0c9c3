"""Photos' latitudes and longitudes as postings. They are whole steps, so they compare exactly as the graph's do."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kg.model.photo_graph import PhotoGraph
from kg.search.areas import DIGITS
from kg.search.index.posting_list import Column
from kg.search.index.postings import Positions
from kg.search.index.schema import Term
from ontology.namespaces import GEO

KIND = "coordinate"
STEPS_PER_DEGREE = 10**DIGITS
ORIGIN = -180
"""The angle at step 0. Every coordinate then fits a posting's 32 bits."""

_AXES = {"latitude": (GEO.lat, 90), "longitude": (GEO.long, 180)}


@dataclass(frozen=True)
class Coordinates:
    """The photos that have a position, and one of its coordinates."""

    photo: Positions
    steps: Column

    @property
    def degrees(self) -> NDArray[np.float64]:
        return self.steps / STEPS_PER_DEGREE + ORIGIN


def steps(angle: float) -> int:
    return round(angle * STEPS_PER_DEGREE) - ORIGIN * STEPS_PER_DEGREE


def entries(photo: PhotoGraph) -> Iterator[tuple[Term, int, int, float]]:
    for axis, (predicate, limit) in _AXES.items():
        for text in photo.values.get(predicate.value, ()):
            with suppress(ValueError):  # A rule can give any value.
                if abs(angle := float(text)) <= limit:
                    yield (KIND, axis), steps(angle), 0, 1
