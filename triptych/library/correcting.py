"""Corrections."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from triptych.library.base import BaseLibrary, Photo

if TYPE_CHECKING:
    from kg.views.corrections import CorrectionSummary


class Correcting(BaseLibrary):
    """The part of `Library` that makes, lists and undoes corrections."""

    def correct(self, photo: Photo, action: str, **fields: Any) -> CorrectionSummary:
        """Such as `correct(photo, "reject-thing", thing="t0")`. The answer's "id" is for `undo`."""
        return self.editor.correct(self.photo_id(photo), {"action": action, **fields})

    def undo(self, correction_id: str) -> CorrectionSummary:
        return self.editor.undo(correction_id)

    def corrections(self, photo: Photo | None = None) -> list[CorrectionSummary]:
        return self.editor.corrections(None if photo is None else self.photo_id(photo))
