"""Finds the clip inside a motion photo's file: Google's in a JPEG or a HEIC, and Samsung's trailer."""

from __future__ import annotations

import os
import re
import struct
from collections.abc import Iterator
from itertools import chain
from typing import IO

from ingest.decode.containers import boxes
from ingest.decode.embedded import Embedded
from kg.model.video import Footage

_VALUE = rb"""(?:\s*=\s*["']|>)\s*(\d{1,10})"""
_FROM_END = re.compile(rb":(?:MicroVideoOffset|Length)" + _VALUE)
"""The older format gives the clip's distance from the end. The newer lists items' lengths, with the clip's last."""
_SAMSUNG_CLIP = 0x0A30
_SAMSUNG_ENTRY = struct.Struct("<2xHII")
_MOST_TRAILER_BYTES = 1 << 16
_JPEG_START, _JPEG_END = b"\xff\xd8", b"\xff\xd9"
_CLIP_AFTER_END = re.compile(_JPEG_END + rb"\0\0\0.ftyp", re.S)
_MOST_SEARCHED_BYTES = 32 << 20


def embedded_clip(path: str, embedded: Embedded) -> Footage | None:
    """An editor may drop the clip and keep the tags that point at it, so a place counts only if a video is there."""
    with open(path, "rb") as file:
        size = file.seek(0, os.SEEK_END)
        stated = *_in_heic(file), *_in_samsung_trailer(file, size), *_by_xmp(embedded, size)
        for start, end in chain(stated, _after_jpeg(file, size)):
            if 0 < start < end <= size and file.seek(start + 4) and file.read(4) == b"ftyp":
                return Footage(path, start, end - start)
    return None


def _in_heic(file: IO[bytes]) -> Iterator[tuple[int, int]]:
    file.seek(4)
    if file.read(4) == b"ftyp":
        yield from ((start, end) for kind, start, end in boxes(file) if kind == b"mpvd")


def _in_samsung_trailer(file: IO[bytes], size: int) -> Iterator[tuple[int, int]]:
    """The file ends in a directory of blocks, each of which starts with its type and its name."""
    file.seek(max(0, size - 8))
    tail = file.read(8)
    length = int.from_bytes(tail[:4], "little")
    if tail[4:] != b"SEFT" or length > min(size - 8, _MOST_TRAILER_BYTES):
        return
    directory = file.seek(size - 8 - length)
    entries = file.read(length)[12:]
    for kind, back, block_size in _SAMSUNG_ENTRY.iter_unpack(entries[: len(entries) // 12 * 12]):
        if kind == _SAMSUNG_CLIP and back <= directory:
            block = file.seek(directory - back)
            yield block + 8 + int.from_bytes(file.read(8)[4:], "little"), block + block_size


def _by_xmp(embedded: Embedded, size: int) -> Iterator[tuple[int, int]]:
    for packet in embedded.xmp:
        if b"MotionPhoto" in packet or b"MicroVideo" in packet:
            yield from ((size - int(length), size) for length in reversed(_FROM_END.findall(packet)[:16]))


def _after_jpeg(file: IO[bytes], size: int) -> Iterator[tuple[int, int]]:
    """A clip whose tags were stripped. Only a JPEG that ends in something unknown is searched."""
    file.seek(max(0, size - 4))
    is_known = file.read().endswith((_JPEG_END, b"SEFT"))
    file.seek(0)
    if (
        not is_known
        and file.read(2) == _JPEG_START
        and (found := _CLIP_AFTER_END.search(file.read(_MOST_SEARCHED_BYTES)))
    ):
        yield len(_JPEG_START) + found.start() + len(_JPEG_END), size
