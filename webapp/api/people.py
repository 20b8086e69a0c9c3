"""Named people and pets, and suggestions of where else they are. A name is never part of a path, as it may hold "/"."""

from __future__ import annotations

from typing import Any

from flask import Blueprint, request
from werkzeug.exceptions import BadRequest

from kg.editing.people import PersonEditSummary
from kg.views.corrections import BatchResult
from webapp.api.parameters import body, text_field, whole_number
from webapp.api.search import MOST_RESULTS
from webapp.services import services

routes = Blueprint("people", __name__, url_prefix="/api/people")


@routes.get("")
def everybody() -> dict[str, Any]:
    return {"people": services().searcher.people()}


@routes.get("/suggestions")
def suggestions() -> dict[str, Any]:
    searcher, name = services().searcher, request.args.get("name", "")
    listed = searcher.name_suggestions(name, whole_number("limit", 60, MOST_RESULTS))
    return {"person": searcher.person(name), "suggestions": listed}


@routes.get("/edits")
def edits() -> dict[str, Any]:
    return {"edits": services().editor.person_edits()}


@routes.post("/rename")
def rename() -> PersonEditSummary:
    fields = body()
    return services().editor.rename_person(text_field(fields, "name"), text_field(fields, "new"))


@routes.post("/merge")
def merge() -> PersonEditSummary:
    fields = body()
    return services().editor.merge_people(text_field(fields, "name"), text_field(fields, "into"))


@routes.post("/other-names")
def other_names() -> PersonEditSummary:
    fields = body()
    return services().editor.set_other_names(text_field(fields, "name"), fields.get("other_names", ""))


@routes.post("/hide")
def hide() -> PersonEditSummary:
    fields = body()
    if not isinstance(hidden := fields.get("hidden", True), bool):
        raise BadRequest("“hidden” must be true or false.")
    return services().editor.hide_person(text_field(fields, "name"), hidden)


@routes.post("/confirm", defaults={"confirm": True})
@routes.post("/reject", defaults={"confirm": False})
def answer(confirm: bool) -> tuple[BatchResult, int]:
    fields = body()
    things = fields.get("things")
    if not isinstance(things, list) or not all(isinstance(thing, dict) for thing in things):
        raise BadRequest("The body needs “things”: a list of objects, each with a “photo” and a “thing”.")
    pairs = [(text_field(thing, "photo"), text_field(thing, "thing")) for thing in things]
    return services().editor.answer_suggestions(text_field(fields, "name"), pairs, confirm=confirm), 201
