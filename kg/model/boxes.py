"""The areas and overlaps of boxes."""

from __future__ import annotations

from kg.model.analysis import Box


def area(box: Box | None) -> float:
    return box[2] * box[3] if box else 0.0


def intersection(one: Box | None, other: Box | None) -> Box | None:
    if one is None or other is None:
        return None
    left, top = max(one[0], other[0]), max(one[1], other[1])
    width = min(one[0] + one[2], other[0] + other[2]) - left
    height = min(one[1] + one[3], other[1] + other[3]) - top
    return (left, top, width, height) if width > 0 and height > 0 else None


def iou(one: Box | None, other: Box | None) -> float:
    """Intersection over union."""
    if one is not None and one == other:
        return 1.0
    shared = area(intersection(one, other))
    return shared / (area(one) + area(other) - shared) if shared else 0.0


def box_of_fragment(fragment: str) -> Box:
    """From a value of tr:region, such as "xywh=percent:10,20,50,70"."""
    x, y, width, height = (round(float(side) / 100, 4) for side in fragment.rpartition(":")[2].split(","))
    return x, y, width, height
