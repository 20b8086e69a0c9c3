"""What a file says of itself: its size, and its blocks of metadata, not yet interpreted."""

from __future__ import annotations

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from PIL import Image, ImageFile, IptcImagePlugin, JpegImagePlugin, PngImagePlugin
from PIL.ExifTags import IFD

_log = logging.getLogger(__name__)

_EXTENDED_XMP = b"http://ns.adobe.com/xmp/extension/\0"
_GUID_BYTES = 32


@dataclass(frozen=True)
class VideoHeader:
    """What a video's container says."""

    duration: float
    media_type: str
    """As `Video.media_type`."""
    tags: Mapping[str, str]


@dataclass(frozen=True)
class Embedded:
    """All that can be read from one photo file apart from its pixels."""

    exif: Mapping[int, Any] = field(default_factory=dict)
    """The main directory and the EXIF directory together."""
    gps: Mapping[int, Any] = field(default_factory=dict)
    big_endian: bool = False
    """The byte order of the EXIF block."""
    xmp: tuple[bytes, ...] = ()
    """The packet, then a JPEG's extended packet if it has one."""
    iptc: Mapping[tuple[int, int], Any] = field(default_factory=dict)
    comment: bytes = b""
    """A JPEG's or GIF's comment."""
    png_text: Mapping[str, str] = field(default_factory=dict)
    size: tuple[int, int] = (0, 0)
    """Of the picture once `orientation` is applied."""
    orientation: int = 1
    """How the file says that its pixels are to be turned, numbered as in EXIF."""
    turned_by_container: bool = False
    """A HEIC states its turn outside EXIF, so some programs report it as having none."""
    pages: int = 1
    raw: Embedded | None = None
    """That of the RAW file of a pair, where this file has lost the camera's tags."""
    video: VideoHeader | None = None


def embedded_in(image: ImageFile.ImageFile) -> Embedded:
    """The blocks of metadata. The caller adds the size and the orientation, which differ by format."""
    tags = exif_in(image.getexif)
    xmp, comment = image.info.get("xmp"), image.info.get("comment")
    packet = xmp.encode("latin-1", "replace") if isinstance(xmp, str) else xmp  # A TIFF may type it as text.
    return Embedded(
        tags.exif,
        tags.gps,
        tags.big_endian,
        xmp=(packet, *_extended_xmp(image, packet)) if isinstance(packet, bytes) else (),
        iptc=_intact(lambda: _iptc(image)),
        comment=comment if isinstance(comment, bytes) else b"",
        png_text=_intact(lambda: image.text) if isinstance(image, PngImagePlugin.PngImageFile) else {},
    )


def exif_in(read: Callable[[], Image.Exif]) -> Embedded:
    """The EXIF tags, the GPS tags and their byte order."""
    main = _intact(read) | _intact(lambda: read().get_ifd(IFD.Exif))
    return Embedded(main, _intact(lambda: read().get_ifd(IFD.GPSInfo)), bool(main) and read().endian == ">")


def _extended_xmp(image: ImageFile.ImageFile, packet: bytes) -> list[bytes]:
    """What did not fit a JPEG segment. Each piece has a GUID that the packet names, the whole length and its offset."""
    segments = image.applist if isinstance(image, JpegImagePlugin.JpegImageFile) else ()
    pieces = [data.removeprefix(_EXTENDED_XMP) for _, data in segments if data.startswith(_EXTENDED_XMP)]
    in_order = sorted(piece[_GUID_BYTES + 4 :] for piece in pieces if piece[:_GUID_BYTES] in packet)
    return [b"".join(piece[4:] for piece in in_order)] if in_order else []


def _iptc(image: ImageFile.ImageFile) -> Mapping[tuple[int, int], Any]:
    return image.info.get("iptc") or IptcImagePlugin.getiptcinfo(image) or {}


def _intact(read: Callable[[], Mapping[Any, Any]]) -> dict[Any, Any]:
    try:
        return dict(read())
    except Exception:  # Pillow raises many kinds on damaged tags, and those must not cost the photo.
        _log.debug("Passed over damaged tags", exc_info=True)
        return {}
