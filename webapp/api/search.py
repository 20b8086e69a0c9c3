"""Searching, and the help around it."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, get_args

import msgspec
from flask import Blueprint, request

from kg.search.results import Sort, Tree
from webapp.api.parameters import body, flag, one_of, whole_number
from webapp.services import services

MOST_RESULTS = 1000
_LONGEST_WAIT_SECONDS = 3
_turns = threading.Semaphore(3)

routes = Blueprint("search", __name__, url_prefix="/api")


def asked() -> str | Tree:
    """The search that a request names: a query tree as the body of a POST, or else the sentence in `q`."""
    return body() if request.method == "POST" else request.args.get("q", "")


@contextmanager
def _in_turn() -> Iterator[None]:
    """Many searches at once spend their time handing the GIL around. One that waits too long goes ahead anyway."""
    has_turn = _turns.acquire(timeout=_LONGEST_WAIT_SECONDS)
    try:
        yield
    finally:
        if has_turn:
            _turns.release()


@routes.route("/search", methods=["GET", "POST"])
@_in_turn()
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
