"""The clip of a Live Photo or a motion photo: a short video beside its still, or inside it."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta

from PIL.ExifTags import Base

from ingest.decode import video
from ingest.decode.embedded import Embedded
from ingest.decode.formats import UnreadablePhoto
from ingest.decode.motion_photos import embedded_clip
from ingest.metadata import capture_time
from ingest.metadata.video_tags import video_time
from kg.model.video import Clip, Footage

LONGEST_CLIP_SECONDS = 3.5

_IDENTIFIER = "com.apple.quicktime.content.identifier"
_APPLE_NOTE = b"Apple iOS"
_SAME_MOMENT = timedelta(hours=15)
"""A video's time may be in UTC."""


def clip_of(path: str, still: Embedded, beside: Iterable[str]) -> Clip | None:
    """`beside` are the videos that share the still's name. A broken clip costs the still nothing."""
    for other in beside:
        if clip := paired_clip(still, other):
            return clip
    with suppress(UnreadablePhoto, OSError):
        if (inside := embedded_clip(path, still)) and (header := video.header(inside).video):
            return Clip(header.duration, header.media_type, "", inside.offset, inside.size)
    return None


def paired_clip(still: Embedded, path: str) -> Clip | None:
    """Apple gives both halves one identifier. Where either has lost it, a short video of the same time will do."""
    try:
        header = video.header(Footage(path)).video
    except UnreadablePhoto:
        return None
    assert header
    note, identifier = still.exif.get(Base.MakerNote), header.tags.get(_IDENTIFIER)
    if identifier and isinstance(note, bytes) and note.startswith(_APPLE_NOTE):
        belongs = identifier.encode() in note
    else:
        times = [datetime.fromisoformat(t) for t in (capture_time(still), video_time(header.tags)) if t and "T" in t]
        same_time = len(times) < 2 or abs(times[0] - times[1]) < _SAME_MOMENT
        belongs = same_time and (bool(identifier) or header.duration <= LONGEST_CLIP_SECONDS)
    return Clip(header.duration, header.media_type, path) if belongs else None
