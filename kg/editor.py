"""Teaching a library: corrections, rules, classes, places and settings.

Each edit is safe on disk before it is applied. A call waits a while for that, and its answer's `applied` says whether
searches show the edit yet. If not, the work goes on in the background, or in the ingest that holds the lock.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from kg.editing.classes import ClassEditor
from kg.editing.correction_requests import correction_for
from kg.editing.places import PlaceEditor
from kg.editing.rules import RuleEditor
from kg.views.status import list_corrections


class Editor(RuleEditor, ClassEditor, PlaceEditor):
    """Every edit that a user can make to a library."""

    def correct(self, photo_id: str, request: Mapping[str, Any]) -> dict[str, Any]:
        """`request` has an `action` and its fields, as listed in docs/library.md."""
        with self._reader.view() as view:
            derivation = self._reader.derive(view, view.stored(photo_id))
            correction = correction_for(request, derivation, self._reader.gazetteer)
            change = view.records.add_corrections([correction])
        return correction.summary() | {"applied": self._background.publish(change, self._patience)}

    def undo(self, correction_id: str) -> dict[str, Any]:
        with self._reader.view() as view:
            removed, change = view.records.remove_correction(correction_id)
        return removed[0].summary() | {"applied": self._background.publish(change, self._patience)}

    def corrections(self, photo_id: str | None = None) -> list[dict[str, Any]]:
        with self._reader.view() as view:
            return list_corrections(view, photo_id)
