"""Finds which person's or animal's box each face region belongs to."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from kg.model.analysis import Box
from kg.model.boxes import area, intersection, iou
from kg.model.metadata import FaceRegion

_LEAST_INSIDE = 0.5
_LEAST_FIT = 0.1
_WHOLE_BODY_IOU = 0.5
_OTHER_READING_LEAD = 0.3
"""By how much a face must on average fit better in another reading of the regions, for that one to be taken."""
_FACE_ON_ANIMAL = 0.6
"""Most programs have only the type Face, and people use it for their pets too."""
_MOST_HEADS = 12
"""No body is longer than so many of its own faces."""


class Body(NamedTuple):
    """The box of a person or an animal."""

    box: Box
    animal: bool
    score: float


class PlacedFace(NamedTuple):
    """A region's box in the reading that was chosen, and the position of its body, if it has one."""

    box: Box
    body: int | None
    fit: float = 0.0


def place_faces(regions: Sequence[FaceRegion], bodies: Sequence[Body], aspect: float) -> list[PlacedFace]:
    """One for each region. No body gets two. `aspect` is the picture's width over its height."""
    readings = [
        _assigned(regions, [(region.box, *region.other_boxes)[: at + 1][-1] for region in regions], bodies, aspect)
        for at in range(1 + max(len(region.other_boxes) for region in regions))
    ]
    fits = [sum(face.fit for face in faces) / len(regions) for faces in readings]
    fits[0] += _OTHER_READING_LEAD
    return readings[fits.index(max(fits))]


def _assigned(
    regions: Sequence[FaceRegion], faces: list[Box], bodies: Sequence[Body], aspect: float
) -> list[PlacedFace]:
    """The best fits choose first."""
    placed, taken = [PlacedFace(face, None) for face in faces], set()
    pairs = [
        (_fit(face, region.pet, body, aspect), at, position)
        for at, (region, face) in enumerate(zip(regions, faces, strict=True))
        for position, body in enumerate(bodies)
    ]
    for fit, at, position in sorted(pairs, key=lambda pair: -pair[0]):
        if fit >= _LEAST_FIT and placed[at].body is None and position not in taken:
            placed[at] = PlacedFace(faces[at], position, fit)
            taken.add(position)
    return placed


def _fit(face: Box, pet: bool, body: Body, aspect: float) -> float:
    """From 0 to 1: how much the face lies where this body's head would."""
    left, top, width, height = body.box
    inside = area(intersection(face, body.box)) / area(face)
    overlap = iou(face, body.box)
    if (pet and not body.animal) or (inside < _LEAST_INSIDE and overlap < _WHOLE_BODY_IOU):
        return 0.0
    trust = (0.8 + 0.2 * body.score) * (_FACE_ON_ANIMAL if body.animal and not pet else 1)
    if overlap >= _WHOLE_BODY_IOU:  # A close-up, or a region drawn around the whole body.
        return trust * (0.5 + overlap / 2)
    heads = max(width * aspect, height) / max(face[2] * aspect, face[3])
    size = min(1.0, _MOST_HEADS / heads) ** 2
    if body.animal:  # Its head may be anywhere, but a rider's face is small beside the horse.
        return trust * inside * (max(size, 0.5) if pet else min(1.0, 5 / heads) ** 4) * (0.8 + 0.2 / max(heads, 1))
    if width * aspect > 1.3 * height:  # Somebody lying down may have their head at any height.
        return trust * inside * size * (1 - 0.5 * (face[1] - top > height / 3))
    # Hair, a hat or a raised arm lies above the face. A child who is held has theirs far lower in the holder's box.
    drop = max(face[1] - top, 0) / max(face[3], height / _MOST_HEADS)
    off_centre = abs(face[0] + face[2] / 2 - left - width / 2) / width
    return trust * inside * size * (1 - min(off_centre, 0.5)) / (1 + (drop / 1.2) ** 2)
