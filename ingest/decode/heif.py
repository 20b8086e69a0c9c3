"""A HEIC can say twice which way is up: in its container, and in EXIF."""

from __future__ import annotations

import os
import re
import struct

from PIL import ImageFile
from PIL.ExifTags import Base

from ingest.decode.embedded import Embedded

_TURN_OR_MIRROR = re.compile(rb"\0\0\0\x09i(?:rot|mir)")
_MOST_BOXES = 16
_MOST_META_BYTES = 1 << 20


def has_own_orientation(path: str) -> bool:
    """Whether the container states one, even if it is "no turn". libheif then applies it."""
    with open(path, "rb") as file:
        for _ in range(_MOST_BOXES):
            size, kind = struct.unpack(">I4s", file.read(8).ljust(8, b"\0"))
            if size == 1:
                size = int.from_bytes(file.read(8)) - 8
            if kind == b"meta":
                return bool(_TURN_OR_MIRROR.search(file.read(min(size, _MOST_META_BYTES))))
            if size < 8:
                break
            file.seek(size - 8, os.SEEK_CUR)
    return False


def exif_orientation(image: ImageFile.ImageFile, embedded: Embedded) -> int:
    """For a container that states none. pillow-heif has reset the tag itself."""
    width, height = embedded.exif.get(Base.ExifImageWidth), embedded.exif.get(Base.ExifImageHeight)
    # A converter turned the pixels, and kept the old tags.
    turned_already = (
        isinstance(width, int) and isinstance(height, int) and (width > height) != (image.width > image.height)
    )
    return 1 if turned_already else image.info.get("original_orientation") or 1
