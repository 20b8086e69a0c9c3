"""Corrections to the words that were read in a photo."""

from __future__ import annotations

from dataclasses import replace
from typing import ClassVar, Self

from kg.corrections.request import CorrectionRequest
from kg.errors import NotFound
from kg.model.correction import Correction
from kg.model.picture_text import TextLine
from kg.reasoning.corrected_scene import CorrectedScene, Unapplied
from kg.user_input import text_from
from ontology.forward_chaining import Reason
from ontology.text import fold

_LONGEST_LINE = 5000


class RejectText(Correction, frozen=True, tag="reject-text"):
    """A line was read wrongly. It is named by its text, so that a better model's reading of it is let through."""

    FIELDS: ClassVar = ("text",)

    text: str

    @classmethod
    def from_request(cls, request: CorrectionRequest) -> Self:
        text = text_from(request.fields.get("text"), "the text of a line", _LONGEST_LINE)
        if not (line := next((line for line in request.scene.text_lines if _reads(line, text)), None)):
            raise NotFound(f"No whole line in this photo was read as “{text[:80]}”.")
        return cls(*request.header(f"The picture does not say “{line.text}”."), line.text)

    def apply(self, scene: CorrectedScene, reason: Reason) -> None:
        if not any(_reads(line, self.text) for line in scene.text_lines):
            raise Unapplied("No line is read that way now.")
        kept, row_has_begun = [], False
        for line in scene.text_lines:
            row_has_begun &= line.same_row
            if not _reads(line, self.text):
                kept.append(replace(line, same_row=row_has_begun))
                row_has_begun = True
        scene.text_lines = tuple(kept)


def _reads(line: TextLine, text: str) -> bool:
    return fold(line.text).split() == fold(text).split()
