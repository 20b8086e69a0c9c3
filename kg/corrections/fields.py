"""Corrections that set one of a photo's own fields."""

from __future__ import annotations

from dataclasses import replace
from typing import ClassVar, Self

from kg.corrections.request import CorrectionRequest
from kg.model.correction import Correction
from kg.reasoning.corrected_scene import CorrectedScene
from kg.user_input import date_from, text_from
from ontology.forward_chaining import Reason


class SetDate(Correction, frozen=True, tag="set-date"):
    """When the photo was taken, or that nobody knows."""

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

    FIELDS: ClassVar = ("caption",)

    caption: str

    @classmethod
    def from_request(cls, request: CorrectionRequest) -> Self:
        caption = text_from(request.fields.get("caption"), "a caption")
        return cls(*request.header(f"Set the caption to “{caption}”."), caption)

    def apply(self, scene: CorrectedScene, reason: Reason) -> None:
        scene.caption = self.caption
        scene.corrected["caption"] = reason
