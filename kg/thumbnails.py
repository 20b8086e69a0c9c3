"""A thumbnail's file. A video's holds one WebP picture for each frame, end to end, so any reader sees the first."""

from __future__ import annotations

import os
from pathlib import Path

_HEADER_BYTES = 8


def read_thumbnail(path: Path, frame: int = 0) -> bytes:
    """Raises FileNotFoundError where the file, or that frame of it, is not there."""
    with path.open("rb") as file:
        for _ in range(frame):
            file.seek(_length(file.read(_HEADER_BYTES)), os.SEEK_CUR)
        if not (header := file.read(_HEADER_BYTES)):
            raise FileNotFoundError(path)
        return header + file.read(min(_length(header), os.fstat(file.fileno()).st_size))


def _length(header: bytes) -> int:
    return int.from_bytes(header[4:], "little")
