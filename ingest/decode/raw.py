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

from ingest.decode.embedded import Embedded, directories, embedded_in
from ingest.decode.jpeg import TolerantJpeg

_EXIF_ORIENTATION_BY_FLIP = (1, 2, 4, 3, 5, 8, 6, 7)
_TIFF_HEADS = {b"II": b"II*\0", b"MM": b"MM\0*"}
_HEADER_BYTES = 1 << 20


class RawFile:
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
            exif, gps = _tiff_tags(_TIFF_HEADS[header[:2]] + header[4:] + self._file.read())
        else:
            exif, gps = _cr3_box(header, b"CMT1") | _cr3_box(header, b"CMT2"), _cr3_box(header, b"CMT4")
        xmp = exif.get(Base.XMLPacket)
        own = Embedded(exif, gps, xmp if isinstance(xmp, bytes) else b"")
        if Base.DateTimeOriginal in exif or preview is None:
            return own
        inner = embedded_in(preview)  # Fujifilm keeps its tags only here.
        return replace(inner, exif={**inner.exif, **exif}, gps=gps or inner.gps, xmp=own.xmp or inner.xmp)


def _tiff_tags(data: bytes) -> tuple[dict[int, Any], dict[int, Any]]:
    @cache
    def read() -> Image.Exif:
        exif = Image.Exif()
        exif.load(data)
        return exif

    return directories(read)


def _cr3_box(header: bytes, name: bytes) -> dict[int, Any]:
    """Canon's CR3 holds each directory as a small TIFF in a box of its own."""
    box = re.search(name + rb"(?=II\*\0)", header)
    return _tiff_tags(header[box.end() :])[0] if box else {}
