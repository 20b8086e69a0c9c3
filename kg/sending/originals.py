"""Which of a photo's files to send, and why any cannot be sent."""

from __future__ import annotations

import hashlib
import io
import stat
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from PIL import Image

from kg.errors import InvalidInput
from kg.layout import Layout
from kg.model.photo import File, PhotoRecord, in_order_shown
from kg.model.raw_formats import RAW_EXTENSIONS
from kg.protocols import RenderPhoto
from ontology.errors import TriptychError
from ontology.text import readable

Purpose = Literal["whole", "sized", "pixels"]
"""To send all of a photo's files, to make a copy with no position, or to read its picture or frames."""

_NO_SIZED_VIDEO = "a video, which is sent only as an original"
_MISSING = "missing"
_CHANGED = "changed since the last ingest"
_COMPARED_SIDE = 32
_MOST_DIFFERENCE = 5
"""In levels of 255, on average. A thumbnail's compression and scaling account for up to about 3."""


@dataclass(frozen=True)
class LeftOut:
    """A file that could not be sent."""

    path: str
    reason: str


class Originals:
    """Finds photos' files on the disk, and makes sure that each still holds its photo."""

    def __init__(self, layout: Layout, render: RenderPhoto) -> None:
        self._layout, self._render = layout, render

    def of(self, photo: PhotoRecord, purpose: Purpose, verify: bool = True) -> tuple[list[File], list[LeftOut]]:
        """The files to use, and those that cannot be had. Without `verify`, no file is read."""
        if photo.video and purpose == "sized":
            # It may hold a position in a track or between its frames, and a still of it would be no copy.
            return [], [LeftOut(file.path, _NO_SIZED_VIDEO) for file in in_order_shown(photo.files)[:1]]
        files, left_out = _one_of_each_kind(
            photo.files, lambda file: _unreadable(file.path) or (self._changed(photo, file) if verify else None)
        )
        if purpose != "whole":
            return files[:1], [] if files else left_out[:1]
        if files and (paths := photo.clip_paths):  # A Live Photo's. A motion photo's is inside it.
            clip = next((path for path in paths if not _unreadable(path)), paths[0])
            if reason := _unreadable(clip):
                return files, [*left_out, LeftOut(clip, reason)]
            status = Path(clip).stat()
            files.append(File(clip, status.st_size, status.st_mtime_ns, ""))
        return files, left_out

    def _changed(self, photo: PhotoRecord, file: File) -> str | None:
        """A file that was only touched or tagged will do. Another picture under its name must not be sent."""
        path = Path(file.path)
        try:
            if ((now := path.stat()).st_size, now.st_mtime_ns) == (file.size, file.modified_ns):
                return None
            with path.open("rb") as content:  # A large video's hash is of a part of it, so a frame must tell.
                if not photo.video and hashlib.file_digest(content, "sha256").hexdigest() == file.sha256:
                    return None
            before = _pixels(self._layout.thumbnail(photo.id).read_bytes())
            after = _pixels(self._render(file.path, 8 * _COMPARED_SIDE, photo.metadata.turn, photo.frames[0].time))
        except (OSError, TriptychError):
            return _CHANGED
        return _CHANGED if np.abs(before - after).mean() > _MOST_DIFFERENCE else None


def _one_of_each_kind(files: Iterable[File], fault: Callable[[File], str | None]) -> tuple[list[File], list[LeftOut]]:
    """Of a photo's duplicates the first with no fault, and likewise of its RAW files, which come second."""
    by_kind: dict[bool, list[File]] = defaultdict(list)
    for file in in_order_shown(files):
        by_kind[Path(file.path).suffix.lower() in RAW_EXTENSIONS].append(file)
    found, left_out = [], []
    for _, duplicates in sorted(by_kind.items()):
        faults = []
        for file in duplicates:
            if not (reason := fault(file)):
                found.append(file)
                break
            faults.append(LeftOut(file.path, reason))
        else:
            left_out.append(faults[0])
    return found, left_out


def _unreadable(name: str) -> str | None:
    path = Path(name)
    try:
        if not stat.S_ISREG(path.stat().st_mode):  # Opening a pipe would wait for ever.
            return _MISSING
        path.open("rb").close()
    except (FileNotFoundError, NotADirectoryError):
        return _MISSING
    except OSError as error:
        return f"cannot be read ({error.strerror})"
    return None


def _pixels(picture: bytes) -> np.ndarray:
    small = Image.open(io.BytesIO(picture)).convert("RGB").resize((_COMPARED_SIDE,) * 2, Image.Resampling.BOX)
    return np.asarray(small, np.int16)


def nothing_to_send(left_out: Sequence[LeftOut]) -> InvalidInput:
    lines = [f"  {one.path}: {one.reason}" for one in left_out[:10]]
    lines += [f"  and {len(left_out) - 10:,} more"] * (len(left_out) > 10)
    return InvalidInput(readable("\n".join(["None of the photos' files can be sent.", *lines])))
