"""What was observed of one photo, as plain records. Its graph is built from these."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Box = tuple[float, float, float, float]
"""x, y, width and height, as fractions of the upright photo."""

Hemisphere = Literal["north", "south"]

EMBEDDING_SIZE = 768


@dataclass(frozen=True)
class Thing:
    kind: str
    """A class, by its local name in `tr:`, such as "Person"."""
    score: float
    box: Box | None = None
    finer: tuple[tuple[str, float], ...] = ()
    """More classes of this same individual, such as ("Child", 0.8), likeliest first."""


@dataclass(frozen=True)
class Relation:
    subject: int
    """A position in `Analysis.things`."""
    predicate: str
    """A property, by its local name in `tr:`, such as "sitsOn"."""
    object: int
    score: float


@dataclass(frozen=True)
class Hint:
    """Evidence too weak for the graph. It orders look-alikes and never makes a match."""

    score: float
    subject: str
    predicate: str | None = None
    """None where the hint is only that a `subject` is in the photo."""
    object: str | None = None


@dataclass(frozen=True)
class Analysis:
    """What the models saw."""

    things: tuple[Thing, ...]
    relations: tuple[Relation, ...]
    """As predicted. Those that contradict the library's ontology are left out of the graph."""
    hints: tuple[Hint, ...]
    caption: str
    embedding: bytes
    """The SigLIP 2 unit vector, as little-endian float16."""
    models: Mapping[str, str]
    """Stage ("detector", "embedder", "tagger", "predicates", "captioner") to model and version."""


@dataclass(frozen=True)
class Place:
    id: str
    """Stable and unique across the world. Any text: it is escaped where it becomes an IRI."""
    kind: Literal["spot", "town", "region", "country", "continent"]
    name: str
    other_names: tuple[str, ...] = ()
    hemisphere: Hemisphere | None = None
    """None where it is unknown, or the place lies on both sides of the equator."""


@dataclass(frozen=True)
class Metadata:
    """What the file and its sidecars said."""

    width: int
    height: int
    """Of the upright photo, in pixels."""
    taken: str | None = None
    """Local clock time, as precise as known: "2021", "2021-07", "2021-07-04" or "2021-07-04T10:15:00"."""
    latitude: float | None = None
    longitude: float | None = None
    places: tuple[Place, ...] = ()
    """Smallest first. Each is part of the next."""
    camera: str | None = None
    title: str | None = None
    description: str | None = None
    rating: int | None = None
    keywords: tuple[str, ...] = ()
    people: tuple[str, ...] = ()
    sources: Mapping[str, str] = field(default_factory=dict)
    """Field name ("position" for both coordinates) to where it was read, such as "EXIF DateTimeOriginal"."""


@dataclass(frozen=True)
class File:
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
class Scene:
    id: str
    """Sixteen hex digits, minted from the first content hash. It never changes."""
    files: tuple[File, ...]
    metadata: Metadata
    analysis: Analysis
