"""A photo file to upright sRGB pixels, at no more than the size that is needed."""

from __future__ import annotations

import io
import math
import os
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass
from typing import BinaryIO

import pillow_heif
from PIL import Image, ImageFile, TiffImagePlugin
from PIL.ExifTags import IFD, Base, Interop

from ingest.decode import heif
from ingest.decode.colour import reduced_srgb
from ingest.decode.embedded import Embedded, embedded_in
from ingest.decode.formats import HEAD_BYTES, Container, UnreadablePhoto, container
from ingest.decode.jpeg import TolerantJpeg
from ingest.decode.raw import RawFile

ANALYSIS_SHORT_SIDE = 544
MAX_MEGAPIXELS = 150
MAX_JPEG_MEGAPIXELS = 1000
MAX_PROGRESSIVE_MEGAPIXELS = 210
"""Unlike a plain JPEG, a progressive one is held whole while it is decoded, at any scale."""

_MOST_DECODED_PIXELS = 8_000_000
_LARGE_PIXELS = 40_000_000
_THUMBNAIL_BOX = (900, 300)
_FORMATS = {"tiff": ("TIFF",), "heif": ("AVIF", "HEIF"), "other": ("PNG", "WEBP", "GIF", "BMP")}
_TO_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

_one_large_image = threading.Lock()
pillow_heif.register_heif_opener(depth_images=False, aux_images=False)
# Damaged tags are ordinary, and the limits above stand in for Pillow's warning about size.
warnings.filterwarnings("ignore", module=r"PIL\.")

Scale = Callable[[int, int], float]
"""From a photo's width and height to the smallest fraction of them that will do."""


@dataclass(frozen=True)
class Decoded:
    image: Image.Image
    """Upright sRGB, usually smaller than the original."""
    width: int
    height: int
    """Of the upright original."""
    embedded: Embedded


def decode(path: str, short_side: int = ANALYSIS_SHORT_SIDE) -> Decoded:
    """By default, large enough for the networks."""
    return _decode(path, lambda w, h: min(short_side / min(w, h), math.sqrt(_MOST_DECODED_PIXELS / w / h)))


def render_jpeg(path: str, longest_side: int) -> bytes:
    """Any photo as a JPEG that every browser shows the same way, with none of the original's metadata."""
    image = _decode(path, lambda width, height: longest_side / max(width, height)).image
    image.thumbnail((longest_side, longest_side), Image.Resampling.BICUBIC, reducing_gap=None)
    output = io.BytesIO()
    image.save(output, "JPEG", quality=88)
    return output.getvalue()


def thumbnail_webp(image: Image.Image) -> bytes:
    scale = min(1, _THUMBNAIL_BOX[0] / image.width, _THUMBNAIL_BOX[1] / image.height)
    size = (max(1, round(image.width * scale)), max(1, round(image.height * scale)))
    output = io.BytesIO()
    image.resize(size, Image.Resampling.HAMMING).save(output, "WEBP", quality=60, method=1)
    return output.getvalue()


def read_embedded(path: str) -> Embedded:
    """The metadata alone, without decoding pixels."""
    with _opened(path) as source:
        return source.embedded(source.preview()) if isinstance(source, RawFile) else embedded_in(source)


@contextmanager
def _opened(path: str) -> Iterator[ImageFile.ImageFile | RawFile]:
    """Whatever goes wrong inside comes out as `UnreadablePhoto`."""
    try:
        with open(path, "rb") as file:
            kind = container(file.read(HEAD_BYTES), os.fstat(file.fileno()).st_size, path)
            file.seek(0)
            with closing(_open(file, kind)) as source:
                yield source
    except UnreadablePhoto:
        raise
    except Image.DecompressionBombError as error:
        raise _too_large(MAX_MEGAPIXELS) from error
    except MemoryError as error:
        raise UnreadablePhoto("too little memory to decode it", lasting=False) from error
    except Exception as error:  # Each decoder has errors of its own, and Pillow's OSErrors have no number.
        if isinstance(error, OSError) and error.errno:
            raise UnreadablePhoto.from_system(error) from error
        raise UnreadablePhoto("broken (it cannot be decoded)") from error


def _open(file: BinaryIO, kind: Container) -> ImageFile.ImageFile | RawFile:
    if kind == "jpeg":
        return TolerantJpeg(file)
    if kind == "raw":
        return RawFile(file)
    # Most RAW formats are TIFFs, in which Pillow would find only a tiny preview.
    if kind == "tiff" and _names_a_camera(file) and (raw := RawFile.if_recognised(file)):
        return raw
    return Image.open(file, formats=_FORMATS[kind])


def _names_a_camera(file: BinaryIO) -> bool:
    head = file.read(8)
    if b"+" in head[:4]:  # No camera writes BigTIFF.
        return False
    tags = TiffImagePlugin.ImageFileDirectory_v2(head)
    file.seek(tags.next)
    tags.load(file)
    # LibRaw would take a 16-bit grey scan for a sensor's mosaic.
    grey_scan = tags.get(Base.PhotometricInterpretation) in (0, 1) and Base.SubIFDs not in tags
    return (Base.Make in tags and not grey_scan) or Base.DNGVersion in tags


def _decode(path: str, scale: Scale) -> Decoded:
    with _opened(path) as source:
        if isinstance(source, RawFile):
            preview = source.preview()
            embedded, size, orientation = source.embedded(preview), source.size, source.orientation
            image = _raw_pixels(source, preview, scale)
        else:
            size = source.size
            # Loading a TIFF closes it, whereas a PNG may keep its tags after its pixels.
            early = embedded_in(source) if source.format == "TIFF" else None
            heif_turns = source.format == "HEIF" and heif.has_own_orientation(path)
            image = _pixels(source, scale)
            embedded = early or embedded_in(source)
            if source.format == "TIFF" or heif_turns:  # Their decoders have made them upright.
                orientation = 1
            elif source.format == "HEIF":
                orientation = heif.exif_orientation(source, embedded)
            else:
                orientation = embedded.exif.get(Base.Orientation, 1)
        if orientation in _TO_UPRIGHT:
            image = image.transpose(_TO_UPRIGHT[orientation])
        image.info.clear()
        width, height = size[::-1] if orientation in (5, 6, 7, 8) else size
        return Decoded(image, width, height, embedded)


def _raw_pixels(raw: RawFile, preview: TolerantJpeg | None, scale: Scale) -> Image.Image:
    if preview and (scale(*preview.size) <= 1 or max(preview.size) >= 0.9 * max(raw.size)):
        return _pixels(preview, scale)
    if math.prod(raw.size) > MAX_MEGAPIXELS * 1e6:
        raise _too_large(MAX_MEGAPIXELS)
    with _one_large_image:
        developed = raw.develop(half_size=scale(*raw.size) <= 0.5)
        return developed.reduce(max(1, int(1 / scale(*developed.size))))


def _pixels(source: ImageFile.ImageFile, scale: Scale) -> Image.Image:
    pixels = source.width * source.height
    streams = isinstance(source, TolerantJpeg) and not source.info.get("progressive")
    limit = (
        MAX_JPEG_MEGAPIXELS if streams else MAX_PROGRESSIVE_MEGAPIXELS if source.format == "JPEG" else MAX_MEGAPIXELS
    )
    if pixels > limit * 1e6:
        raise _too_large(limit)
    fraction = min(1, scale(*source.size))
    source.draft(None, (max(1, round(source.width * fraction)), max(1, round(source.height * fraction))))
    with _one_large_image if pixels > _LARGE_PIXELS and not streams else nullcontext():
        if isinstance(source, TolerantJpeg):
            source.load_if_mostly_whole()
        else:
            source.load()
        return reduced_srgb(source, max(1, int(1 / scale(*source.size))), adobe_rgb=_says_adobe_rgb(source))


def _says_adobe_rgb(source: ImageFile.ImageFile) -> bool:
    """A camera set to Adobe RGB embeds no profile: it writes R03 as the interoperability index."""
    try:
        return source.format == "JPEG" and source.getexif().get_ifd(IFD.Interop)[Interop.InteropIndex] == "R03"
    except Exception:  # Absent or damaged.
        return False


def _too_large(megapixels: int) -> UnreadablePhoto:
    return UnreadablePhoto(f"too large (over {megapixels} megapixels)")
