"""What was observed of one photo: its files, and one result for each stage of the ingest."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from kg.model.analysis import Analysis
from kg.model.attributes import Attributes
from kg.model.framing import Framing
from kg.model.metadata import Metadata
from kg.model.picture import Picture
from kg.model.picture_text import PictureText

ATTRIBUTES, METADATA, PICTURE, SCENE_GRAPH, TEXT = "attributes", "metadata", "picture", "scene_graph", "text"

RESULT_TYPES: dict[str, Any] = {
    ATTRIBUTES: Attributes,
    METADATA: Metadata,
    PICTURE: Picture,
    SCENE_GRAPH: Analysis,
    TEXT: PictureText,
}
"""The type of each stage's result. That of a stage which is not listed is kept as plain JSON values."""


@dataclass(frozen=True)
class File:
    """One of a photo's files, as an ingest last found it."""

    path: str
    """Absolute, as `os.fsdecode` gives it, so it may hold lone surrogates."""
    size: int
    modified_ns: int
    sha256: str
    sidecars: str = ""
    """A stamp that changes when a sidecar of this file comes, goes or changes."""
    seen_ns: int = 0
    """When the file was first found at this path, or found there again."""
    missing: bool = False


@dataclass(frozen=True)
class StageResult:
    """What one stage found in one photo."""

    version: str
    """The stage's version at the time."""
    value: Any
    input: str = ""
    """The SHA-256 of the file that the stage read."""


@dataclass(frozen=True)
class PhotoRecord:
    """A photo as it was observed, before any correction or rule."""

    id: str
    """Sixteen hex digits, minted from the first content hash. It never changes."""
    files: tuple[File, ...]
    results: Mapping[str, StageResult]
    """By the stage's name. Every photo has a metadata result and a scene graph result."""

    @property
    def metadata(self) -> Metadata:
        return self.results[METADATA].value

    @property
    def analysis(self) -> Analysis:
        return self.results[SCENE_GRAPH].value

    @property
    def attributes(self) -> Attributes | None:
        """None until an ingest has run that stage."""
        return self.results[ATTRIBUTES].value if ATTRIBUTES in self.results else None

    @property
    def text(self) -> PictureText | None:
        """None until an ingest has run that stage."""
        return self.results[TEXT].value if TEXT in self.results else None

    @property
    def framing(self) -> Framing:
        """Where the current picture lies in the photo's first."""
        return self.results[PICTURE].value.framing if PICTURE in self.results else Framing()

    @property
    def shown_file(self) -> File | None:
        return next(iter(in_order_shown(self.files)), None)

    def with_value(self, stage: str, value: Any) -> PhotoRecord:
        """A copy in which a stage's result has another value, under the same version."""
        return replace(self, results={**self.results, stage: replace(self.results[stage], value=value)})


def in_order_shown(files: Iterable[File]) -> list[File]:
    """Files that are present come first, and of those the one that was seen last."""
    return sorted(files, key=lambda file: (file.missing, -file.seen_ns))
