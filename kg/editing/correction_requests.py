"""Turns what a user asks for, about the photo as they see it now, into a correction that will last."""

from __future__ import annotations

import re
import uuid
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, get_args

from kg.errors import InvalidInput, NotFound
from kg.model.analysis import Box
from kg.model.correction import Action, Correction, ThingReference
from kg.protocols import Gazetteer
from kg.reasoning.corrected_scene import SceneThing
from kg.reasoning.reasoner import Derivation
from kg.user_input import date_from, number_from, term_from, text_from
from kg.views.fact_wording import Wording, with_article
from ontology.namespaces import GEO, TR
from ontology.ntriples import LABEL, TYPE, named, text_of
from ontology.vocabulary import Term

_FIELDS: dict[Action, tuple[str, ...]] = {
    "reject-thing": ("thing",),
    "add-thing": ("kind", "box"),
    "reject-class": ("thing", "kind"),
    "add-class": ("thing", "kind"),
    "reject-relation": ("subject", "predicate", "object"),
    "add-relation": ("subject", "predicate", "object"),
    "set-date": ("taken",),
    "set-place": ("place", "latitude", "longitude"),
    "set-caption": ("caption",),
}


def correction_for(request: Mapping[str, Any], derivation: Derivation, gazetteer: Gazetteer | None) -> Correction:
    action: Any = request.get("action")
    if action not in get_args(Action):
        raise InvalidInput(f"A correction's action is one of {', '.join(get_args(Action))}.")
    if unknown := [key for key in request if key not in ("action", *_FIELDS[action])]:
        raise InvalidInput(f"{action} has no field {unknown[0][:40]!r}. Its fields are: {', '.join(_FIELDS[action])}.")
    fields = getattr(_Request(request, derivation, gazetteer), action.replace("-", "_"))()
    made = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return Correction(uuid.uuid4().hex[:12], derivation.observation.scene.id, action, made, **fields)


class _Request:
    """A method for each action, which gives the correction's fields."""

    def __init__(self, request: Mapping[str, Any], derivation: Derivation, gazetteer: Gazetteer | None) -> None:
        self._request, self._derivation, self._gazetteer = request, derivation, gazetteer
        self._knowledge = derivation.observation.knowledge
        self._wording = Wording(derivation)
        self._anchor = derivation.observation.anchor

    def reject_thing(self) -> dict[str, Any]:
        thing = self._thing("thing")
        return {"sentence": f"Rejected the thing “{self._wording.name(thing.term)}”.", "subject": self._anchor(thing)}

    def add_thing(self) -> dict[str, Any]:
        kind = self._class()
        present = sum(thing.kind == kind.name for thing in self._derivation.observation.things)
        anchor = ThingReference(kind.name, self._box())
        return {"sentence": f"Added the thing “{kind.label}”.", "subject": anchor, "count": present + 1}

    def reject_class(self) -> dict[str, Any]:
        thing, kind = self._thing("thing"), self._class()
        if (thing.term, TYPE, named(kind.name)) not in self._derivation.facts.reasons:
            raise NotFound(f"The {self._wording.name(thing.term)} is not said to be {with_article(kind.label)}.")
        sentence = f"The {self._wording.name(thing.term)} is not {with_article(kind.label)}."
        return {"sentence": sentence, "subject": self._anchor(thing), "term": kind.name}

    def add_class(self) -> dict[str, Any]:
        thing, kind = self._thing("thing"), self._class()
        sentence = f"The {self._wording.name(thing.term)} is {with_article(kind.label)}."
        return {"sentence": sentence, "subject": self._anchor(thing), "term": kind.name}

    def reject_relation(self) -> dict[str, Any]:
        return self._relation("Rejected", must_hold=True)

    def add_relation(self) -> dict[str, Any]:
        return self._relation("Added", must_hold=False)

    def set_date(self) -> dict[str, Any]:
        if self._request.get("taken", "") is None:
            return {"sentence": "The date is unknown."}
        taken = date_from(self._request.get("taken"))
        return {"sentence": f"Set the date to {taken.replace('T', ' ')}.", "text": taken}

    def set_caption(self) -> dict[str, Any]:
        caption = text_from(self._request.get("caption"), "a caption")
        return {"sentence": f"Set the caption to “{caption}”.", "text": caption}

    def set_place(self) -> dict[str, Any]:
        request = self._request
        if request.get("latitude") is not None or request.get("longitude") is not None:
            return self._at(request.get("latitude"), request.get("longitude"), None)
        if request.get("place", "") is None:
            return {"sentence": "The place is unknown."}
        name = text_from(request.get("place"), "a place's name, or a latitude and longitude", 200)
        if found := re.fullmatch(r"([-+]?[\d.]+)[,; ] ?([-+]?[\d.]+)", name):
            return self._at(found[1], found[2], None)
        for place, _, _ in self._knowledge.ontology.schema.stating(TR.radius):
            labels, *position = (self._knowledge.described(place, str(p)) for p in (LABEL, GEO.lat, GEO.long))
            if all(position) and name.casefold() in (text_of(label).casefold() for label in labels):
                return self._at(text_of(position[0][0]), text_of(position[1][0]), name)
        if not (places := self._gazetteer.named(name) if self._gazetteer else ()):
            raise InvalidInput(f"No place called “{name}” is known. Try a nearby town, or a latitude and longitude.")
        return {"sentence": f"Set the place to {', '.join(place.name for place in places)}.", "places": places}

    def _at(self, north: object, east: object, name: str | None) -> dict[str, Any]:
        latitude, longitude = number_from(north, "latitude", -90, 90), number_from(east, "longitude", -180, 180)
        return {
            "sentence": f"Set the place to {name or f'{latitude:.5f}, {longitude:.5f}'}.",
            "latitude": latitude,
            "longitude": longitude,
            "places": self._gazetteer.at(latitude, longitude) if self._gazetteer else (),
        }

    def _relation(self, verb: str, *, must_hold: bool) -> dict[str, Any]:
        subject, target = self._thing("subject"), self._thing("object")
        predicate = term_from(self._request.get("predicate"), self._knowledge.vocabulary.relations, "relation")
        triple = (subject.term, named(predicate.name), target.term)
        if must_hold and triple not in self._derivation.facts.reasons:
            raise NotFound(f"This photo does not have the relation “{self._wording.sentence(triple)}”.")
        if not must_hold and subject is target:
            raise InvalidInput("A relation joins two different things.")
        sentence = f"{verb} the relation “{self._wording.sentence(triple)}”."
        return {
            "sentence": sentence,
            "subject": self._anchor(subject),
            "term": predicate.name,
            "object": self._anchor(target),
        }

    def _thing(self, key: str) -> SceneThing:
        thing_id = text_from(self._request.get(key), f"the id of the {key}", 200)
        for thing in self._derivation.observation.things:
            if thing.id == thing_id:
                return thing
        if any(thing.id == thing_id for thing in self._derivation.graph.things):
            raise InvalidInput("One of your rules or ontology files put this thing here. Change that file instead.")
        raise NotFound(f"This photo has no thing with the id “{thing_id}”.")

    def _class(self) -> Term:
        return term_from(self._request.get("kind"), self._knowledge.vocabulary.classes, "class")

    def _box(self) -> Box | None:
        if (sides := self._request.get("box")) is None:
            return None
        if isinstance(sides, list | tuple) and len(sides) == 4:
            x, y, width, height = (number_from(side, "side of a box", 0, 1) for side in sides)
            if width and height and max(x + width, y + height) <= 1.001:
                return x, y, width, height
        raise InvalidInput("A box is x, y, width and height, as fractions of the photo, and lies within it.")
