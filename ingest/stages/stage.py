"""The interface of a stage: one step of the ingest, of which each photo keeps one result."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ingest.decode import ANALYSIS_SHORT_SIDE, Decoded, decode, decode_frames, read_embedded
from ingest.decode.embedded import Embedded
from ingest.models.options import ModelOptions
from kg.model.photo import METADATA, File, PhotoRecord

_FRAMES_AT_ONCE = 8


@dataclass
class StageInput:
    """One photo, or one frame of a video, as the stages of one job see it."""

    file: File
    """The file to read."""
    files: tuple[File, ...]
    """All of the photo's files, missing ones too."""
    sidecars: tuple[str, ...]
    stored: PhotoRecord | None
    """The photo before this job, or None if it is new."""
    results: dict[str, Any]
    """By stage: fresh where the stage has run in this job, and otherwise as stored."""
    decoded: dict[int, Decoded] = field(default_factory=dict)
    """By picture size. Each size is decoded once, whichever stages use it."""
    shared: dict[str, Any] = field(default_factory=dict)
    """What a stage leaves for later stages of this job, such as a network's features. It is never stored."""
    warnings: list[str] = field(default_factory=list)
    thumbnail: bytes | None = None
    _embedded: Embedded | None = None
    time: float | None = None
    """Of a frame, in seconds."""

    def picture(self, size: int = ANALYSIS_SHORT_SIDE) -> Decoded:
        """The upright picture, with a short side of at least `size` pixels if the original has that many."""
        metadata = self.results.get(METADATA)
        return self.as_in_file(size).turned(metadata.turn if metadata else 1)

    def as_in_file(self, size: int = ANALYSIS_SHORT_SIDE) -> Decoded:
        """The picture without the turn that a sidecar asks for."""
        if size not in self.decoded:
            if self.time is None:
                self.decoded[size] = decode(self.file.path, size)
            else:
                [self.decoded[size]] = decode_frames(self.file.path, self.embedded(), [self.time], size)
        return self.decoded[size]

    def embedded(self) -> Embedded:
        """The tags in the file. It decodes no pixels."""
        if self._embedded is None:
            decoded = next(iter(self.decoded.values()), None)
            self._embedded = decoded.embedded if decoded else read_embedded(self.file.path)
        return self._embedded

    def frames(self, times: Sequence[float], earlier: Sequence[Mapping[str, Any]] = ()) -> Iterator[list[StageInput]]:
        """A video's frames, a few at a time to keep memory flat. `earlier` has the results that each one keeps."""
        path, embedded = self.file.path, self.embedded()
        for start in range(0, len(times), _FRAMES_AT_ONCE):
            pictures = decode_frames(path, embedded, times[start : start + _FRAMES_AT_ONCE])
            yield [
                replace(
                    self,
                    results={**self.results, **(earlier[number] if earlier else {})},
                    decoded={ANALYSIS_SHORT_SIDE: picture},
                    shared={},
                    time=times[number],
                )
                for number, picture in enumerate(pictures, start)
            ]


class Concurrency(NamedTuple):
    """How a stage is best run on this machine."""

    threads: int
    batch_size: int
    processes: int = 0
    """How many worker processes to use in place of the threads, once a run proves long."""


class Stage(ABC):
    """A step of the ingest. Instances are sent to a cluster's nodes, so they hold settings and no loaded model."""

    name: str
    needs: tuple[str, ...] = ()
    """The stages whose results it reads. When one of them runs again, so does this."""
    picture_size: int | None = None
    """The short side, in pixels, of the picture that it looks at. None if it looks at none."""
    per_frame = True
    """Whether it runs on each chosen frame of a video, as on a photo, or once on the whole file."""
    uses_models = False
    required = False
    """Whether a photo is left out of the library if this stage fails on it."""

    @property
    @abstractmethod
    def version(self) -> str:
        """Changes with whatever changes its results: weights, thresholds and code. It must not load a model."""

    def accepted_versions(self) -> set[str]:
        """A result of any other version is stale."""
        return {self.version}

    def load(self, models: ModelOptions) -> Concurrency | None:
        """Called before the first batch, in one thread. Heavy imports belong here and in `run`."""
        return None

    @abstractmethod
    def run(self, photos: Sequence[StageInput], models: ModelOptions) -> Sequence[Any]:
        """One value for each photo. It is called from several threads at once."""
