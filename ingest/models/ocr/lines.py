"""A line of text in a picture's pixels, and its geometry."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Corners = NDArray[np.float32]
"""Four points of x and y, clockwise."""
Window = tuple[float, float, float, float]
"""Left, top, right and bottom, as fractions of a picture."""


@dataclass(frozen=True, eq=False)
class FoundLine:
    """Where the detector saw a line and, once it is read, what it says. The first corner is its top left."""

    corners: Corners
    text: str = ""
    score: float = 0.0

    @cached_property
    def length(self) -> float:
        return float(np.linalg.norm(self.corners[1] - self.corners[0]))

    @cached_property
    def height(self) -> float:
        return float(np.linalg.norm(self.corners[3] - self.corners[0]))

    @cached_property
    def direction(self) -> NDArray[np.float32]:
        """The unit vector along which it is read."""
        return (self.corners[1] - self.corners[0]) / np.float32(self.length)

    def turned(self, quarters: int) -> FoundLine:
        """The same line, read in a direction that is so many quarter turns further clockwise."""
        return replace(self, corners=np.roll(self.corners, -quarters, axis=0))

    def placed(self, scale: tuple[float, float], origin: tuple[float, float] = (0, 0)) -> FoundLine:
        """The same line in a picture of which its own is a scaled part."""
        return replace(self, corners=(self.corners * scale + origin).round().astype(np.float32))
