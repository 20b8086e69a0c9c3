"""Where a photo's metadata was read, what each source said, and how a source is named to the user."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal


class SourceKind(StrEnum):
    """A place where metadata is kept, the most trusted first. The values are stored, so they never change."""

    XMP_SIDECAR = "xmp-sidecar"
    EXIF = "exif"
    RAW_EXIF = "raw-exif"
    VIDEO = "video"
    XMP = "xmp"
    IPTC = "iptc"
    PNG_TEXT = "png-text"
    COMMENT = "comment"
    EXIFTOOL_JSON = "exiftool-json"
    TAKEOUT = "takeout"
    FILE_NAME = "file-name"
    FOLDER_NAME = "folder-name"


Zone = Literal["as written", "from position", "unknown"]

_KIND_LABELS = {
    SourceKind.XMP_SIDECAR: "XMP sidecar",
    SourceKind.EXIF: "EXIF",
    SourceKind.RAW_EXIF: "EXIF",
    SourceKind.VIDEO: "video tag",
    SourceKind.XMP: "XMP",
    SourceKind.IPTC: "IPTC",
    SourceKind.PNG_TEXT: "PNG text",
    SourceKind.COMMENT: "file comment",
    SourceKind.EXIFTOOL_JSON: "ExifTool JSON",
    SourceKind.TAKEOUT: "Takeout",
    SourceKind.FILE_NAME: "file name",
    SourceKind.FOLDER_NAME: "folder name",
}
_ZONE_LABELS: dict[Zone, str] = {
    "as written": "",
    "from position": ", made local by position",
    "unknown": ", the day only since the zone is unknown",
}


@dataclass(frozen=True)
class Source:
    """Where one value was read."""

    kind: SourceKind
    tag: str = ""
    """The format's own name for it, such as "DateTimeOriginal" or "dc:title"."""
    zone: Zone = "as written"
    """How a time that was given in UTC became a local one."""

    @property
    def label(self) -> str:
        """For people to read, as in "EXIF DateTimeOriginal". No code goes by it."""
        return f"{_KIND_LABELS[self.kind]} {self.tag}".rstrip() + _ZONE_LABELS[self.zone]


@dataclass(frozen=True)
class Claim:
    """What one source says about one field, before the sources are weighed against each other."""

    field: str
    value: str | int | tuple[str | float, ...] | None
    """None or empty where the source has nothing usable."""
    source: Source


@dataclass(frozen=True)
class Sidecar:
    """A sidecar as it was last read. Its claims outlive the file when the photo is moved without it."""

    kind: SourceKind
    path: str
    """Empty where a library recorded the values and not the file."""
    digest: str
    """Of its content. Empty if it could not be read."""
    beside: tuple[str, ...]
    """The photo's paths that it was found for."""
    claims: tuple[Claim, ...] = ()
    left_behind: bool = False
