"""What the models saw in a photo: the result of the scene graph stage."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

Box = tuple[float, float, float, float]
"""x, y, width and height, as fractions of the upright photo."""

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
class WeakDetection:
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
    hints: tuple[WeakDetection, ...]
    caption: str
    embedding: bytes
    """The SigLIP 2 unit vector, as little-endian float16."""
    models: Mapping[str, str]
    """Stage ("detector", "embedder", "tagger", "predicates", "captioner") to model and version."""

    @property
    def embedder(self) -> str:
        """The model that made `embedding`. It can be compared only with vectors of the same model."""
        return self.models.get("embedder", "")
