"""Corrections."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from kg.user_input import whole_number_from
from triptych.library.base import BaseLibrary, Photo, Photos

if TYPE_CHECKING:
    from kg.search.results import Tree
    from kg.views.corrections import BatchResult, BatchSummary, CorrectionSummary, Undone


class Correcting(BaseLibrary):
    """The part of `Library` that makes, lists and undoes corrections."""

    def correct(self, photo: Photo, action: str, **fields: Any) -> CorrectionSummary:
        """Such as `correct(photo, "reject-thing", thing="t0")`. The answer's "id" is for `undo`."""
        return self.editor.correct(self.photo_id(photo), {"action": action, **fields})

    def correct_all(
        self, action: str, photos: Photos | None = None, *, search: str | Tree | None = None, **fields: Any
    ) -> BatchResult:
        """One batch, all or nothing: `correct_all("add-keyword", search="folder:scans", keyword="Box 12")`."""
        return self.editor.correct_all(self.photo_ids(photos, search=search), {**fields, "action": action})

    def batches(self, *, limit: int = 20) -> list[BatchSummary]:
        """The latest first. A correction that was made by itself counts as one."""
        return self.editor.batches(whole_number_from(limit, "limit", 0, 10**6))

    def undo(self, correction_id: str) -> Undone:
        """Takes back a batch, or one correction."""
        return self.editor.undo(correction_id)

    def corrections(self, photo: Photo | None = None) -> list[CorrectionSummary]:
        return self.editor.corrections(None if photo is None else self.photo_id(photo))
