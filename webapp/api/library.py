"""The library as a whole: what it holds, and what is being done to it."""

from __future__ import annotations

from typing import Any

from flask import Blueprint

from kg.views.status import Status
from webapp.services import services

routes = Blueprint("library", __name__, url_prefix="/api")


@routes.get("/status")
def status() -> Status:
    return services().reader.status()


@routes.get("/progress")
def progress() -> dict[str, Any]:
    """Every open page asks for this every second or so."""
    with services().reader.view() as view:
        revision = view.revision
    return {"revision": revision, "progress": services().reader.progress(), **services().editor.state()}


@routes.post("/reason")
def reason() -> dict[str, Any]:
    return services().editor.apply()
