"""Tells a video's container from its first bytes, and whether the file is all there. It needs no decoder."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import IO

_MOST_BOXES = 1_000_000
_MATROSKA_SEGMENT = b"\x18\x53\x80\x67"

_SIGNATURES = {
    "mov": re.compile(rb".{4}(?:ftyp(?!M4[ABP] )|moov|mdat)|\0.{3}(?:wide|free|skip|pnot)", re.S),
    "avi": re.compile(rb"RIFF.{4}AVI ", re.S),
    "matroska": re.compile(rb"\x1a\x45\xdf\xa3"),
    # Packets of 188 bytes, which AVCHD puts 4 more before. No text has the control characters of their headers.
    "mpegts": re.compile(rb"(?=.{0,16}\0)(?:(?:G.{187}){3}G|(?:.{4}G.{187}){3})", re.S),
    "mpeg": re.compile(rb"\0\0\x01\xba"),
    "asf": re.compile(rb"\x30\x26\xb2\x75\x8e\x66\xcf\x11"),
    "flv": re.compile(rb"FLV\x01"),
}


def demuxer_for(head: bytes) -> str | None:
    """FFmpeg's name for it. Left to guess, FFmpeg would also take playlists, which name other files to open."""
    return next((name for name, signature in _SIGNATURES.items() if signature.match(head)), None)


def is_cut_short(file: IO[bytes], demuxer: str) -> bool:
    """Whether the container says that there is more than the file has. A transport stream never says."""
    size = file.seek(0, os.SEEK_END)
    if demuxer == "mov":
        return any(end > size for kind, _, end in boxes(file) if kind in (b"mdat", b"moov", b"moof"))
    if demuxer == "avi":
        return any(end > size + 1 for end in _riff_ends(file))
    return demuxer == "matroska" and _segment_end(file) > size


def boxes(file: IO[bytes]) -> Iterator[tuple[bytes, int, int]]:
    """The type of each top-level box of an MP4, MOV or HEIC file, and where its content starts and ends."""
    size, start = file.seek(0, os.SEEK_END), 0
    for _ in range(_MOST_BOXES):
        if start + 8 > size:
            return
        file.seek(start)
        header = file.read(16)
        length, content = int.from_bytes(header[:4]) or size - start, start + 8
        if length == 1:
            length, content = int.from_bytes(header[8:]), start + 16
        if length < content - start:
            return
        yield header[4:8], content, start + length
        start += length


def _riff_ends(file: IO[bytes]) -> Iterator[int]:
    """An AVI of over 1 GB has several chunks. One that was written to a pipe states no size."""
    end = file.seek(0)
    while (header := file.read(8)).startswith(b"RIFF") and header[4:] not in (b"\xff" * 4, bytes(4)):
        end += 8 + int.from_bytes(header[4:], "little")
        yield end
        end = file.seek(end + end % 2)


def _segment_end(file: IO[bytes]) -> int:
    """0 where the size is unknown, as in a browser's recording."""
    file.seek(0)
    head = file.read(256)
    at = head.find(_MATROSKA_SEGMENT) + len(_MATROSKA_SEGMENT)
    if not len(_MATROSKA_SEGMENT) < at < len(head):
        return 0
    width = 9 - head[at].bit_length()
    unknown = (1 << 7 * width) - 1
    length = int.from_bytes(head[at : at + width]) & unknown
    return 0 if length == unknown else at + width + length
