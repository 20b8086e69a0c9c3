"""Searching by a picture that is not in the library."""

from __future__ import annotations

from typing import Any

from flask import Blueprint, request

from webapp.api.parameters import whole_number
from webapp.api.search import MOST_RESULTS
from webapp.services import services

MAX_PICTURE_BYTES = 50_000_000

routes = Blueprint("pictures", __name__, url_prefix="/api")


@routes.post("/similar")
def similar() -> dict[str, Any]:
    """The body is the picture's file."""
    request.max_content_length = MAX_PICTURE_BYTES
    limit, within = whole_number("limit", 24, MOST_RESULTS), request.args.get("q", "")
    return {"results": services().searcher.similar(services().embed_picture(request.get_data()), limit, within)}
