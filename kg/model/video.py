"""What a video has that a photo has not, and the clip that a still may carry."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal

Kind = Literal["photo", "video"]

SegmentFormat = Literal["mp4", "webm"]
SEGMENT_TYPES: dict[SegmentFormat, str] = {
    "mp4": 'video/mp4; codecs="avc1.640028, mp4a.40.2"',
    "webm": 'video/webm; codecs="vp8, opus"',
}
"""What a video can be converted to."""
SEGMENT_SECONDS = 4.8
"""A whole number of frames at 25 and 30 a second, and of AAC's and Opus's packets."""

CLIP = "the clip of a Live Photo"
"""Why such a file is no video of its own. It is kept among the skipped files, and not shown with them."""

_IN_FRAME = re.compile(r"f(\d{1,6})-")


@dataclass(frozen=True)
class Video:
    """A video's length, and the frames that stand for it."""

    duration: float
    """In seconds, as are `times`."""
    times: tuple[float, ...]
    """Of the chosen frames, in order. A frame's number is its position here."""
    media_type: str = ""
    """With its codecs, as a browser is asked whether it can play one. Empty where none can."""

    def nearest(self, time: float) -> int:
        """The number of the frame that is nearest to a moment."""
        return min(range(len(self.times)), key=lambda number: abs(self.times[number] - time))


@dataclass(frozen=True)
class Clip:
    """The moving part of a Live Photo or a motion photo."""

    duration: float
    media_type: str = ""
    path: str = ""
    """Of its own file. Empty where it lies inside the still's."""
    offset: int = 0
    size: int | None = None
    """In bytes, where it lies inside the still's file."""


@dataclass(frozen=True)
class Footage:
    """Moving pictures on disk: a file, or a range of its bytes."""

    path: str
    offset: int = 0
    size: int | None = None


def id_in_frame(frame: int | None, local_id: str) -> str:
    """An id that is unique across a video's frames, such as "f2-t0". A photo's need no prefix."""
    return local_id if frame is None else f"f{frame}-{local_id}"


def frame_of(text: object) -> int | None:
    """The frame that such an id names, or a fact's id that starts with one."""
    found = _IN_FRAME.match(text) if isinstance(text, str) else None
    return int(found[1]) if found else None


def clock_reading(seconds: float) -> str:
    """As a player shows a time: "0:07" or "1:02:03"."""
    minutes, second = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{second:02}" if minutes >= 60 else f"{minutes}:{second:02}"
