"""Corrections to a thing's colours and doings, and to the kinds of a photo."""

from __future__ import annotations

from typing import ClassVar, Self

from kg.corrections.references import find, find_or_restore
from kg.corrections.request import CorrectionRequest
from kg.errors import InvalidInput, NotFound
from kg.model.correction import Correction, ThingReference
from kg.reasoning.corrected_scene import CorrectedScene, SceneThing, Unapplied
from kg.user_input import term_from
from ontology.forward_chaining import Reason
from ontology.ntriples import Triple, named
from ontology.vocabulary import AttributeTerm


class _AttributeCorrection(Correction, frozen=True):
    FIELDS: ClassVar = ("thing", "attribute")

    attribute: str
    thing: ThingReference | None = None


class RejectAttribute(_AttributeCorrection, frozen=True, tag="reject-attribute"):
    """A thing does not have a colour or doing or, with no thing, the photo is not of a kind."""

    @classmethod
    def from_request(cls, request: CorrectionRequest) -> Self:
        thing, term = _read(request)
        if not request.holds(_triple(request.scene, thing, term.name)):
            raise NotFound(_sentence(request, thing, "is not said to be", term))
        return cls(*request.header(_sentence(request, thing, "is not", term)), term.name, _reference(request, thing))

    def apply(self, scene: CorrectedScene, reason: Reason) -> None:
        for thing in find(scene, self.thing) if self.thing else [None]:
            scene.denied.add(_triple(scene, thing, self.attribute))
            attributes = (thing or scene).attributes
            attributes.stated.pop(self.attribute, None)
            attributes.hints.pop(self.attribute, None)


class AddAttribute(_AttributeCorrection, frozen=True, tag="add-attribute"):
    """A thing has a colour or doing or, with no thing, the photo is of a kind."""

    @classmethod
    def from_request(cls, request: CorrectionRequest) -> Self:
        thing, term = _read(request)
        return cls(*request.header(_sentence(request, thing, "is", term)), term.name, _reference(request, thing))

    def apply(self, scene: CorrectedScene, reason: Reason) -> None:
        thing = find_or_restore(scene, self.thing, f"s{self.id}", reason) if self.thing else None
        scene.denied.discard(_triple(scene, thing, self.attribute))
        (scene.include(thing) if thing else scene).attributes.stated[self.attribute] = reason


def _read(request: CorrectionRequest) -> tuple[SceneThing | None, AttributeTerm]:
    term = term_from(request.fields.get("attribute"), request.scene.knowledge.vocabulary.attributes, "attribute")
    if term.group != "photoKind":
        return request.thing("thing"), term
    if request.fields.get("thing") is not None:
        raise InvalidInput(f"“{term.label}” is said of a whole photo, not of a thing in it.")
    return None, term


def _triple(scene: CorrectedScene, thing: SceneThing | None, attribute: str) -> Triple:
    if not (term := scene.knowledge.vocabulary.attributes.get(attribute)):
        raise Unapplied("The ontology no longer has its attribute.")
    return thing.term if thing else scene.term, named(term.group), named(attribute)


def _reference(request: CorrectionRequest, thing: SceneThing | None) -> ThingReference | None:
    return request.reference(thing) if thing else None


def _sentence(request: CorrectionRequest, thing: SceneThing | None, verb: str, term: AttributeTerm) -> str:
    if thing:
        return f"The {request.name(thing)} {verb} {term.label}."
    return f"The photo {verb} of the kind “{term.label}”."
