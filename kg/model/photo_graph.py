"""One photo's finished graph: what was observed, after corrections, the ontology and the rules."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from kg.model.analysis import Box
from kg.model.fields import Field
from kg.model.photo import PhotoRecord

PHOTO_PREFIX = "urn:triptych:photo:"


def photo_iri(photo_id: str) -> str:
    """Also the name of the photo's graph."""
    return PHOTO_PREFIX + photo_id


@dataclass(frozen=True)
class GraphThing:
    id: str
    """Unique within the photo, such as "t0". The same id as in the photo's details."""
    iri: str
    kind: str
    box: Box | None
    classes: Mapping[str, float]
    """Every class of the vocabulary that it belongs to, stated or inferred, by name, with its score."""


@dataclass(frozen=True)
class GraphPlace:
    iri: str
    label: str
    other_names: tuple[str, ...]
    kind: str
    """"spot" (which a user's own place is), "town", "region", "country" or "continent"."""


@dataclass(frozen=True)
class PhotoGraph:
    scene: PhotoRecord
    """With the corrected date, place and caption, and without hints that the user rejected.

    Read things and relations from the fields below: those of `scene.analysis` are as the models gave them.
    """
    things: tuple[GraphThing, ...]
    relations: Mapping[tuple[str, str, str], float]
    """(Subject's id, relation's name, object's id), stated or inferred, with its score."""
    places: tuple[GraphPlace, ...]
    """Every value of tr:takenIn, smallest first."""
    values: Mapping[str, tuple[str, ...]]
    """The text of each literal that the photo itself has, by the property's IRI, such as tr:season's."""

    def value_of(self, field: Field) -> str | int | list[str] | None:
        """A field's value as the details give it: a list where it can have many."""
        texts = self.values.get(field.predicate.value, ())
        if field.many:
            return list(texts)
        # The photo's own value, which has its type, goes before what a rule adds.
        return next(iter((*field.values_in(self.scene.metadata), *texts)), None)
