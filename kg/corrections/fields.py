"""Corrections that set one of a photo's own fields."""

from __future__ import annotations

from dataclasses import replace
from typing import ClassVar, Self

from kg.corrections.request import CorrectionRequest
from kg.corrections.typed_dates import date_from
from kg.model.correction import Correction
from kg.reasoning.corrected_scene import CorrectedScene
from kg.user_input import paragraphs_from, text_from, whole_number_from
from ontology.forward_chaining import Reason

_LONGEST_QUOTED = 120


class SetDate(Correction, frozen=True, tag="set-date"):
    """When the photo was taken, or that nobody knows."""

    SAME_FOR_ALL: ClassVar = True
    OF_DATE_OR_PLACE: ClassVar = True
    FIELDS: ClassVar = ("taken",)

    taken: str | None

    @classmethod
    def from_request(cls, request: CorrectionRequest) -> Self:
        if request.says_unknown("taken"):
            return cls(*request.header("The date is unknown."), None)
        taken = date_from(request.fields.get("taken"))
        return cls(*request.header(f"Set the date to {taken.replace('T', ' ')}."), taken)

    def apply(self, scene: CorrectedScene, reason: Reason) -> None:
        scene.metadata = replace(scene.metadata, taken=self.taken)
        scene.corrected["taken"] = reason


class SetCaption(Correction, frozen=True, tag="set-caption"):
    """The user's caption, in place of the generated one."""

    SAME_FOR_ALL: ClassVar = True
    FIELDS: ClassVar = ("caption",)

    caption: str

    @classmethod
    def from_request(cls, request: CorrectionRequest) -> Self:
        caption = text_from(request.fields.get("caption"), "a caption")
        return cls(*request.header(f"Set the caption to “{caption}”."), caption)

    def apply(self, scene: CorrectedScene, reason: Reason) -> None:
        scene.caption = self.caption
        scene.corrected["caption"] = reason


class SetTitle(Correction, frozen=True, tag="set-title"):
    """The user's title in place of the file's, or that the photo has none."""

    SAME_FOR_ALL: ClassVar = True
    FIELDS: ClassVar = ("title",)

    title: str | None

    @classmethod
    def from_request(cls, request: CorrectionRequest) -> Self:
        if request.says_unknown("title"):
            return cls(*request.header("Removed the title."), None)
        title = text_from(request.fields.get("title"), "a title")
        return cls(*request.header(f"Set the title to “{title}”."), title)

    def apply(self, scene: CorrectedScene, reason: Reason) -> None:
        scene.metadata = replace(scene.metadata, title=self.title)
        scene.corrected["title"] = reason


class SetDescription(Correction, frozen=True, tag="set-description"):
    """The user's description in place of the file's, or that the photo has none."""

    SAME_FOR_ALL: ClassVar = True
    FIELDS: ClassVar = ("description",)

    description: str | None

    @classmethod
    def from_request(cls, request: CorrectionRequest) -> Self:
        if request.says_unknown("description"):
            return cls(*request.header("Removed the description."), None)
        description = paragraphs_from(request.fields.get("description"), "a description")
        line = " ".join(description.split())
        shown = line if len(line) <= _LONGEST_QUOTED else f"{line[:_LONGEST_QUOTED]}…"
        return cls(*request.header(f"Set the description to “{shown}”."), description)

    def apply(self, scene: CorrectedScene, reason: Reason) -> None:
        scene.metadata = replace(scene.metadata, description=self.description)
        scene.corrected["description"] = reason


class SetRating(Correction, frozen=True, tag="set-rating"):
    """One to five stars, -1 for a rejected photo as in XMP, or no rating."""

    SAME_FOR_ALL: ClassVar = True
    FIELDS: ClassVar = ("rating",)

    rating: int | None

    @classmethod
    def from_request(cls, request: CorrectionRequest) -> Self:
        stars = (
            0 if request.says_unknown("rating") else whole_number_from(request.fields.get("rating"), "rating", -1, 5)
        )
        sentence = {-1: "Rated it as rejected.", 0: "Removed the rating.", 1: "Set the rating to 1 star."}
        return cls(*request.header(sentence.get(stars, f"Set the rating to {stars} stars.")), stars or None)

    def apply(self, scene: CorrectedScene, reason: Reason) -> None:
        scene.metadata = replace(scene.metadata, rating=self.rating)
        scene.corrected["rating"] = reason
