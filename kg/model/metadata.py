"""What a photo's file and sidecars said: the result of the metadata stage."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Hemisphere = Literal["north", "south"]


@dataclass(frozen=True)
class Place:
    id: str
    """Stable and unique across the world. Any text: it is escaped where it becomes an IRI."""
    kind: Literal["spot", "town", "region", "country", "continent"]
    name: str
    other_names: tuple[str, ...] = ()
    hemisphere: Hemisphere | None = None
    """None where it is unknown, or the place lies on both sides of the equator."""


@dataclass(frozen=True)
class Metadata:
    """What the file and its sidecars said."""

    width: int
    height: int
    """Of the upright photo, in pixels."""
    taken: str | None = None
    """Local clock time, as precise as known: "2021", "2021-07", "2021-07-04" or "2021-07-04T10:15:00"."""
    latitude: float | None = None
    longitude: float | None = None
    places: tuple[Place, ...] = ()
    """Smallest first. Each is part of the next."""
    camera: str | None = None
    title: str | None = None
    description: str | None = None
    rating: int | None = None
    keywords: tuple[str, ...] = ()
    people: tuple[str, ...] = ()
    sources: Mapping[str, str] = field(default_factory=dict)
    """Field name ("position" for both coordinates) to where it was read, such as "EXIF DateTimeOriginal"."""
