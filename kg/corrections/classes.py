"""Corrections to what a thing is."""

from __future__ import annotations

from typing import ClassVar, Self

from kg.corrections.references import find, find_or_restore
from kg.corrections.request import CorrectionRequest
from kg.errors import InvalidInput, NotFound
from kg.model.correction import Correction, ThingReference
from kg.reasoning.corrected_scene import CorrectedScene, SceneThing
from ontology.english import with_article
from ontology.forward_chaining import Reason
from ontology.ntriples import TYPE, named


class _ClassCorrection(Correction, frozen=True):
    FIELDS: ClassVar = ("thing", "kind")

    thing: ThingReference
    kind: str


class RejectClass(_ClassCorrection, frozen=True, tag="reject-class"):
    """A thing is not of a class. It stays in the photo, unless that class is its own kind."""

    @classmethod
    def from_request(cls, request: CorrectionRequest) -> Self:
        thing, kind = request.thing("thing"), request.kind()
        name = request.name(thing)
        if not request.holds((thing.term, TYPE, named(kind.name))):
            raise NotFound(f"The {name} is not said to be {with_article(kind)}.")
        if kind.name == "Thing":
            raise InvalidInput("Everything is a thing. To take this one out of the photo, reject the thing itself.")
        finer = [own for own in request.scene.finer_classes(thing, kind.name) if own != kind.name]
        sentence = f"The {name} is not {with_article(kind)}{_listed(request.scene, ', so not ', finer)}."
        if kind.name == thing.kind:
            sentence = f"Rejected the thing “{name}”."
        return cls(*request.header(sentence), request.reference(thing), kind.name)

    def apply(self, scene: CorrectedScene, reason: Reason) -> None:
        for thing in find(scene, self.thing):
            if thing.kind == self.kind:
                thing.rejected = True
            else:
                scene.deny_class(thing, self.kind)
        scene.drop_hints_of(self.kind)


class AddClass(_ClassCorrection, frozen=True, tag="add-class"):
    """A thing is of a class, and so no longer of any that the ontology holds disjoint with it."""

    @classmethod
    def from_request(cls, request: CorrectionRequest) -> Self:
        thing, kind = request.thing("thing"), request.kind()
        displaced = _listed(request.scene, ", not ", _disjoint(request.scene, thing, kind.name))
        sentence = f"The {request.name(thing)} is {with_article(kind)}{displaced}."
        return cls(*request.header(sentence), request.reference(thing), kind.name)

    def apply(self, scene: CorrectedScene, reason: Reason) -> None:
        thing = scene.include(find_or_restore(scene, self.thing, f"s{self.id}", reason))
        for own in _disjoint(scene, thing, self.kind):
            del thing.classes[own]
        thing.classes[self.kind] = reason
        if thing.kind not in thing.classes:
            thing.kind = self.kind
            scene.drop_hints_of(thing.first_kind)
        scene.denied -= {(thing.term, TYPE, wider) for wider in scene.knowledge.ancestors(self.kind)}


def _disjoint(scene: CorrectedScene, thing: SceneThing, kind: str) -> list[str]:
    return [own for own in thing.classes if scene.knowledge.are_disjoint(own, kind)]


def _listed(scene: CorrectedScene, opening: str, kinds: list[str]) -> str:
    classes = scene.knowledge.vocabulary.classes
    phrases = [with_article(classes[kind]) for kind in kinds if kind in classes]
    return opening + " or ".join(phrases) if phrases else ""
