"""Tells a file that is still being written from one that is whole, where no event says which it is."""

from __future__ import annotations

import os
import time
from typing import BinaryIO

from ingest.files.reading import is_placeholder

QUIET_SECONDS = 1.0
"""How long any file must have been left alone."""
DOUBT_SECONDS = 60.0
"""The same for one that looks unfinished. After that it is taken as it is, and read again if it changes."""

_TEMPORARY = (
    *("~", ".tmp", "_tmp", ".temp", ".bak", ".part", ".partial", ".filepart"),
    *(".download", ".crdownload", ".!sync", ".!qb"),
)
_BLOCK = 1 << 18
_JPEG_START, _JPEG_END, _JPEG_SCAN = b"\xff\xd8", b"\xff\xd9", 0xDA
_MOST_SEGMENTS = 10_000


def is_arriving(path: str) -> bool:
    """Whether the file has changed a moment ago, or lately and looks unfinished."""
    try:
        status = os.stat(path)
    except OSError:
        return False
    # A copy may be given the original's time from the start, and a share's clock may be ahead of ours.
    age = min(abs(time.time() - changed) for changed in (status.st_mtime, status.st_ctime))
    if age > DOUBT_SECONDS or not os.path.isfile(path) or is_placeholder(status):
        return False
    return age < QUIET_SECONDS or path.lower().endswith(_TEMPORARY) or _looks_unfinished(path, status.st_size)


def _looks_unfinished(path: str, size: int) -> bool:
    try:
        with open(path, "rb") as file:
            if file.read(2) == _JPEG_START:
                return not _has_jpeg_end(file)
            # A file that was given its full size first ends in zeros until the copy gets there.
            file.seek(size - min(size, _BLOCK, size // 4 + 1))
            return not file.read(_BLOCK).strip(b"\0")
    except PermissionError:
        return os.name == "nt"  # There, a program that is copying a file lets no other open it.
    except OSError:
        return False


def _has_jpeg_end(file: BinaryIO) -> bool:
    """The segments before the picture may hold a thumbnail's end marker, and a motion photo's clip comes after it."""
    for _ in range(_MOST_SEGMENTS):
        header = file.read(4)
        if len(header) < 4 or header[0] != 0xFF or header[1] == _JPEG_SCAN:
            break
        file.seek(int.from_bytes(header[2:]) - 2, os.SEEK_CUR)
    last = b""
    while block := file.read(_BLOCK):
        if _JPEG_END in last + block:
            return True
        last = block[-1:]
    return False
