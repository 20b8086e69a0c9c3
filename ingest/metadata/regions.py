"""Face and pet regions: from the numbers that programs write to boxes on the upright picture.

The Metadata Working Group and Microsoft both place a region on the pixels as they are stored, before any turn. Not
every program does, and no tag says so reliably. So a region keeps a box for each way that it can be read.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple

from ingest.decode import turned_size
from ingest.decode.embedded import Embedded
from ingest.metadata import values
from kg.model.analysis import Box
from kg.model.boxes import intersection
from kg.model.framing import WHOLE, Framing
from kg.model.metadata import FaceRegion
from kg.model.people import person_key

MWG, MICROSOFT = "MWG face regions", "Microsoft face regions"
_NOBODY = {"unknown", "unconfirmed", "ignored", "ffffffffffffffff"}
"""What digiKam, exports from Apple Photos and Picasa call a face that has no name, as `person_key` gives it."""
_POINT = 0.02
"""The side of the box that stands for a region with no size."""
_SAME_SHAPE = 0.06


class WrittenRegion(NamedTuple):
    """A region as a file has it."""

    name: str
    pet: bool
    box: Box | None
    """None where the numbers are missing or make no sense."""
    applied_to: tuple[float, float] = (math.nan, math.nan)
    """The width and height of the picture that it was drawn on, if they are stated."""


def name_of(written: object) -> str:
    name = values.text(written, values.MAX_NAME)
    return "" if person_key(name) in _NOBODY else name


def centred_box(area: dict[str, str], applied_to: tuple[float, float]) -> Box | None:
    """From an MWG area: `x` and `y` are its centre, and it has `w` and `h`, a diameter `d`, or no size."""
    x, y, width, height = (values.number(area[key] or area["d"] if key in "wh" else area[key]) for key in "xywh")
    if area["unit"] == "pixel" and max(x, y) > 1 and all(side > 0 for side in applied_to):
        x, y, width, height = (value / side for value, side in zip((x, y, width, height), applied_to * 2, strict=True))
    if math.isnan(width) and math.isnan(height):
        width = height = _POINT
    return _within_picture((x - width / 2, y - height / 2, width, height))


def corner_box(rectangle: str) -> Box | None:
    """From Microsoft's "left, top, width, height". A name for the whole photo has four zeros."""
    sides = [values.number(side) for side in rectangle.split(",", 4)]
    return _within_picture((sides[0], sides[1], sides[2], sides[3])) if len(sides) == 4 else None


def claimed(regions: Iterable[WrittenRegion], embedded: Embedded) -> Iterator[tuple[str | float, ...]]:
    """Each as a claim's value: its name, type and box, the file's orientation, and the shape that it was drawn on."""
    stored = turned_size(embedded.size, embedded.orientation)
    for region in regions:
        if region.box and (shape := _shape(region.applied_to, stored)) != "cropped":
            yield region.name, "Pet" if region.pet else "Face", *region.box, float(embedded.orientation), shape


def upright(claim: tuple[Any, ...], turn: int) -> FaceRegion:
    """`turn` is what a sidecar does to the picture beyond the file's own orientation."""
    name, kind, x, y, width, height, of_file, shape = claim
    orientation = Framing(int(of_file)).then(Framing(turn)).orientation
    # Some programs state the upright size beside stored regions. Others turn the pixels and leave the regions.
    likeliest = (6, 8) if shape == "sideways" and orientation < 5 else (orientation,)
    box, *others = (_rounded(Framing(one).from_base((x, y, width, height))) for one in dict.fromkeys([*likeliest, 1]))
    return FaceRegion(name, box, kind == "Pet", tuple(others))


def _shape(applied_to: tuple[float, float], stored: tuple[int, int]) -> Literal["same", "sideways", "cropped"]:
    """How the picture that the regions were drawn on compares with the stored one. Resizing changes nothing."""
    if not all(0 < side < math.inf for side in (*applied_to, *stored)):
        return "same"
    then, now = applied_to[0] / applied_to[1], stored[0] / stored[1]
    if math.isclose(then, now, rel_tol=_SAME_SHAPE):
        return "same"
    return "sideways" if math.isclose(then, 1 / now, rel_tol=_SAME_SHAPE) else "cropped"


def _within_picture(box: Box) -> Box | None:
    return _rounded(clipped) if all(map(math.isfinite, box)) and (clipped := intersection(box, WHOLE)) else None


def _rounded(box: Box) -> Box:
    x, y, width, height = (round(side, 4) + 0.0 for side in box)
    return x, y, max(width, 0.0001), max(height, 0.0001)
