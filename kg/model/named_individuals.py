"""What the People page is told. `dataclasses.asdict` turns each record into the JSON of the API."""

from __future__ import annotations

from dataclasses import dataclass

from kg.model.analysis import Box
from kg.model.people import Individual


@dataclass(frozen=True)
class PhotoPart:
    """A photo by its id and upright size, and a box in it."""

    id: str
    width: int
    height: int
    box: Box | None
    frame: int | None = None
    """Of a video: the one that the box is in."""


@dataclass(frozen=True)
class NamedIndividual(Individual):
    """A person or a pet, with what the library holds of them."""

    count: int = 0
    """Of photos."""
    query: str = ""
    """The search for those photos."""
    portrait: PhotoPart | None = None


@dataclass(frozen=True)
class NameSuggestion:
    """An unnamed thing that may be an individual."""

    photo: str
    thing: str
    score: float
    """It orders the suggestions, and is no probability."""
    picture: PhotoPart
    path: str
    taken: str | None
