"""What a library is handed, because it cannot import the models or the place data itself."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from kg.model.metadata import Place
from kg.model.video import Footage, SegmentFormat

Vector = NDArray[np.float32]
OutlineDetail = Literal["coarse", "medium", "fine"]
RenderPhoto = Callable[[str, int, int, float | None], bytes]
"""Gives the photo at a path as an upright sRGB JPEG, no longer than so many pixels, after its `Metadata.turn`.

Of a video, it gives the frame at so many seconds.
"""
ConvertVideo = Callable[[Footage, int, SegmentFormat, int], bytes]
"""Gives a video's segment of that number, in a form that browsers play, after its `Metadata.turn`."""


class Embedding(NamedTuple):
    """A picture as a unit vector, and the model that made it."""

    vector: Vector
    embedder: str


class TextEncoder(Protocol):
    """Loads on first use, and is safe to share between threads."""

    @property
    def embedder(self) -> str:
        """The model whose embeddings its vectors can be compared with, as `Analysis.embedder` names it."""

    @property
    def probe_version(self) -> str:
        """Changes when `class_detector` would give other weights for the same embedder."""

    def encode(self, text: str) -> Vector:
        """A unit vector in the space of the photos' embeddings."""

    def class_detector(self, label: str) -> tuple[Vector, float]:
        """Weights and bias: a photo shows a `label` with probability sigmoid(weights @ embedding + bias)."""


class Gazetteer(Protocol):
    def at(self, latitude: float, longitude: float) -> tuple[Place, ...]:
        """The places that hold a point, smallest first. Empty in mid-ocean."""

    def named(self, text: str) -> tuple[Place, ...]:
        """The place that text such as "Seoul" or "Paris, Texas" means, then those that hold it."""


class Atlas(Protocol):
    """What a map is drawn from."""

    def outlines(self, detail: OutlineDetail) -> bytes:
        """Little-endian float32s, in the order of drawing. Each outline is its kind (0 land, 1 water, 2 a border), its
        number of points, and the longitude and latitude of each."""

    def towns(self, south: float, west: float, north: float, east: float, limit: int) -> list[tuple[str, float, float]]:
        """The name, latitude and longitude of the largest in an area, largest first."""
