"""Decides whether a picture is one that the library knows, an edit of it, or another picture."""

from __future__ import annotations

import hashlib
import io
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import TYPE_CHECKING

from PIL import Image
from PIL.ExifTags import Base

from ingest.decode import Decoded
from ingest.metadata import capture_time
from ingest.metadata.video_tags import video_time
from kg.layout import Layout
from kg.model.framing import Framing
from kg.model.photo import PICTURE, PhotoRecord
from kg.model.picture import Picture
from kg.model.video import Video

if TYPE_CHECKING:
    from ingest.pictures.alignment import Alignment

_BURST_SECONDS = 60
"""Shots that are closer than this are a burst. Nobody shifts a clock by so little and edits the picture too."""
_LEAST_DETAILED_BLOCKS = 4
# The share of the picture that may differ: after an editor's filters, after retouching, and for boxes to be moved.
_FILTERED, _RETOUCHED, _PLACEABLE = 0.01, 0.05, 0.5
_RECOMPRESSED = 0.03
"""As the mean difference."""
_CAMERA_MOVED, _CAMERA_ZOOMED = 0.002, 0.03
"""A shift and a change of scale, as shares of the picture's side."""


@dataclass(frozen=True)
class Likeness:
    """All that pictures are compared by."""

    picture: Picture
    thumbnail: bytes | None

    @classmethod
    def stored(cls, record: PhotoRecord, layout: Layout) -> Likeness:
        """A photo that the picture stage has yet to see has no digest, and is known by its thumbnail alone."""
        try:
            thumbnail = layout.thumbnail(record.id).read_bytes() or None
        except OSError:
            thumbnail = None
        if PICTURE in record.results:
            return cls(record.results[PICTURE].value, thumbnail)
        metadata = record.metadata
        shot = metadata.taken if "T" in (metadata.taken or "") else None
        return cls(Picture("", metadata.width, metadata.height, shot), thumbnail)

    @property
    def size(self) -> tuple[int, int]:
        return self.picture.width, self.picture.height

    @property
    def digests(self) -> list[str]:
        """Of its pixels and of its thumbnail, as far as it has them. The first is the surest."""
        by_thumbnail = [f"{self.size} {hashlib.sha256(self.thumbnail).hexdigest()}"] if self.thumbnail else []
        return [self.picture.digest, *by_thumbnail] if self.picture.digest else by_thumbnail


@dataclass(frozen=True)
class Edit:
    """How a picture came from an earlier one."""

    framing: Framing | None
    """None if it is not known how."""
    difference: float = 0.0
    """Of two possible originals, the right one has the smaller."""

    def after(self, earlier: Framing, now: Picture) -> Framing:
        """Where the edited picture lies in the photo's first. If that is unknown, it is a new start."""
        return earlier.then(self.framing) if self.framing else Framing(base=now.digest)


def picture_of(decoded: Decoded) -> Picture:
    digest = hashlib.sha256(f"{decoded.width} {decoded.height} ".encode())
    digest.update(decoded.image.tobytes())
    if header := decoded.embedded.video:  # Its frames are yet to be chosen.
        digest.update(f"{header.duration:.1f} {decoded.stream_digest}".encode())
        time, video = video_time(header.tags), Video(header.duration, (), header.media_type)
        shot = time if "T" in (time or "") else None
        return Picture(digest.hexdigest()[:32], decoded.width, decoded.height, shot, video=video)
    shot, fraction = capture_time(decoded.embedded), str(decoded.embedded.exif.get(Base.SubsecTimeOriginal, ""))
    if shot and "T" not in shot:
        shot = None
    elif shot and (fraction := fraction.strip("\0 ")).isascii() and fraction.isdigit() and fraction.strip("0"):
        shot = f"{shot}.{fraction[:6]}"
    return Picture(digest.hexdigest()[:32], decoded.width, decoded.height, shot)


def is_same_picture(earlier: Likeness, now: Likeness) -> bool:
    """Whether nothing but the metadata can have changed."""
    return any(digest in now.digests for digest in earlier.digests[:1])


def recognise_edit(earlier: Likeness, now: Likeness, *, same_name: bool) -> Edit | None:
    """The edit that made `now` from `earlier`, or None if it is another picture, such as the next shot of a burst.

    A file that has kept its name may have been retouched. Under another name, only its shape and tones may differ.
    """
    apart = seconds_apart(earlier.picture.shot, now.picture.shot)
    if apart is not None and 0 < apart < _BURST_SECONDS:
        return None
    if earlier.picture.video or now.picture.video:  # One frame cannot tell an edit from the next take.
        both = earlier.picture.video and now.picture.video
        return Edit(None) if both and same_name and apart == 0 else None
    if not earlier.thumbnail:
        return Edit(None) if same_name and apart == 0 else None
    # One camera's photos all have one size, and searching each pair of them for a crop would slow the ingest down.
    may_be_cropped = same_name or apart == 0 or sorted(earlier.size) != sorted(now.size)
    found = _aligned(earlier.thumbnail, now.thumbnail, may_be_cropped=may_be_cropped)
    if found is None or found.detailed_blocks < _LEAST_DETAILED_BLOCKS:
        return None
    left, top, width, height = found.framing.crop
    same_shape = earlier.size == now.size and found.framing.orientation == 1 and abs(width - 1) < _CAMERA_ZOOMED
    shots = (earlier.picture.shot, now.picture.shot)
    if apart == 0 and all("." in (shot or "") for shot in shots):  # One exposure, to the fraction of a second.
        accepted = found.changed <= _PLACEABLE
    elif same_shape and max(abs(left + width / 2 - 0.5), abs(top + height / 2 - 0.5)) > _CAMERA_MOVED:
        accepted = False
    elif same_name:
        accepted = found.changed <= _RETOUCHED
    elif same_shape:  # As the next shot from a tripod has, so only a picture from no camera passes.
        accepted = shots == (None, None) and found.changed == 0 and found.difference <= _RECOMPRESSED
    else:
        accepted = found.changed <= _FILTERED
    return Edit(found.framing, found.difference) if accepted else None


def edit_between(earlier: Likeness, now: Likeness, *, same_file: bool) -> Edit | None:
    """For two pictures that are known to be of one photo. None if the models would see nothing new.

    The same file may give other pixels to a later decoder. That is a change only if it is now turned.
    """
    if is_same_picture(earlier, now):
        return None
    found = _aligned(earlier.thumbnail, now.thumbnail, may_be_cropped=not same_file)
    if found is None or found.changed > _PLACEABLE:
        return None if same_file and earlier.size == now.size else Edit(None)
    untouched = earlier.size == now.size and found.framing == Framing()
    return None if untouched and same_file else Edit(found.framing)


@lru_cache(maxsize=32)  # An edit is aligned to recognise it, and again to record where it lies.
def _aligned(earlier: bytes | None, now: bytes | None, *, may_be_cropped: bool) -> Alignment | None:
    from ingest.pictures.alignment import align  # OpenCV is slow to import, and most runs compare nothing.

    try:
        images = [Image.open(io.BytesIO(thumbnail or b"")).convert("L") for thumbnail in (earlier, now)]
    except OSError:  # A lost or damaged thumbnail.
        return None
    return align(*images, whole_frame_only=not may_be_cropped)


def seconds_apart(one: str | None, other: str | None) -> float | None:
    if not (one and other):
        return None
    if "." not in one or "." not in other:  # An editor may drop the fraction.
        one, other = one.partition(".")[0], other.partition(".")[0]
    return abs((datetime.fromisoformat(one) - datetime.fromisoformat(other)).total_seconds())
