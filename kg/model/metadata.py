"""What a photo's file and sidecars said: the result of the metadata stage."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from kg.model.analysis import Box
from kg.model.sources import Claim, Sidecar, Source
from kg.model.video import Clip

Hemisphere = Literal["north", "south"]
KEYWORD_SEPARATOR = "|"


@dataclass(frozen=True)
class Place:
    """A named area that holds a photo."""

    id: str
    """Stable and unique across the world. Any text: it is escaped where it becomes an IRI."""
    kind: Literal["spot", "district", "town", "region", "country", "continent"]
    name: str
    other_names: tuple[str, ...] = ()
    hemisphere: Hemisphere | None = None
    """None where it is unknown, or the place lies on both sides of the equator."""


@dataclass(frozen=True)
class FaceRegion:
    """Where a file says that a face or a pet is, on the upright photo."""

    name: str
    """Empty where nobody has named it."""
    box: Box
    pet: bool = False
    other_boxes: tuple[Box, ...] = ()
    """Where it lies if its program measured the picture another way up than the standard says."""


@dataclass(frozen=True)
class Metadata:
    """What the file and its sidecars said."""

    width: int
    height: int
    """Of the upright photo, in pixels."""
    taken: str | None = None
    """Local clock time, as precise as known: "2021", "2021-07", "2021-07-04" or "2021-07-04T10:15:00".

    After a correction it may be vague, such as "1920s". Read it with `kg.model.dates`.
    """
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
    keyword_paths: tuple[str, ...] = ()
    """The keywords as the user filed them, such as "Family|Smith|Anna". `keywords` has each name on these paths."""
    headline: str | None = None
    creators: tuple[str, ...] = ()
    credit: str | None = None
    rights: str | None = None
    identifier: str | None = None
    sublocation: str | None = None
    written_place: tuple[str, ...] = ()
    """The town, region and country as the file spells them, if it names any."""
    pages: int = 1
    turn: int = 1
    """What a sidecar's orientation does to the picture beyond the file's own, numbered as in EXIF."""
    sources: Mapping[str, Source] = field(default_factory=dict)
    """By the name of a field, with "position" for both coordinates."""
    claims: tuple[Claim, ...] = ()
    """All that the file and its names said. The values above are chosen from these and the sidecars'."""
    sidecars: tuple[Sidecar, ...] = ()
    clip: Clip | None = None
    regions: tuple[FaceRegion, ...] = ()
    orientation: int = 1
    """How the file says that its stored pixels are to be turned, numbered as in EXIF."""

    @property
    def is_favourite(self) -> bool:
        """Whether Google Takeout calls it one, whichever source gave the rating."""
        claims = (claim for sidecar in self.sidecars for claim in sidecar.claims)
        return any(claim.value and claim.source.tag == "favorited" for claim in claims)

    @property
    def place_names(self) -> tuple[str, str, str]:
        """The town, region and country among `places`. Any may be empty."""
        names = {place.kind: place.name for place in self.places}
        return names.get("town", ""), names.get("region", ""), names.get("country", "")
