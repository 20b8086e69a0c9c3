"""Searching, and the help around it."""

from __future__ import annotations

from typing import Any, get_args

import msgspec
from flask import Blueprint, request

from kg.search.results import Sort, Tree
from webapp.api.parameters import body, flag, one_of, whole_number
from webapp.services import services

MOST_RESULTS = 1000

routes = Blueprint("search", __name__, url_prefix="/api")


def asked() -> str | Tree:
    """The search that a request names: a query tree as the body of a POST, or else the sentence in `q`."""
    return body() if request.method == "POST" else request.args.get("q", "")


@routes.route("/search", methods=["GET", "POST"])
def search() -> dict[str, Any]:
    found = services().searcher.search(
        asked(),
        limit=whole_number("limit", 100, MOST_RESULTS),
        offset=whole_number("offset", 0),
        sort=one_of("sort", get_args(Sort)),
        facets=flag("facets"),
        as_typed=flag("as_typed"),
        stacks=flag("stacks"),
        open_places=set(request.args.get("open", "").split()),
    )
    return msgspec.to_builtins(found)


@routes.get("/complete")
def complete() -> dict[str, Any]:
    return {"completions": services().searcher.complete(request.args.get("q", ""))}


@routes.get("/builder")
def builder() -> dict[str, Any]:
    slots = {slot: request.args.get(slot) for slot in ("subject", "predicate", "object")}
    return msgspec.to_builtins(services().searcher.builder(**slots, within=asked()))


@routes.get("/suggestions")
def suggestions() -> dict[str, Any]:
    return {"suggestions": services().searcher.suggestions()}
