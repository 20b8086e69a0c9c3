"""Which of a video's frames a request for a correction is about."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from kg.errors import InvalidInput
from kg.model.photo import PhotoRecord
from kg.model.video import frame_of
from kg.user_input import frame_from

FRAME = "frame"
"""A field that every action takes."""

_NAMING = ("thing", "subject", "object", "text")
"""The fields that name something which the picture already shows."""


def is_about_picture(fields: Mapping[str, Any]) -> bool:
    """Such a correction holds of one frame. Any other, such as a date, holds of the whole video."""
    return any(fields.get(key) is not None for key in (*_NAMING, "kind"))


def frames_meant(record: PhotoRecord, fields: Mapping[str, Any]) -> Sequence[PhotoRecord]:
    """The one that is given or that a thing's id names. Otherwise all of them, where something is to be looked for."""
    named = {frame_of(fields.get(key)) for key in _NAMING[:3]} - {None}
    if len(named) > 1:
        raise InvalidInput("A relation joins two things of the same frame.")
    if (number := next(iter(named), fields.get(FRAME))) is not None:
        return [frame_from(number, record)]
    return record.frames if any(fields.get(key) is not None for key in _NAMING) else record.frames[:1]
