"""The map: the matches' clusters, and the outlines and towns behind them."""

from __future__ import annotations

from typing import Any, get_args

import msgspec
from flask import Blueprint, Response, request
from werkzeug.wrappers import Response as AnyResponse

from kg.protocols import OutlineDetail
from kg.search.areas import in_area
from kg.search.assist.maps import MAX_ZOOM
from kg.search.query import InArea
from kg.user_input import position_from
from webapp.api.parameters import one_of, whole_number
from webapp.api.search import asked
from webapp.services import services

MOST_TOWNS = 500

routes = Blueprint("map", __name__, url_prefix="/api/map")


@routes.route("", methods=["GET", "POST"])
def extent() -> dict[str, Any]:
    return msgspec.to_builtins(services().searcher.extent(asked()))


@routes.route("/clusters", methods=["GET", "POST"])
def clusters() -> dict[str, Any]:
    found = services().searcher.clusters(asked(), _area(), whole_number("zoom", 0, MAX_ZOOM))
    return {"clusters": msgspec.to_builtins(found)}


@routes.route("/area", methods=["GET", "POST"])
def area() -> dict[str, Any]:
    return {"query": services().searcher.with_area(asked(), _area())}


@routes.get("/towns")
def towns() -> dict[str, Any]:
    view = _area()
    found = services().atlas.towns(view.south, view.west, view.north, view.east, whole_number("limit", 100, MOST_TOWNS))
    return {"towns": [{"name": name, "latitude": north, "longitude": east} for name, north, east in found]}


@routes.get("/outlines")
def outlines() -> AnyResponse:
    drawn = services().atlas.outlines(one_of("detail", get_args(OutlineDetail)))
    response = Response(drawn, mimetype="application/octet-stream")
    response.headers["Cache-Control"] = "private, no-cache"
    response.add_etag()
    return response.make_conditional(request)


def _area() -> InArea:
    side = request.args.get
    return in_area(
        *position_from(side("south", -90), side("west", -180)), *position_from(side("north", 90), side("east", 180))
    )
