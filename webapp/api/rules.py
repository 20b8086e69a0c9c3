"""Rules, and what the built-in ones depend on: the user's places and the home hemisphere."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from flask import Blueprint, request

from kg.editing.rule_preview import RulePreview
from kg.sparql.errors import TooManyQueries
from webapp.api.parameters import body, text_field
from webapp.services import services

MOST_TRIALS = 2

routes = Blueprint("rules", __name__, url_prefix="/api")
_trials = threading.BoundedSemaphore(MOST_TRIALS)


@contextmanager
def _trial() -> Iterator[None]:
    """Trying a rule takes a process and some seconds, so only a few are tried at once."""
    if not _trials.acquire(blocking=False):
        raise TooManyQueries(f"{MOST_TRIALS} rules are being tried, which is the limit. Try again shortly.")
    try:
        yield
    finally:
        _trials.release()


@routes.get("/rules")
def rules() -> dict[str, Any]:
    return {"rules": services().editor.rules()}


@routes.post("/rules")
@_trial()
def add_rule() -> tuple[dict[str, Any], int]:
    fields = body()
    return services().editor.add_rule(text_field(fields, "name"), text_field(fields, "text")), 201


@routes.put("/rules/<name>")
@_trial()
def save_rule(name: str) -> dict[str, Any]:
    fields = body()
    options = {key: text_field(fields, key) for key in ("version", "new_name") if fields.get(key) is not None}
    return services().editor.save_rule(name, text_field(fields, "text"), **options)


@routes.delete("/rules/<name>")
def delete_rule(name: str) -> dict[str, Any]:
    return services().editor.delete_rule(name, version=request.args.get("version"))


@routes.post("/rule-preview")
@_trial()
def preview_rule() -> RulePreview:
    fields = body()
    return services().editor.preview_rule(text_field(fields, "text"), text_field(fields, "name", "").strip())


@routes.get("/places")
def places() -> dict[str, Any]:
    return {"places": services().editor.places()}


@routes.post("/places")
def add_place() -> tuple[dict[str, Any], int]:
    """The editor checks each value."""
    fields: dict[str, Any] = {"latitude": None, "longitude": None, "radius": 200} | body()
    label = text_field(fields, "label")
    return services().editor.add_place(label, fields["latitude"], fields["longitude"], fields["radius"]), 201


@routes.put("/places/<name>")
def edit_place(name: str) -> dict[str, Any]:
    fields = body()
    changes = {key: fields.get(key) for key in ("label", "latitude", "longitude", "radius")}
    return services().editor.edit_place(name, **changes)


@routes.delete("/places/<name>")
def remove_place(name: str) -> dict[str, Any]:
    return services().editor.remove_place(name)


@routes.get("/settings")
def settings() -> dict[str, Any]:
    return services().editor.settings()


@routes.put("/settings")
def change_settings() -> dict[str, Any]:
    editor, fields = services().editor, body()
    if "read_text" in fields:
        answer = editor.set_read_text(fields["read_text"])
        if "home_hemisphere" not in fields:
            return answer
    return editor.set_home_hemisphere(text_field(fields, "home_hemisphere"))
