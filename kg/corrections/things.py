"""Corrections that add or reject a thing."""

from __future__ import annotations

from contextlib import suppress
from typing import ClassVar, Self

from kg.corrections.references import SAME_BOX_IOU, box_now, find
from kg.corrections.request import CorrectionRequest
from kg.errors import NotFound
from kg.model.analysis import Box
from kg.model.boxes import intersection, iou
from kg.model.correction import Correction, ThingReference
from kg.model.framing import Framing
from kg.reasoning.corrected_scene import CorrectedScene, SceneThing, Unapplied
from kg.user_input import box_from
from ontology.english import with_article
from ontology.forward_chaining import Reason


class RejectThing(Correction, frozen=True, tag="reject-thing"):
    """A thing is not in the photo, and nor are its relations."""

    FIELDS: ClassVar = ("thing",)

    thing: ThingReference

    @classmethod
    def from_request(cls, request: CorrectionRequest) -> Self:
        thing = request.thing("thing")
        return cls(*request.header(f"Rejected the thing “{request.name(thing)}”."), request.reference(thing))

    def apply(self, scene: CorrectedScene, reason: Reason) -> None:
        kind = self.thing.kind
        for thing in find(scene, self.thing):
            if thing.first_kind != kind and scene.finer_classes(thing, kind):  # New weights see it as a finer class.
                scene.deny_class(thing, kind)
            else:
                thing.rejected = True
        scene.drop_hints_of(kind)


class AddThing(Correction, frozen=True, tag="add-thing"):
    """The photo shows one more thing. If new weights find it too, it is not counted twice."""

    FIELDS: ClassVar = ("kind", "box")

    kind: str
    box: Box | None = None
    framing: Framing = Framing()
    """Of the picture that the box was drawn on."""
    count: int = 1
    """With no box: how many of its kind the photo then has."""
    beside: tuple[ThingReference, ...] = ()
    """The others of its kind that its box overlaps."""
    unboxed: ThingReference | None = None
    """The thing that gets the box, where the photo had one of this kind with none."""

    @classmethod
    def from_request(cls, request: CorrectionRequest) -> Self:
        scene, kind, sides = request.scene, request.kind(), request.fields.get("box")
        box = None if sides is None else box_from(sides)
        if request.among_many and not box and any(scene.is_a(thing, kind.name) for thing in scene.things):
            raise NotFound(f"The photo shows {with_article(kind)} already.")
        alike = [thing for thing in scene.things if thing.kind == kind.name]
        beside = tuple(request.reference(thing) for thing in alike if intersection(thing.box, box))
        sentence, unboxed = f"Added the thing “{kind.label}”.", None
        wider = [thing for thing in scene.things if not thing.box and scene.knowledge.implies(kind.name, thing.kind)]
        if box and wider:
            thing = max(wider, key=lambda thing: scene.knowledge.depth(thing.kind))
            finer = "" if thing.kind == kind.name else f", as “{kind.label}”"
            sentence, unboxed = f"Drew the box of “{request.name(thing)}”{finer}.", request.reference(thing)
        return cls(*request.header(sentence), kind.name, box, scene.record.framing, len(alike) + 1, beside, unboxed)

    def apply(self, scene: CorrectedScene, reason: Reason) -> None:
        box = box_now(scene, self.box, self.framing) if self.box else None
        if thing := self._found_by_models(scene, box) or self._waiting_for_box(scene):
            thing.box = thing.box or box
            thing.classes[self.kind] = reason
        else:
            thing = scene.include(scene.new_thing(f"u{self.id}", self.kind, box, reason))
            thing.created_by = self.id
        thing.added_by.append(self.id)

    def _found_by_models(self, scene: CorrectedScene, box: Box | None) -> SceneThing | None:
        alike = [thing for thing in scene.things if thing.kind == self.kind]
        if box:
            others = [thing for reference in self.beside for thing in _still_there(scene, reference)]
            alike = [thing for thing in alike if thing not in others and iou(box, thing.box) >= SAME_BOX_IOU]
        elif len(alike) < self.count:
            return None
        return min((t for t in alike if not t.added_by), key=lambda t: (-iou(box, t.box), t.score), default=None)

    def _waiting_for_box(self, scene: CorrectedScene) -> SceneThing | None:
        things = _still_there(scene, self.unboxed) if self.unboxed else []
        return next((thing for thing in things if not thing.box and not thing.rejected), None)


def _still_there(scene: CorrectedScene, reference: ThingReference) -> list[SceneThing]:
    with suppress(Unapplied):
        return find(scene, reference)
    return []
