"""A request for a correction, read against the photo as the user sees it now."""

from __future__ import annotations

import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple

from pyoxigraph import NamedNode, Quad, Store

from kg.corrections.references import reference_to
from kg.errors import InvalidInput, NotFound
from kg.model.correction import ThingReference
from kg.model.photo_graph import photo_iri
from kg.protocols import Gazetteer
from kg.reasoning.corrected_scene import CorrectedScene, SceneThing
from kg.reasoning.reasoner import Derivation
from kg.user_input import term_from, text_from
from ontology.ntriples import Triple
from ontology.vocabulary import Term


def new_id() -> str:
    return uuid.uuid4().hex[:12]


def time_now() -> str:
    """As `Correction.made` has it."""
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class UnreasonedPhoto(NamedTuple):
    """A photo's scene, and a way to get its inferred facts, which take far longer and which few corrections need."""

    scene: CorrectedScene
    derive: Callable[[], Derivation]
    graph: Store | None = None
    """The published graph, if it is up to date with the photo. Asking it is quicker still."""


@dataclass(frozen=True)
class CorrectionRequest:
    """The fields that the user gave, and the photo that they are about."""

    fields: Mapping[str, Any]
    photo: Derivation | UnreasonedPhoto
    gazetteer: Gazetteer | None = None
    id: str = field(default_factory=new_id)
    among_many: bool = False
    """The same is asked of other photos, so the user may not have looked at this one."""

    @property
    def scene(self) -> CorrectedScene:
        return self.photo.scene

    @property
    def derivation(self) -> Derivation:
        return self.photo if isinstance(self.photo, Derivation) else self.photo.derive()

    def header(self, sentence: str) -> tuple[str, str, str, str]:
        """The values that every correction starts with."""
        return self.id, self.scene.record.id, time_now(), sentence

    def says_unknown(self, key: str) -> bool:
        """Whether a field is given as null, which is not the same as left out."""
        return key in self.fields and self.fields[key] is None

    def thing(self, key: str) -> SceneThing:
        thing_id = text_from(self.fields.get(key), f"the id of the {key}", 200)
        for thing in self.scene.things:
            if thing.id == thing_id:
                return thing
        if any(thing.id == thing_id for thing in self.derivation.graph.things):
            raise InvalidInput("One of your rules or ontology files put this thing here. Change that file instead.")
        raise NotFound(f"This photo has no thing with the id “{thing_id}”.")

    def kind(self) -> Term:
        return term_from(self.fields.get("kind"), self.scene.knowledge.vocabulary.classes, "class")

    def predicate(self) -> Term:
        return term_from(self.fields.get("predicate"), self.scene.knowledge.vocabulary.relations, "relation")

    def reference(self, thing: SceneThing) -> ThingReference:
        return reference_to(self.scene, thing)

    def name(self, thing: SceneThing) -> str:
        return self.scene.names()[thing.id]

    def holds(self, triple: Triple) -> bool:
        """For a triple of IRIs."""
        if isinstance(self.photo, UnreasonedPhoto) and self.photo.graph is not None:
            s, p, o = (NamedNode(term[1:-1]) for term in triple)
            return Quad(s, p, o, NamedNode(photo_iri(self.scene.record.id))) in self.photo.graph
        return triple in self.derivation.facts.reasons
