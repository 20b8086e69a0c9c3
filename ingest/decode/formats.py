"""Tells what a file is from its first bytes, since extensions lie."""

from __future__ import annotations

import os
import re
from typing import Any, Literal

from ingest.decode.containers import demuxer_for
from kg.model.raw_formats import RAW_EXTENSIONS
from ontology.errors import TriptychError

Container = Literal["jpeg", "tiff", "raw", "heif", "jxl", "psd", "other", "video"]

HEAD_BYTES = 1024
MAX_FILE_BYTES = 1 << 30
"""Of a still. A video may be of any size."""
NOT_A_PHOTO = "not a photo"


def _extensions(words: str) -> frozenset[str]:
    return frozenset(f".{word}" for word in words.split())


CAMERA_EXTENSIONS = _extensions("jpg jpeg jpe heic heif hif")
"""What a camera writes beside a RAW file."""
_PHOTO_EXTENSIONS = RAW_EXTENSIONS | CAMERA_EXTENSIONS | _extensions("avif bmp gif jfif jxl png psb psd tif tiff webp")
_VIDEO_EXTENSIONS = _extensions("3g2 3gp asf avi flv m2ts m4v mkv mov mp4 mpeg mpg vob webm wmv")
"""Not .mts, .ts or .mod, which programs' sources have too. Such a file is a video only by its content."""
_UNSUPPORTED_EXTENSIONS = _extensions("dv jp2 ogv xcf svg")

_SIGNATURES: dict[Container, re.Pattern[bytes]] = {
    "jpeg": re.compile(rb"\xff\xd8\xff"),
    "tiff": re.compile(rb"II[*+]\0|MM\0[*+]"),
    "raw": re.compile(rb"IIR[OS]|MMOR|IIU\0|FUJIFILMCCD-RAW|\0MRM|FOVb|II.{4}HEAPCCDR|.{4}ftypcrx ", re.S),
    "heif": re.compile(rb".{4}ftyp(?:hei[cxms]|hev[cx]|m[is]f1|avi[fs])", re.S),
    "jxl": re.compile(rb"\xff\x0a|\0\0\0\x0cJXL \r\n\x87\n"),
    "psd": re.compile(rb"8BPS\0[\x01\x02]"),
    "other": re.compile(rb"\x89PNG\r\n|GIF8[79]a|RIFF.{4}WEBP|BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0", re.S),
}


class UnreadablePhoto(TriptychError):
    """A file that cannot become a photo."""

    def __init__(self, reason: str, *, lasting: bool = True) -> None:
        super().__init__(f"This file cannot be shown: {reason}.")
        self.reason = reason
        self.lasting = lasting
        """False where the same file may work next time, such as after a change of permissions."""

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.reason,), vars(self)

    @classmethod
    def from_system(cls, error: OSError) -> UnreadablePhoto:
        return cls(f"cannot be read ({error.strerror})", lasting=False)


def extension(path: str) -> str:
    return os.path.splitext(path)[1].lower()


def is_raw(path: str) -> bool:
    return extension(path) in RAW_EXTENSIONS


def has_photo_extension(path: str) -> bool:
    """That of a still or of a video."""
    return extension(path) in _PHOTO_EXTENSIONS or extension(path) in _VIDEO_EXTENSIONS


def container(head: bytes, size: int, path: str) -> Container:
    """The extension only words the refusal of a file whose content is no photo."""
    if size == 0:
        raise UnreadablePhoto("empty file")
    for kind, signature in _SIGNATURES.items():
        if signature.match(head):
            if size > MAX_FILE_BYTES:
                raise UnreadablePhoto(f"too large (over {MAX_FILE_BYTES >> 30} GB)")
            return kind
    if demuxer_for(head):
        return "video"
    suffix = extension(path)
    if suffix in _VIDEO_EXTENSIONS:
        raise UnreadablePhoto("broken (its content is not a video)")
    if suffix in _UNSUPPORTED_EXTENSIONS:
        raise UnreadablePhoto(f"unsupported format ({suffix})")
    raise UnreadablePhoto("broken (its content is not an image)" if suffix in _PHOTO_EXTENSIONS else NOT_A_PHOTO)
