"""A correction is an instruction, applied each time that a photo's graph is built from what was observed."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from kg.model.analysis import Box
from kg.model.metadata import Place

Action = Literal[
    "reject-thing",
    "add-thing",
    "reject-class",
    "add-class",
    "reject-relation",
    "add-relation",
    "set-date",
    "set-place",
    "set-caption",
]


@dataclass(frozen=True)
class ThingReference:
    """A thing by what and where it is. Its number would not outlast new weights."""

    kind: str
    box: Box | None = None
    added_by: str | None = None
    """The id of the correction that added it, if one did."""
    frame: tuple[int, int] | None = None
    """The photo's width and height then. If they change, it has been turned or cropped, and the box has moved."""
    alone: bool = False
    """It was the only one of its kind."""


@dataclass(frozen=True)
class Correction:
    id: str
    photo: str
    action: Action
    made: str
    """UTC, in ISO 8601."""
    sentence: str
    subject: ThingReference | None = None
    term: str | None = None
    """The relation, or the class that the subject is said to have or to lack."""
    object: ThingReference | None = None
    count: int = 1
    """Of a thing added with no box: how many of its kind the photo then has. New weights may find it themselves."""
    text: str | None = None
    """The caption or the date. None says that the date is unknown."""
    latitude: float | None = None
    longitude: float | None = None
    places: tuple[Place, ...] = ()

    def summary(self) -> dict[str, str]:
        return {"id": self.id, "photo": self.photo, "action": self.action, "made": self.made, "sentence": self.sentence}

    def copied(self, photo: str, new_ids: Mapping[str, str]) -> Correction:
        """For another photo. `new_ids` renames it, and the corrections that it refers to."""
        subject, target = (
            replace(end, added_by=new_ids.get(end.added_by, end.added_by)) if end and end.added_by else end
            for end in (self.subject, self.object)
        )
        return replace(self, id=new_ids[self.id], photo=photo, subject=subject, object=target)
