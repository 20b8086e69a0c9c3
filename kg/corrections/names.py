"""Corrections to who is in a photo, and to which box is theirs."""

from __future__ import annotations

from typing import ClassVar, Self

from kg.corrections.references import find, find_or_restore
from kg.corrections.request import CorrectionRequest
from kg.model.correction import Correction, ThingReference
from kg.reasoning.corrected_scene import CorrectedScene, Naming, SceneThing
from kg.user_input import name_from
from ontology.forward_chaining import Reason


class SetName(Correction, frozen=True, tag="set-name"):
    """A thing is this individual, and so no other thing in the photo is."""

    VOUCHES_FOR_ONE: ClassVar = True
    FIELDS: ClassVar = ("thing", "name")

    thing: ThingReference
    name: str

    @classmethod
    def from_request(cls, request: CorrectionRequest) -> Self:
        thing, name = request.thing("thing"), name_from(request.fields.get("name"))
        return cls(*request.header(f"The {request.name(thing)} is {name}."), request.reference(thing), name)

    def apply(self, scene: CorrectedScene, reason: Reason) -> None:
        naming = _naming(scene, self.name, self.made, reason)
        thing = scene.include(find_or_restore(scene, self.thing, f"s{self.id}", reason))
        _unname(scene, thing)
        for other in scene.all_things:
            if other.naming and other.naming.key == naming.key:
                other.naming = None
        thing.naming = naming
        thing.refused_names.discard(naming.key)
        _list(scene, naming)
        scene.placed.add(naming.key)


class RejectName(Correction, frozen=True, tag="reject-name"):
    """A thing is not this individual. It loses the name, and is never suggested for it."""

    FIELDS: ClassVar = ("thing", "name")

    thing: ThingReference
    name: str

    @classmethod
    def from_request(cls, request: CorrectionRequest) -> Self:
        thing, name = request.thing("thing"), name_from(request.fields.get("name"))
        return cls(*request.header(f"The {request.name(thing)} is not {name}."), request.reference(thing), name)

    def apply(self, scene: CorrectedScene, reason: Reason) -> None:
        key = _naming(scene, self.name, self.made, reason).key
        for thing in find(scene, self.thing):
            thing.refused_names.add(key)
            if thing.naming and thing.naming.key == key:
                _unname(scene, thing)


class _OfPerson(Correction, frozen=True):
    """What is said of an individual and the whole photo."""

    FIELDS: ClassVar = ("name",)
    SENTENCE: ClassVar[str]

    name: str

    @classmethod
    def from_request(cls, request: CorrectionRequest) -> Self:
        name = name_from(request.fields.get("name"))
        return cls(*request.header(cls.SENTENCE.format(name)), name)


class AddPerson(_OfPerson, frozen=True, tag="add-person"):
    """An individual is somewhere in the photo."""

    SENTENCE: ClassVar = "Added {} to the people."

    def apply(self, scene: CorrectedScene, reason: Reason) -> None:
        _list(scene, _naming(scene, self.name, self.made, reason))


class RemovePerson(_OfPerson, frozen=True, tag="remove-person"):
    """An individual is not in the photo, whatever its file says."""

    SENTENCE: ClassVar = "Removed {} from the people."

    def apply(self, scene: CorrectedScene, reason: Reason) -> None:
        key = _naming(scene, self.name, self.made, reason).key
        for thing in scene.all_things:
            if thing.naming and thing.naming.key == key:
                thing.naming = None
        scene.people.pop(key, None)
        scene.placed.discard(key)
        scene.absent.add(key)


def _naming(scene: CorrectedScene, name: str, made: str, reason: Reason) -> Naming:
    """Spelt as the photo already has it, if it does."""
    naming = Naming(scene.directory.name_now(name, made), reason)
    return naming._replace(name=scene.people.get(naming.key, naming).name)


def _list(scene: CorrectedScene, naming: Naming) -> None:
    scene.people.setdefault(naming.key, naming)
    scene.absent.discard(naming.key)


def _unname(scene: CorrectedScene, thing: SceneThing) -> None:
    """The name leaves the photo with its last box."""
    naming, thing.naming = thing.naming, None
    if naming and not any(other.naming and other.naming.key == naming.key for other in scene.things):
        scene.people.pop(naming.key, None)
        scene.placed.discard(naming.key)
