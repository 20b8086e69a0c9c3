"""What was observed of one photo: its files, and one result for each stage of the ingest."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from kg.model.analysis import Analysis
from kg.model.attributes import Attributes
from kg.model.framing import Framing
from kg.model.metadata import Metadata
from kg.model.picture import Picture
from kg.model.picture_text import PictureText
from kg.model.video import Kind, Video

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
    later_frames: tuple[Any, ...] = ()
    """Of a video whose first frame's result is `value`: those of the others."""


@dataclass(frozen=True)
class PhotoRecord:
    """A photo or a video as it was observed, before any correction or rule."""

    id: str
    """Sixteen hex digits, minted from the first content hash. It never changes."""
    files: tuple[File, ...]
    results: Mapping[str, StageResult]
    """By the stage's name. Every photo has a metadata result and a scene graph result."""
    frame: int | None = None
    """Its number, where this is one of a video's `frames`."""

    @property
    def video(self) -> Video | None:
        return self.results[PICTURE].value.video if PICTURE in self.results else None

    @property
    def kind(self) -> Kind:
        return "video" if self.video else "photo"

    @property
    def time(self) -> float | None:
        """Of a frame: the seconds from its video's start."""
        return self.video.times[self.frame] if self.video and self.frame is not None else None

    @property
    def frames(self) -> tuple[PhotoRecord, ...]:
        """A video's frames, each of which reads as a photo does. A photo is its own only frame."""
        if self.frame is not None or not (video := self.video):
            return (self,)
        return tuple(map(self._frame, range(len(video.times))))

    def stands_for(self, moment: float | None) -> bool:
        """Whether this frame is the nearest to a moment of its video. Every frame stands for None."""
        return moment is None or not (video := self.video) or video.nearest(moment) == self.frame

    def _frame(self, number: int) -> PhotoRecord:
        results = {
            stage: StageResult(r.version, (r.value, *r.later_frames)[number], r.input) if r.later_frames else r
            for stage, r in self.results.items()
        }
        return PhotoRecord(self.id, self.files, results, number)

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

    @property
    def clip_paths(self) -> list[str]:
        """Where a Live Photo's clip may be: where it was found, or beside a copy of the still."""
        if not ((clip := self.metadata.clip) and clip.path):
            return []
        folders = (Path(file.path).parent for file in in_order_shown(self.files) if file.sidecars)
        return [clip.path, *(str(folder / Path(clip.path).name) for folder in folders)]

    def with_value(self, stage: str, value: Any) -> PhotoRecord:
        """A copy in which a stage's result has another value, under the same version."""
        return replace(self, results={**self.results, stage: replace(self.results[stage], value=value)})


def in_order_shown(files: Iterable[File]) -> list[File]:
    """Files that are present come first, and of those the one that was seen last."""
    return sorted(files, key=lambda file: (file.missing, -file.seen_ns))
