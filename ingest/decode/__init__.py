"""A photo file to upright sRGB pixels, at no more than the size that is needed."""

from __future__ import annotations

import io
import math
import os
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from typing import BinaryIO, NamedTuple

import pillow_heif
from PIL import Image, ImageFile, TiffImagePlugin
from PIL.ExifTags import IFD, Base, Interop

from ingest.decode import heif, video
from ingest.decode.colour import ColourCodes, reduced_srgb
from ingest.decode.embedded import Embedded, embedded_in
from ingest.decode.formats import HEAD_BYTES, Container, UnreadablePhoto, container
from ingest.decode.jpeg import TolerantJpeg
from ingest.decode.jxl import JxlFile
from ingest.decode.orientation import TO_UPRIGHT, turned, turned_size
from ingest.decode.psd import PsdFile
from ingest.decode.raw import RawFile
from kg.model.video import Footage

ANALYSIS_SHORT_SIDE = 544
MAX_MEGAPIXELS = 150
MAX_JPEG_MEGAPIXELS = 1000
MAX_PROGRESSIVE_MEGAPIXELS = 210
"""Unlike a plain JPEG, a progressive one is held whole while it is decoded, at any scale."""

_MOST_DECODED_PIXELS = 8_000_000
_LARGE_PIXELS = 40_000_000
_THUMBNAIL_BOX = (900, 300)
_MOST_PAGES = 1000
_REDUCED_OR_MASK = 0b101
_OWN_READERS: dict[Container, Callable[[BinaryIO], ImageFile.ImageFile | RawFile]] = {
    "jpeg": TolerantJpeg,
    "jxl": JxlFile,
    "psd": PsdFile,
    "raw": RawFile,
}
_FORMATS = {"tiff": ("TIFF",), "heif": ("AVIF", "HEIF"), "other": ("PNG", "WEBP", "GIF", "BMP")}

_one_large_image = threading.Lock()
pillow_heif.register_heif_opener(depth_images=False, aux_images=False)
# Damaged tags are ordinary, and the limits above stand in for Pillow's warning about size.
warnings.filterwarnings("ignore", module=r"PIL\.")

Scale = Callable[[int, int], float]
"""From a photo's width and height to the smallest fraction of them that will do."""


@dataclass(frozen=True)
class Decoded:
    """A photo file's picture and metadata."""

    image: Image.Image
    """Upright sRGB, usually smaller than the original."""
    width: int
    height: int
    """Of the upright original."""
    embedded: Embedded
    stream_digest: str = ""
    """From `decode`, for a video, which one frame cannot tell from another."""

    def turned(self, turn: int) -> Decoded:
        """After the further turn that a sidecar asks for: see `Metadata.turn`."""
        if turn not in TO_UPRIGHT:
            return self
        size = turned_size((self.width, self.height), turn)
        return Decoded(turned(self.image, turn), *size, self.embedded)


def decode(path: str, short_side: int = ANALYSIS_SHORT_SIDE) -> Decoded:
    """By default, large enough for the networks. Of a video, the frame at its middle."""
    decoded = _decode(path, _by_short_side(short_side))
    return replace(decoded, stream_digest=video.stream_digest(path)) if decoded.embedded.video else decoded


def decode_frames(
    path: str, embedded: Embedded, times: Sequence[float], short_side: int = ANALYSIS_SHORT_SIDE
) -> list[Decoded]:
    """Of the video that `embedded` was read from, at so many seconds."""
    images = video.pictures(path, times, _by_short_side(short_side)(*embedded.size))
    return [Decoded(image, *embedded.size, embedded) for image in images]


def render_jpeg(path: str, longest_side: int, turn: int = 1, time: float | None = None) -> bytes:
    """Any photo or frame as a JPEG that every browser shows the same way, with none of the original's metadata."""
    image = _decode(path, lambda width, height: longest_side / max(width, height), time).turned(turn).image
    image.thumbnail((longest_side, longest_side), Image.Resampling.BICUBIC, reducing_gap=None)
    output = io.BytesIO()
    image.save(output, "JPEG", quality=88)
    return output.getvalue()


def thumbnail_webp(image: Image.Image, *, as_format_1: bool = False) -> bytes:
    """A photo from a library of format 1 has no digest yet, and is known by the bytes of a thumbnail made that way."""
    scale = min(1, _THUMBNAIL_BOX[0] / image.width, _THUMBNAIL_BOX[1] / image.height)
    size = (max(1, round(image.width * scale)), max(1, round(image.height * scale)))
    output = io.BytesIO()
    image.resize(size, Image.Resampling.HAMMING).save(output, "WEBP", quality=60, method=1 if as_format_1 else 2)
    return output.getvalue()


def read_embedded(path: str) -> Embedded:
    """The metadata alone. No pixels are decoded, except of a PNG or JPEG XL, which may keep it after them."""
    with _opened(path) as source:
        if source is None:
            return video.header(Footage(path))
        if isinstance(source, RawFile):
            return _raw_header(source, source.preview()).embedded
        return _header(source, path).embedded


def _by_short_side(short_side: int) -> Scale:
    return lambda w, h: min(short_side / min(w, h), math.sqrt(_MOST_DECODED_PIXELS / w / h))


@contextmanager
def _opened(path: str) -> Iterator[ImageFile.ImageFile | RawFile | None]:
    """None for a video, which another process opens. Whatever goes wrong inside comes out as `UnreadablePhoto`."""
    try:
        with open(path, "rb") as file:
            kind = container(file.read(HEAD_BYTES), os.fstat(file.fileno()).st_size, path)
            file.seek(0)
            with nullcontext() if kind == "video" else closing(_open(file, kind)) as source:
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
    if kind in _OWN_READERS:
        return _OWN_READERS[kind](file)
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


class _Header(NamedTuple):
    embedded: Embedded
    turn: int
    """What is left to do to the decoder's pixels."""
    colour: ColourCodes | None = None


def _raw_header(raw: RawFile, preview: TolerantJpeg | None) -> _Header:
    size = turned_size(raw.size, raw.orientation)
    return _Header(replace(raw.embedded(preview), size=size, orientation=raw.orientation), raw.orientation)


def _header(source: ImageFile.ImageFile, path: str) -> _Header:
    """To be called before the pixels are loaded, which closes a TIFF and may shrink a JPEG."""
    if source.format in ("PNG", "JXL"):
        with _memory_for(source):
            source.load()
    container = heif.properties_of(path) if source.format in _FORMATS["heif"] else heif.HeifProperties()
    embedded = embedded_in(source)
    stated = turn = embedded.exif.get(Base.Orientation)
    if source.format == "HEIF" and container.states_orientation:
        stated, turn = source.info.get("original_orientation"), 1
    elif source.format == "HEIF":
        stated = turn = heif.exif_orientation(source, embedded)
    elif source.format in ("TIFF", "JXL", "PSD"):  # Their pixels come upright.
        turn = 1
    stated, turn = (int(number) if number in TO_UPRIGHT else 1 for number in (stated or 1, turn or 1))
    embedded = replace(
        embedded,
        size=turned_size(source.size, turn),
        orientation=stated,
        turned_by_container=container.states_orientation,
        pages=_pages(path) if source.format == "TIFF" and source.is_animated else 1,  # type: ignore[attr-defined]
    )
    return _Header(embedded, turn, container.colour)


def _pages(path: str) -> int:
    """Of a TIFF. Its thumbnails, masks and smaller copies are no pages."""
    pages = 0
    with suppress(Exception), TiffImagePlugin.TiffImageFile(path) as tiff:  # A damaged later page costs only itself.
        for frame in range(_MOST_PAGES):
            tiff.seek(frame)
            pages += not tiff.tag_v2.get(Base.NewSubfileType, 0) & _REDUCED_OR_MASK
    return max(pages, 1)


def _decode(path: str, scale: Scale, time: float | None = None) -> Decoded:
    with _opened(path) as source:
        if source is None:
            return _frame(path, scale, time)
        if isinstance(source, RawFile):
            preview = source.preview()
            header = _raw_header(source, preview)
            image = _raw_pixels(source, preview, scale)
        else:
            header = _header(source, path)
            image = _pixels(source, scale, header.colour)
        image = turned(image, header.turn)
        image.info.clear()
        return Decoded(image, *header.embedded.size, header.embedded)


def _frame(path: str, scale: Scale, time: float | None) -> Decoded:
    embedded = video.header(Footage(path))
    assert embedded.video
    [image] = video.pictures(path, [embedded.video.duration / 2 if time is None else time], scale(*embedded.size))
    return Decoded(image, *embedded.size, embedded)


def _raw_pixels(raw: RawFile, preview: TolerantJpeg | None, scale: Scale) -> Image.Image:
    if preview and (scale(*preview.size) <= 1 or max(preview.size) >= 0.9 * max(raw.size)):
        return _pixels(preview, scale)
    if math.prod(raw.size) > MAX_MEGAPIXELS * 1e6:
        raise _too_large(MAX_MEGAPIXELS)
    with _one_large_image:
        developed = raw.develop(half_size=scale(*raw.size) <= 0.5)
        return developed.reduce(max(1, int(1 / scale(*developed.size))))


def _pixels(source: ImageFile.ImageFile, scale: Scale, colour: ColourCodes | None = None) -> Image.Image:
    with _memory_for(source):
        fraction = min(1, scale(*source.size))
        source.draft(None, (max(1, round(source.width * fraction)), max(1, round(source.height * fraction))))
        if isinstance(source, TolerantJpeg):
            source.load_if_mostly_whole()
        else:
            source.load()
        factor = max(1, int(1 / scale(*source.size)))
        return reduced_srgb(source, factor, codes=colour, adobe_rgb=_says_adobe_rgb(source))


def _memory_for(source: ImageFile.ImageFile) -> AbstractContextManager[object]:
    """Refuses a picture that is too large, and lets only one thread at a time hold a large one whole."""
    pixels = source.width * source.height
    streams = isinstance(source, TolerantJpeg) and not source.info.get("progressive")
    limit = (
        MAX_JPEG_MEGAPIXELS if streams else MAX_PROGRESSIVE_MEGAPIXELS if source.format == "JPEG" else MAX_MEGAPIXELS
    )
    if pixels > limit * 1e6:
        raise _too_large(limit)
    return _one_large_image if pixels > _LARGE_PIXELS and not streams else nullcontext()


def _says_adobe_rgb(source: ImageFile.ImageFile) -> bool:
    """A camera set to Adobe RGB embeds no profile: it writes R03 as the interoperability index."""
    try:
        return source.format == "JPEG" and source.getexif().get_ifd(IFD.Interop)[Interop.InteropIndex] == "R03"
    except Exception:  # Absent or damaged.
        return False


def _too_large(megapixels: int) -> UnreadablePhoto:
    return UnreadablePhoto(f"too large (over {megapixels} megapixels)")
