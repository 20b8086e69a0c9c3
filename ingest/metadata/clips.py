"""The clip of a Live Photo or a motion photo: a short video beside its still, or inside it."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta

from PIL.ExifTags import Base

from ingest.decode import decode, decode_frames, video
from ingest.decode.embedded import Embedded
from ingest.decode.formats import UnreadablePhoto
from ingest.decode.motion_photos import embedded_clip
from ingest.metadata import capture_time
from ingest.metadata.resemblance import show_same_scene
from ingest.metadata.video_tags import video_time
from kg.model.video import Clip, Footage

LONGEST_CLIP_SECONDS = 3.5

_IDENTIFIER = "com.apple.quicktime.content.identifier"
_APPLE_NOTE = b"Apple iOS"
_SAME_MOMENT = timedelta(hours=15)
"""A video's time may be in UTC."""
_COMPARED_FRAMES, _COMPARED_SIDE = 9, 64


def clip_of(path: str, still: Embedded, beside: Iterable[str]) -> Clip | None:
    """`beside` are the videos that share the still's name. A broken clip costs the still nothing."""
    for other in beside:
        if clip := paired_clip(path, still, other):
            return clip
    with suppress(UnreadablePhoto, OSError):
        if (inside := embedded_clip(path, still)) and (header := video.header(inside).video):
            return Clip(header.duration, header.media_type, "", inside.offset, inside.size)
    return None


def paired_clip(still_path: str, still: Embedded, path: str) -> Clip | None:
    """Apple gives both halves one identifier. Failing that, a short video of the same time and scene will do."""
    with suppress(UnreadablePhoto):
        embedded = video.header(Footage(path))
        if (header := embedded.video) and _belong_together(still_path, still, path, embedded):
            return Clip(header.duration, header.media_type, path)
    return None


def _belong_together(still_path: str, still: Embedded, path: str, moving: Embedded) -> bool:
    header = moving.video
    assert header
    note, identifier = still.exif.get(Base.MakerNote), header.tags.get(_IDENTIFIER)
    if identifier and isinstance(note, bytes) and note.startswith(_APPLE_NOTE):
        return identifier.encode() in note
    times = [datetime.fromisoformat(t) for t in (capture_time(still), video_time(header.tags)) if t and "T" in t]
    if len(times) == 2 and abs(times[0] - times[1]) >= _SAME_MOMENT:
        return False
    if not identifier and header.duration > LONGEST_CLIP_SECONDS:
        return False
    if identifier and len(times) == 2:
        return True
    picture = decode(still_path, _COMPARED_SIDE).image
    moments = [header.duration * number / (_COMPARED_FRAMES - 1) for number in range(_COMPARED_FRAMES)]
    return any(show_same_scene(picture, frame.image) for frame in decode_frames(path, moving, moments, _COMPARED_SIDE))
