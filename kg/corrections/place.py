"""The correction to where a photo was taken."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import ClassVar, Self

from kg.corrections.request import CorrectionRequest
from kg.errors import Conflict, InvalidInput
from kg.model.correction import Correction
from kg.model.metadata import Place
from kg.reasoning.corrected_scene import CorrectedScene
from kg.reasoning.places import OwnPlace, own_places
from kg.user_input import position_from, text_from
from ontology.forward_chaining import Reason
from ontology.namespaces import TR
from ontology.ntriples import named

_POSITION = re.compile(r"([-+]?[\d.]+)[,; ] ?([-+]?[\d.]+)")
_CHOICES = (None, "keep", "drop", "ask")


class SetPlace(Correction, frozen=True, tag="set-place"):
    """Where the photo was taken, by name or by position, or that nobody knows."""

    OF_DATE_OR_PLACE: ClassVar = True
    FIELDS: ClassVar = ("place", "latitude", "longitude", "position")

    places: tuple[Place, ...] = ()
    latitude: float | None = None
    longitude: float | None = None
    keeps_position: bool = False
    """Only the names change, and the photo keeps the position that it had."""

    @classmethod
    def from_request(cls, request: CorrectionRequest) -> Self:
        fields = request.fields
        if fields.get("position") not in _CHOICES:
            raise InvalidInput("“position” is keep, drop or ask.")
        if fields.get("latitude") is not None or fields.get("longitude") is not None:
            return cls._at(request, fields.get("latitude"), fields.get("longitude"))
        if request.says_unknown("place"):
            return cls(*request.header("The place is unknown."))
        name = text_from(fields.get("place"), "a place's name, or a latitude and longitude", 200)
        if found := _POSITION.fullmatch(name):
            return cls._at(request, found[1], found[2])
        own = (place for place in own_places(request.scene.knowledge.ontology) if place.is_called(name))
        return cls._in_own_place(request, place) if (place := next(own, None)) else cls._named(request, name)

    def apply(self, scene: CorrectedScene, reason: Reason) -> None:
        scene.metadata = replace(scene.metadata, places=self.places)
        scene.corrected["places"] = reason
        if not self.keeps_position:
            scene.metadata = replace(scene.metadata, latitude=self.latitude, longitude=self.longitude)
            scene.corrected["position"] = reason

    @classmethod
    def _at(cls, request: CorrectionRequest, north: object, east: object, name: str | None = None) -> Self:
        latitude, longitude = position_from(north, east)
        places = request.gazetteer.at(latitude, longitude) if request.gazetteer else ()
        sentence = f"Set the place to {name or f'{latitude:.5f}, {longitude:.5f}'}."
        return cls(*request.header(sentence), places, latitude, longitude)

    @classmethod
    def _in_own_place(cls, request: CorrectionRequest, place: OwnPlace) -> Self:
        inside = request.holds((request.scene.term, str(TR.takenIn), named(place.name)))
        if not _keeps_position(request, place.label, inside):
            return cls._at(request, place.latitude, place.longitude, place.label)
        if not inside:
            raise InvalidInput(f"A photo is in {place.label} only by its position, so that cannot be kept.")
        header = request.header(f"Set the place to {place.label}.")
        return cls(*header, request.scene.metadata.places, keeps_position=True)

    @classmethod
    def _named(cls, request: CorrectionRequest, name: str) -> Self:
        metadata, gazetteer = request.scene.metadata, request.gazetteer
        if not gazetteer or not (places := gazetteer.named(name)):
            raise InvalidInput(f"No place called “{name}” is known. Try a nearby town, or a latitude and longitude.")
        sentence = f"Set the place to {', '.join(place.name for place in places)}"
        if metadata.latitude is None or metadata.longitude is None:
            return cls(*request.header(f"{sentence}."), places)
        around = (*metadata.places, *gazetteer.at(metadata.latitude, metadata.longitude))
        keeps = _keeps_position(request, places[0].name, any(place.id == places[0].id for place in around))
        sentence += "." if keeps else ", and dropped the position."
        return cls(*request.header(sentence), places, keeps_position=keeps)


def _keeps_position(request: CorrectionRequest, name: str, inside: bool) -> bool:
    """Unless the request chooses, a position that lies `inside` the place is kept."""
    choice = request.fields.get("position")
    if request.scene.metadata.latitude is None or choice == "drop":
        return False
    if choice == "ask" and not inside:
        raise Conflict(f"This photo has a position, which is not in {name}.")
    return inside or choice == "keep"
