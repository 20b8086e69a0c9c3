"""Editing where the user lives: their own places, and the home hemisphere."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from pyoxigraph import Literal

from kg.config.settings import HEMISPHERES, write_settings
from kg.config.user_config import read_settings
from kg.editing.base import BaseEditor
from kg.editing.term_files import Properties, TermFiles, ascii_words, english
from kg.errors import InvalidInput
from kg.reasoning.places import own_places
from kg.user_input import number_from, position_from, text_from
from ontology.errors import SourceError
from ontology.namespaces import GEO, RDF, RDFS, TR, XSD


class PlaceEditor(BaseEditor):
    """Edits places that have a file of their own in the library's ontology folder, and the settings."""

    def places(self) -> list[dict[str, Any]]:
        """The user's own. One is `removable`, and can be edited, if it was added here rather than written by hand."""
        return [
            place._asdict() | {"removable": self._place_files.holds(place.name)}
            for place in own_places(self._as_written().ontology)
        ]

    def add_place(self, label: str, latitude: float, longitude: float, radius: float = 200) -> dict[str, Any]:
        """Names the circle of `radius` metres around a position."""
        with self._files_lock:
            label, circle = self._unused_label(label), _circle(latitude, longitude, radius)
            name = self._place_files.unused_name(self._as_written(), "-".join(["my", *ascii_words(label.lower())]))
            self._place_files.write(name, {RDF.type: [TR.Spot], RDFS.label: [english(label)], **circle})
        return {"name": name, "label": label} | self.apply()

    def edit_place(
        self,
        place_name: str,
        *,
        label: str | None = None,
        latitude: float | None = None,
        longitude: float | None = None,
        radius: float | None = None,
    ) -> dict[str, Any]:
        """Changes what is given. The place keeps its name in `tr:`."""
        given = {"label": label, "latitude": latitude, "longitude": longitude, "radius": radius}
        with self._files_lock:
            self._place_files.require(place_name)
            place = next((place for place in self.places() if place["name"] == place_name), given)
            place |= {key: value for key, value in given.items() if value is not None}
            label = self._unused_label(place["label"], place_name)
            circle = _circle(place["latitude"], place["longitude"], place["radius"])
            self._place_files.write(place_name, {RDFS.label: [english(label)], **circle})
        return {"name": place_name, "label": label} | self.apply()

    def remove_place(self, place_name: str) -> dict[str, Any]:
        with self._files_lock:
            self._place_files.require(place_name).unlink()
        return self.apply()

    def settings(self) -> dict[str, Any]:
        settings = self._as_written().config.settings
        return {
            "home_hemisphere": settings.home_hemisphere,
            "source": settings.hemisphere_source,
            "read_text": settings.read_text,
        }

    def set_home_hemisphere(self, hemisphere: str) -> dict[str, Any]:
        if hemisphere not in HEMISPHERES:
            raise InvalidInput("The home hemisphere is “north” or “south”.")
        return self._change_settings(home_hemisphere=hemisphere, time_zone=None)

    def set_read_text(self, read_text: bool) -> dict[str, Any]:
        """Whether later ingests read the words in pictures. Those already read are kept."""
        if not isinstance(read_text, bool):
            raise InvalidInput("“read_text” is true or false.")
        return self._change_settings(read_text=read_text)

    def _change_settings(self, **changes: Any) -> dict[str, Any]:
        try:
            settings = read_settings(self._layout)
        except SourceError:  # Writing the file anew mends it.
            settings = self._as_written().config.settings
        write_settings(self._layout, replace(settings, **changes))
        return self.apply() | self.settings()

    @property
    def _place_files(self) -> TermFiles:
        return TermFiles(self._layout.ontology, "place")

    def _unused_label(self, value: object, place_name: str | None = None) -> str:
        label = text_from(value, "the place's name", 60)
        if not any(map(str.isalnum, label)):
            raise InvalidInput("A place's name needs a letter or digit, so that it can be searched for.")
        if any(own.is_called(label) and own.name != place_name for own in own_places(self._as_written().ontology)):
            raise InvalidInput(f"You already have a place called “{label}”.")
        return label


def _circle(latitude: object, longitude: object, radius: object) -> Properties:
    north, east = position_from(latitude, longitude)
    metres = number_from(radius, "radius in metres", 1, 1_000_000)
    digits = {GEO.lat: f"{north:.7f}", GEO.long: f"{east:.7f}", TR.radius: f"{metres:.1f}"}
    return {predicate: [Literal(text, datatype=XSD.decimal)] for predicate, text in digits.items()}
