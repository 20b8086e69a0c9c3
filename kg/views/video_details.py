"""The part of a photo's details that says whether it moves, and how it can be played."""

from __future__ import annotations

from typing import TypedDict

from kg.model.photo import PhotoRecord
from kg.model.video import SEGMENT_SECONDS, SEGMENT_TYPES, Kind, SegmentFormat


class Playback(TypedDict):
    """What a player must know of a video, or of a still's clip."""

    duration: float
    media_type: str | None
    """None where no browser would play the file itself rightly."""
    segment_seconds: float
    segment_types: dict[SegmentFormat, str]


class VideoDetails(TypedDict):
    """A photo has a `kind`, a `playback` if it has a clip, and none of the rest."""

    kind: Kind
    duration: float | None
    frames: list[float]
    """The time of each, in seconds."""
    frame: int | None
    """The one that the details are of."""
    playback: Playback | None


def video_details(record: PhotoRecord) -> VideoDetails:
    video = record.video
    return {
        "kind": record.kind,
        "duration": video.duration if video else None,
        "frames": list(video.times) if video else [],
        "frame": record.frame,
        "playback": _playback(record),
    }


def _playback(record: PhotoRecord) -> Playback | None:
    if not (moving := record.video or record.metadata.clip):
        return None
    as_it_is = record.metadata.turn == 1  # A browser knows nothing of a sidecar's turn.
    return {
        "duration": moving.duration,
        "media_type": moving.media_type if moving.media_type and as_it_is else None,
        "segment_seconds": SEGMENT_SECONDS,
        "segment_types": SEGMENT_TYPES,
    }
