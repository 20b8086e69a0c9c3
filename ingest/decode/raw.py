"""Camera RAW, through LibRaw."""

from __future__ import annotations

import io
import re
from dataclasses import replace
from functools import cache
from typing import Any, BinaryIO

import rawpy
from PIL import Image
from PIL.ExifTags import Base

from ingest.decode.embedded import Embedded, embedded_in, exif_in
from ingest.decode.jpeg import TolerantJpeg

_EXIF_ORIENTATION_BY_FLIP = (1, 2, 4, 3, 5, 8, 6, 7)
_TIFF_HEADS = {b"II": b"II*\0", b"MM": b"MM\0*"}
_HEADER_BYTES = 1 << 20
_XMP_BOX = b"uuid" + bytes.fromhex("be7acfcb97a942e89c71999491e3afac")


class RawFile:
    """An open RAW file: its size, its tags, and two ways to its picture."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        file.seek(0)
        self._raw = rawpy.imread(file)
        sizes = self._raw.sizes
        self.size: tuple[int, int] = (sizes.width, sizes.height)
        self.orientation = _EXIF_ORIENTATION_BY_FLIP[sizes.flip & 7]

    @classmethod
    def if_recognised(cls, file: BinaryIO) -> RawFile | None:
        try:
            return cls(file)
        except rawpy.LibRawError:
            return None

    def close(self) -> None:
        self._raw.close()

    def preview(self) -> TolerantJpeg | None:
        """The camera's own rendering: it looks as the photographer saw it, and costs far less than developing."""
        try:
            thumbnail = self._raw.extract_thumb()
            return (
                TolerantJpeg(io.BytesIO(bytes(thumbnail.data))) if thumbnail.format == rawpy.ThumbFormat.JPEG else None
            )
        except (rawpy.LibRawError, SyntaxError, OSError):
            return None

    def develop(self, half_size: bool) -> Image.Image:
        """Not yet upright, like the preview."""
        return Image.fromarray(self._raw.postprocess(half_size=half_size, use_camera_wb=True, user_flip=0))

    def embedded(self, preview: TolerantJpeg | None) -> Embedded:
        self._file.seek(0)
        header = self._file.read(_HEADER_BYTES)
        if header[:2] in _TIFF_HEADS:
            # Olympus and Panasonic write TIFF under a signature of their own.
            own = _tiff_tags(_TIFF_HEADS[header[:2]] + header[4:] + self._file.read())
            xmp = own.exif.get(Base.XMLPacket)
        else:
            own = Embedded(_cr3_box(header, b"CMT1") | _cr3_box(header, b"CMT2"), _cr3_box(header, b"CMT4"))
            xmp = _cr3_xmp(header)
        own = replace(own, xmp=(xmp,) if isinstance(xmp, bytes) else ())
        if Base.DateTimeOriginal in own.exif or preview is None:
            return own
        inner = embedded_in(preview)  # Fujifilm keeps its tags only here.
        return replace(inner, exif={**inner.exif, **own.exif}, gps=own.gps or inner.gps, xmp=own.xmp or inner.xmp)


def _tiff_tags(data: bytes) -> Embedded:
    @cache
    def read() -> Image.Exif:
        exif = Image.Exif()
        exif.load(data)
        return exif

    return exif_in(read)


def _cr3_box(header: bytes, name: bytes) -> dict[int, Any]:
    """Canon's CR3 holds each directory as a small TIFF in a box of its own."""
    box = re.search(name + rb"(?=II\*\0)", header)
    return dict(_tiff_tags(header[box.end() :]).exif) if box else {}


def _cr3_xmp(header: bytes) -> bytes | None:
    """The four bytes before a box's type give its size."""
    at = header.find(_XMP_BOX)
    return header[at + len(_XMP_BOX) : at - 4 + int.from_bytes(header[at - 4 : at])] if at >= 4 else None
