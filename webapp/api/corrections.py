"""Corrections, of one photo or of many, and undoing them."""

from __future__ import annotations

from typing import Any

from flask import Blueprint

from kg.views.corrections import BatchResult, CorrectionSummary, Undone
from webapp.api.parameters import body, one_of, whole_number
from webapp.api.selection import SELECTION_FIELDS, selected_photos
from webapp.services import services

routes = Blueprint("corrections", __name__, url_prefix="/api")


@routes.post("/photos/<photo_id>/corrections")
def correct(photo_id: str) -> tuple[CorrectionSummary, int]:
    return services().editor.correct(photo_id, body(), wait=_waits()), 201


@routes.post("/corrections")
def correct_all() -> tuple[BatchResult, int]:
    fields = body()
    request = {name: value for name, value in fields.items() if name not in SELECTION_FIELDS}
    return services().editor.correct_all(selected_photos(fields), request), 201


@routes.get("/corrections")
def corrections() -> dict[str, Any]:
    return {"corrections": services().editor.corrections()}


@routes.get("/batches")
def batches() -> dict[str, Any]:
    return {"batches": services().editor.batches(whole_number("limit", 20, 1000))}


@routes.delete("/corrections/<correction_id>")
def undo(correction_id: str) -> Undone:
    return services().editor.undo(correction_id, wait=_waits())


def _waits() -> bool:
    return one_of("wait", ("true", "false")) == "true"
