"""Searching, and the help around it."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any, get_args

from flask import Blueprint, request

from kg.search.results import Sort
from webapp.api.parameters import flag, one_of, whole_number
from webapp.services import services

MOST_RESULTS = 1000

routes = Blueprint("search", __name__, url_prefix="/api")


@routes.get("/search")
def search() -> dict[str, Any]:
    found = services().searcher.search(
        request.args.get("q", ""),
        limit=whole_number("limit", 100, MOST_RESULTS),
        offset=whole_number("offset", 0),
        sort=one_of("sort", get_args(Sort)),
        facets=flag("facets"),
    )
    return asdict(found)


@routes.get("/complete")
def complete() -> dict[str, Any]:
    return {"completions": services().searcher.complete(request.args.get("q", ""))}


@routes.get("/builder")
def builder() -> dict[str, Any]:
    slots = {slot: request.args.get(slot) or None for slot in ("subject", "predicate", "object")}
    return asdict(services().searcher.builder(**slots))


@routes.get("/suggestions")
def suggestions() -> dict[str, Any]:
    return {"suggestions": services().searcher.suggestions()}
