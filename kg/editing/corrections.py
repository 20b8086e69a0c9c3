"""Making, undoing and listing corrections."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from kg.corrections.actions import correction_for
from kg.corrections.request import CorrectionRequest
from kg.editing.base import BaseEditor
from kg.views.corrections import CorrectionSummary, list_corrections, summary_of


class CorrectionEditor(BaseEditor):
    """Edits the corrections in the library's record."""

    def correct(self, photo_id: str, request: Mapping[str, Any]) -> CorrectionSummary:
        """`request` has an `action` and its fields, as listed in docs/corrections.md."""
        with self._reader.view() as view:
            derivation = self._reader.derive(view, view.stored(photo_id))
            correction = correction_for(CorrectionRequest(request, derivation, self._reader.gazetteer))
            change = view.records.add_corrections([correction])
        return summary_of(correction, applied=self._background.publish(change, self._patience))

    def undo(self, correction_id: str) -> CorrectionSummary:
        with self._reader.view() as view:
            removed, change = view.records.remove_correction(correction_id)
        return summary_of(removed[0], applied=self._background.publish(change, self._patience))

    def corrections(self, photo_id: str | None = None) -> list[CorrectionSummary]:
        with self._reader.view() as view:
            return list_corrections(view, photo_id)
