"""One photo: its facts, their reasons, and corrections to them."""

from __future__ import annotations

from typing import Any

from flask import Blueprint, request
from werkzeug.exceptions import BadRequest

from kg.views.photo_details import PhotoDetails
from kg.views.provenance import Explanation
from webapp.api.parameters import frame_number, whole_number
from webapp.api.search import MOST_RESULTS, asked
from webapp.images import is_present
from webapp.services import services

routes = Blueprint("photos", __name__, url_prefix="/api")


@routes.get("/photos/<photo_id>")
def details(photo_id: str) -> PhotoDetails:
    photo = services().reader.photo(photo_id, frame_number())
    # The library knows what the last ingest found. A drive may have come or gone since.
    files = [file | {"missing": not is_present(file["path"])} for file in photo["files"]]
    path = next((file["path"] for file in files if not file["missing"]), None)
    return photo | {"files": files, "path": path or photo["path"], "missing": path is None}


@routes.get("/photos/<photo_id>/why")
def why(photo_id: str) -> Explanation:
    if not (fact := request.args.get("fact")):
        raise BadRequest("Name a fact, such as ?fact=season. The photo's details give each fact's id.")
    return services().reader.why(photo_id, fact, frame_number())


@routes.route("/photos/<photo_id>/evidence", methods=["GET", "POST"])
def evidence(photo_id: str) -> dict[str, Any]:
    found = services().searcher.evidence(photo_id, asked(), frame_number())
    return {
        "match": found.match,
        "frame": found.frame,
        "things": found.things,
        "relations": found.relations,
        "text": found.text,
        "conditions": [{"label": label, "met": met} for label, met in found.conditions],
    }


@routes.get("/photos/<photo_id>/similar")
def similar(photo_id: str) -> dict[str, Any]:
    return {
        "results": services().searcher.similar(photo_id, whole_number("limit", 24, MOST_RESULTS), frame=frame_number())
    }
