"""The box by which the People page pictures an individual. It fits in one posting, at a byte a side."""

from __future__ import annotations

import math

from kg.model.analysis import Box
from kg.model.boxes import area
from kg.model.photo_graph import GraphThing

_AROUND_FACE = 1.7
_STEPS = 255


def portrait_of(thing: GraphThing) -> tuple[int, float] | None:
    """The packed box, and how good a picture it makes. A large face is best."""
    if thing.face:
        x, y, width, height = thing.face
        wider, taller = min(width * _AROUND_FACE, 1), min(height * _AROUND_FACE, 1)
        box = x + (width - wider) / 2, y + (height - taller) / 2, wider, taller
        return _packed(box), min(0.3 + math.sqrt(area(thing.face)), 1)
    return (_packed(thing.box), 0.4 * math.sqrt(area(thing.box))) if thing.box else None


def unpacked(number: int) -> Box:
    x, y, width, height = (round(side / _STEPS, 3) for side in number.to_bytes(4))
    return x, y, max(width, 1 / _STEPS), max(height, 1 / _STEPS)


def _packed(box: Box) -> int:
    return int.from_bytes(bytes(round(min(max(side, 0), 1) * _STEPS) for side in box))
