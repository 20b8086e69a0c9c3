"""One photo's finished graph: what was observed, after corrections, the ontology and the rules."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from kg.model.analysis import Box, WeakDetection
from kg.model.attributes import Garment, Scores
from kg.model.fields import Field
from kg.model.metadata import Metadata
from kg.model.photo import File
from kg.model.video import Video

PHOTO_PREFIX = "urn:triptych:photo:"


def photo_iri(photo_id: str, frame: int | None = None) -> str:
    """A photo's is also the name of its graph, which holds a video's frames too."""
    return PHOTO_PREFIX + photo_id + ("" if frame is None else f":f{frame}")


@dataclass(frozen=True)
class GraphThing:
    """One individual in a photo, with all that was inferred of it."""

    id: str
    """Unique within the photo, such as "t0". The same id as in the photo's details."""
    iri: str
    kind: str
    box: Box | None
    classes: Mapping[str, float]
    """Every class of the vocabulary that it belongs to, stated or inferred, by name, with its score."""
    score: float = 1.0
    """How sure the model was of its kind."""
    stated: tuple[str, ...] = ()
    """The classes that a model or the user gave it. None where a rule put it there."""
    attributes: Scores = field(default_factory=dict)
    """Its colours and doings, stated or inferred, by name."""
    attribute_hints: Scores = field(default_factory=dict)
    """Those that are too doubtful to be facts. Like all hints, they only help to rank."""
    class_hints: Scores = field(default_factory=dict)
    """Of a garment: the other classes that it may be."""
    garment_hints: tuple[Garment, ...] = ()
    """Of a person: what they may be wearing, beside the garments that are things of their own."""
    region: bytes = b""
    """The direction of its box's SigLIP 2 vector, as int8. Only a photo's main boxed things have one."""
    name: str | None = None
    """That of the named individual that it is."""
    face: Box | None = None
    """The region of the file that named it."""
    refused_names: frozenset[str] = frozenset()
    """The `person_key` of each individual that the user has said it is not."""


@dataclass(frozen=True)
class GraphPlace:
    """A place that holds a photo."""

    iri: str
    label: str
    other_names: tuple[str, ...]
    kind: str
    """"spot" (which a user's own place is), "district", "town", "region", "country" or "continent"."""


@dataclass(frozen=True)
class PhotoGraph:
    """All that searches and exports see of a photo, or of a frame. Every part of it is as the user has corrected it."""

    id: str
    files: tuple[File, ...]
    """The one to show comes first."""
    metadata: Metadata
    caption: str
    embedding: bytes
    embedder: str
    hints: tuple[WeakDetection, ...]
    things: tuple[GraphThing, ...]
    relations: Mapping[tuple[str, str, str], float]
    """(Subject's id, relation's name, object's id), stated or inferred, with its score."""
    places: tuple[GraphPlace, ...]
    """Every value of tr:takenIn, smallest first."""
    values: Mapping[str, tuple[str, ...]]
    """The text of each literal that the photo itself has, by the property's IRI, such as tr:season's."""
    attributes: Scores = field(default_factory=dict)
    """The kinds that the photo is of, by name."""
    attribute_hints: Scores = field(default_factory=dict)
    video: Video | None = None
    frame: int | None = None
    """Of a video: the number of the frame that this is the graph of."""
    has_loose_facts: bool = False
    """A rule gave a class or a relation to something that it does not depict, or has it depict something shared."""

    def value_of(self, field: Field) -> str | int | list[str] | None:
        """A field's value as the details give it: a list where it can have many."""
        texts = self.values.get(field.predicate.value, ())
        if field.many:
            return list(texts)
        # The photo's own value, which has its type, goes before what a rule adds.
        return next(iter((*field.values_in(self.metadata), *texts)), None)
