"""What the container of a HEIC or AVIF says of its main picture, where the decoders do not pass it on."""

from __future__ import annotations

import io
import os
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO, NamedTuple

from PIL import ImageFile
from PIL.ExifTags import Base

from ingest.decode.colour import ColourCodes
from ingest.decode.embedded import Embedded

_MOST_BOXES = 4096
_MOST_META_BYTES = 1 << 20


class HeifProperties(NamedTuple):
    """The item properties of the main picture (ISO/IEC 23008-12). A gain map or a thumbnail has its own."""

    states_orientation: bool = False
    """Even if it is "no turn". libheif then applies it."""
    colour: ColourCodes | None = None


def properties_of(path: str) -> HeifProperties:
    with open(path, "rb") as file, suppress(KeyError, IndexError, struct.error):
        meta = next((file.read(min(size, _MOST_META_BYTES)) for kind, size in _boxes(file) if kind == b"meta"), b"")
        found = _main_properties(dict(_children(meta[4:])))
        codes = (struct.unpack(">HH", body[4:8]) for kind, body in found if kind == b"colr" and body[:4] == b"nclx")
        turned = any(kind in (b"irot", b"imir") for kind, _ in found)
        return HeifProperties(turned, next((ColourCodes(*pair) for pair in codes), None))
    return HeifProperties()


def exif_orientation(image: ImageFile.ImageFile, embedded: Embedded) -> int:
    """For a container that states none. pillow-heif has reset the tag itself."""
    width, height = embedded.exif.get(Base.ExifImageWidth), embedded.exif.get(Base.ExifImageHeight)
    # A converter turned the pixels, and kept the old tags.
    turned_already = (
        isinstance(width, int) and isinstance(height, int) and (width > height) != (image.width > image.height)
    )
    return 1 if turned_already else image.info.get("original_orientation") or 1


def _main_properties(meta: dict[bytes, bytes]) -> list[tuple[bytes, bytes]]:
    """`pitm` names the main item, `ipco` lists all properties, and `ipma` gives each item's, counting from 1."""
    main, boxes = int.from_bytes(meta[b"pitm"][4:]), dict(_children(meta[b"iprp"]))
    properties, table = _children(boxes[b"ipco"]), io.BytesIO(boxes[b"ipma"])
    version, flags, items = struct.unpack(">B2xBI", table.read(8))
    index_form, index_mask = (">H", 0x7FFF) if flags & 1 else (">B", 0x7F)
    for _ in range(min(items, _MOST_BOXES)):
        item, count = struct.unpack(">IB", table.read(5)) if version else struct.unpack(">HB", table.read(3))
        indexes = struct.iter_unpack(index_form, table.read(count * struct.calcsize(index_form)))
        if item == main:
            return [properties[(index & index_mask) - 1] for (index,) in indexes if index & index_mask]
    return []


def _children(data: bytes) -> list[tuple[bytes, bytes]]:
    stream = io.BytesIO(data)
    return [(kind, stream.read(min(size, len(data)))) for kind, size in _boxes(stream)]


def _boxes(file: BinaryIO) -> Iterator[tuple[bytes, int]]:
    """Each box's type and the size of its body, with the file at that body."""
    start, end = 0, file.seek(0, os.SEEK_END)
    for _ in range(_MOST_BOXES):
        if start + 8 > end:
            return
        file.seek(start)
        size, kind = struct.unpack(">I4s", file.read(8))
        start += int.from_bytes(file.read(8)) if size == 1 else size
        if start < file.tell():
            return
        yield kind, start - file.tell()
