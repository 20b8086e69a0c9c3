"""The blocks of metadata inside a file, not yet interpreted."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from PIL import Image, ImageFile, IptcImagePlugin
from PIL.ExifTags import IFD


@dataclass(frozen=True)
class Embedded:
    exif: Mapping[int, Any] = field(default_factory=dict)
    """The main directory and the EXIF directory together."""
    gps: Mapping[int, Any] = field(default_factory=dict)
    xmp: bytes = b""
    iptc: Mapping[tuple[int, int], Any] = field(default_factory=dict)


def embedded_in(image: ImageFile.ImageFile) -> Embedded:
    exif, gps = directories(image.getexif)
    xmp = image.info.get("xmp")
    packet = xmp.encode("latin-1", "replace") if isinstance(xmp, str) else xmp  # A TIFF may type it as text.
    return Embedded(exif, gps, packet if isinstance(packet, bytes) else b"", _intact(lambda: _iptc(image)))


def directories(read: Callable[[], Image.Exif]) -> tuple[dict[int, Any], dict[int, Any]]:
    """The EXIF tags and the GPS tags."""
    main = _intact(read) | _intact(lambda: read().get_ifd(IFD.Exif))
    return main, _intact(lambda: read().get_ifd(IFD.GPSInfo))


def _iptc(image: ImageFile.ImageFile) -> Mapping[tuple[int, int], Any]:
    return IptcImagePlugin.getiptcinfo(image) or {}


def _intact(read: Callable[[], Mapping[Any, Any]]) -> dict[Any, Any]:
    try:
        return dict(read())
    except Exception:  # Pillow raises many kinds on damaged tags, and those must not cost the photo.
        return {}
