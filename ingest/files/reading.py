"""Opens files to learn what they are, but never a cloud placeholder, since opening one downloads it."""

from __future__ import annotations

import hashlib
import os
from contextlib import suppress
from typing import BinaryIO

from ingest.decode import read_embedded
from ingest.decode.formats import HEAD_BYTES, UnreadablePhoto, container
from ingest.files.scan import ScannedFile
from ingest.metadata import capture_time, is_trashed
from ingest.metadata.clips import paired_clip
from kg.model.photo import File
from kg.model.video import CLIP

_WINDOWS_RECALL_ON_DATA_ACCESS = 0x400000
_MACOS_DATALESS = 0x40000000
_MOST_HASHED = 128 << 20
_END, _PIECE, _PIECES = 32 << 20, 1 << 18, 128


def is_placeholder(status: os.stat_result) -> bool:
    """Whether OneDrive, iCloud or the like has kept only the file's name and size on this machine."""
    windows, macos = getattr(status, "st_file_attributes", 0), getattr(status, "st_flags", 0)
    return bool(windows & _WINDOWS_RECALL_ON_DATA_ACCESS or macos & _MACOS_DATALESS)


def content_hash(found: ScannedFile) -> str | UnreadablePhoto:
    """Of anything that is no photo or video, only the first bytes are read."""
    try:
        if is_placeholder(os.stat(found.path)):
            return UnreadablePhoto("only in the cloud (download it, and ingest again)", lasting=False)
        if is_trashed(found.sidecars):
            return UnreadablePhoto("in the trash of Google Photos", lasting=False)
        with open(found.path, "rb") as file:
            if container(file.read(HEAD_BYTES), found.size, found.path) == "video":
                if is_clip(found):
                    return UnreadablePhoto(CLIP)
                if found.size > _MOST_HASHED:
                    return _sampled_hash(file, found.size)
            file.seek(0)
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        return UnreadablePhoto.from_system(error)
    except UnreadablePhoto as refusal:
        return refusal.with_traceback(None)


def is_clip(found: ScannedFile) -> bool:
    """Whether a video is the moving half of a Live Photo."""
    with suppress(UnreadablePhoto, OSError):
        if found.still and not is_placeholder(os.stat(found.still)):
            return paired_clip(found.still, read_embedded(found.still), found.path) is not None
    return False


def _sampled_hash(file: BinaryIO, size: int) -> str:
    """Of its size, its two ends, where its tags are, and evenly spaced pieces between. 20 GB take minutes to read."""
    digest, between = hashlib.sha256(str(size).encode()), range(0, size - _PIECE, size // _PIECES)
    for start in (*range(0, _END, _PIECE), *between, *range(size - _END, size, _PIECE)):
        file.seek(start)
        digest.update(file.read(_PIECE))
    return digest.hexdigest()


def is_unchanged(file: File) -> bool:
    """Whether the path still has the size and time that were recorded."""
    try:
        status = os.stat(file.path)
    except OSError:
        return False
    return (status.st_size, status.st_mtime_ns) == (file.size, file.modified_ns)


def is_readable(file: File) -> bool:
    """Whether the recorded content is on this machine now."""
    with suppress(OSError):
        return not file.missing and is_unchanged(file) and not is_placeholder(os.stat(file.path))
    return False


def time_of(path: str) -> str | None:
    """By the camera's clock."""
    with suppress(UnreadablePhoto, OSError):
        return None if is_placeholder(os.stat(path)) else capture_time(read_embedded(path))
    return None
