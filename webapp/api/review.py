"""Going through the relations that a search matches."""

from __future__ import annotations

from typing import Any

from flask import Blueprint

from kg.corrections.relations import AddRelation
from kg.views.review import OpenRelation, open_relations
from webapp.api.parameters import body
from webapp.api.search import asked
from webapp.api.selection import selected_photos
from webapp.services import services

routes = Blueprint("review", __name__, url_prefix="/api")


@routes.post("/review")
def photos() -> dict[str, Any]:
    """Those with a confirmed relation come last, so that a review that was broken off goes on where it stopped."""
    photo_ids = selected_photos(body())
    with services().reader.view() as view:
        seen = {correction.photo for correction in view.records.corrections() if isinstance(correction, AddRelation)}
    return {"photos": sorted(photo_ids, key=seen.__contains__)}


@routes.route("/photos/<photo_id>/review", methods=["GET", "POST"])
def relations(photo_id: str) -> dict[str, list[OpenRelation]]:
    reader, evidence = services().reader, services().searcher.evidence(photo_id, asked())
    with reader.view() as view:
        frame = reader.derive(view, view.stored(photo_id).in_frame(evidence.frame or 0))
        return {"relations": open_relations(frame, evidence.relations)}
