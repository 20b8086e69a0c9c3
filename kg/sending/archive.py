"""A zip file as a stream of bytes, in memory that does not grow with the size of its files."""

from __future__ import annotations

import io
import stat
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from kg.sending.copies import Copy
from kg.sending.originals import LeftOut
from ontology.text import readable

LEFT_OUT_NOTE = "Left out.txt"
_CHUNK_BYTES = 1 << 18
_EARLIEST, _LATEST = (1980, 1, 1, 0, 0, 0), (2107, 12, 31, 23, 59, 58)


class Member(NamedTuple):
    """One file in a zip."""

    name: str
    content: BinaryIO
    """It is closed once it has been read."""
    modified: float
    compress: bool = False


class _Outflow(io.RawIOBase):
    """Holds what is written to it until that is taken. It cannot seek, so `ZipFile` never goes back."""

    def __init__(self) -> None:
        self._held = bytearray()

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self._held += data
        return len(data)

    def take(self) -> bytes:
        held, self._held = self._held, bytearray()
        return bytes(held)


def member_of(name: str, copy: Copy) -> Member:
    return Member(name, copy.open(), copy.original.modified_ns / 1e9)


def note_of(left_out: Iterable[LeftOut]) -> Iterator[Member]:
    """It has names and no folders, since the zip may be passed on."""
    if lines := [f"{readable(Path(one.path).name)}: {one.reason}\r\n" for one in left_out]:
        yield Member(LEFT_OUT_NOTE, io.BytesIO("".join(lines).encode("utf-8-sig")), time.time())


def zipped(members: Iterable[Member]) -> Iterator[bytes]:
    """It uses Zip64 only where a size or the number of files needs it."""
    outflow = _Outflow()
    with ZipFile(outflow, "w") as archive:
        for member in members:
            with member.content as content, archive.open(_header(member), "w") as entry:
                while chunk := content.read(_CHUNK_BYTES):
                    entry.write(chunk)
                    if written := outflow.take():
                        yield written
    yield outflow.take()


def _header(member: Member) -> ZipInfo:
    header = ZipInfo(member.name, min(max(time.localtime(max(member.modified, 0))[:6], _EARLIEST), _LATEST))
    header.compress_type = ZIP_DEFLATED if member.compress else ZIP_STORED
    header.external_attr = (stat.S_IFREG | 0o644) << 16
    header.file_size = member.content.seek(0, io.SEEK_END)  # By which `ZipFile` knows whether it needs Zip64.
    member.content.seek(0)
    return header
