"""Corrections that add or reject a relation between two things."""

from __future__ import annotations

from typing import ClassVar, Self

from kg.corrections.references import find, find_or_restore
from kg.corrections.request import CorrectionRequest
from kg.errors import InvalidInput, NotFound
from kg.model.analysis import WeakDetection
from kg.model.correction import Correction, ThingReference
from kg.reasoning.corrected_scene import CorrectedScene, SceneRelation, Unapplied
from ontology.forward_chaining import Reason
from ontology.ntriples import named


class _RelationCorrection(Correction, frozen=True):
    FIELDS: ClassVar = ("subject", "predicate", "object")

    subject: ThingReference
    predicate: str
    object: ThingReference


class RejectRelation(_RelationCorrection, frozen=True, tag="reject-relation"):
    """A relation does not hold, and nor does any that implies it."""

    @classmethod
    def from_request(cls, request: CorrectionRequest) -> Self:
        subject, target, predicate = request.thing("subject"), request.thing("object"), request.predicate()
        words = f"“{request.name(subject)} {predicate.label} {request.name(target)}”"
        if not request.holds((subject.term, named(predicate.name), target.term)):
            raise NotFound(f"This photo does not have the relation {words}.")
        header = request.header(f"Rejected the relation {words}.")
        return cls(*header, request.reference(subject), predicate.name, request.reference(target))

    def apply(self, scene: CorrectedScene, reason: Reason) -> None:
        subjects, objects, predicate = find(scene, self.subject), find(scene, self.object), named(self.predicate)
        denied = {(s.term, predicate, o.term) for s in subjects for o in objects}
        scene.denied |= denied
        scene.relations = [
            r for r in scene.relations if denied.isdisjoint(scene.implied(r.subject, r.predicate, r.object))
        ]

        def says_so(hint: WeakDetection) -> bool:
            return bool(
                hint.predicate
                and hint.object
                and predicate in scene.knowledge.implied_links(hint.predicate)[0]
                and any(scene.is_a(thing, hint.subject) for thing in subjects)
                and any(scene.is_a(thing, hint.object) for thing in objects)
            )

        scene.hints = tuple(hint for hint in scene.hints if not says_so(hint))


class AddRelation(_RelationCorrection, frozen=True, tag="add-relation"):
    """A relation holds, whatever the models and the ontology's disjoint classes say."""

    VOUCHES_FOR_ONE: ClassVar = True

    @classmethod
    def from_request(cls, request: CorrectionRequest) -> Self:
        subject, target, predicate = request.thing("subject"), request.thing("object"), request.predicate()
        if subject is target:
            raise InvalidInput("A relation joins two different things.")
        sentence = f"Added the relation “{request.name(subject)} {predicate.label} {request.name(target)}”."
        return cls(*request.header(sentence), request.reference(subject), predicate.name, request.reference(target))

    def apply(self, scene: CorrectedScene, reason: Reason) -> None:
        subject = find_or_restore(scene, self.subject, f"s{self.id}", reason)
        target = find_or_restore(scene, self.object, f"o{self.id}", reason)
        if subject is target:
            raise Unapplied("The models now take its two things for one.")
        relation = SceneRelation(f"r{self.id}", scene.include(subject), self.predicate, scene.include(target), reason)
        scene.relations.append(relation)
        scene.denied -= scene.implied(subject, self.predicate, target)
