"""The pages. Each is a frame that its script fills from the API."""

from __future__ import annotations

import os
import shlex

from flask import Blueprint, render_template, request

from kg.errors import NotFound
from kg.sparql.console import examples
from webapp.api.parameters import frame_number
from webapp.services import services

NEW_RULE = """\
# Tags each photo of a zebra in Africa. A search for "safari" then finds it.
CONSTRUCT { ?photo tr:tag "safari" }
WHERE {
  ?photo a tr:Photo ;
    tr:depicts [ a tr:Zebra ] ;
    tr:takenIn [ rdfs:label "Africa"@en ] .
}
"""

routes = Blueprint("pages", __name__)


@routes.get("/")
def search() -> str:
    root = str(services().reader.layout.root)
    folder = f'"{root}"' if os.name == "nt" else shlex.quote(root)
    return render_template("search.html", ingest_command=f"ingest ~/Pictures --library {folder}")


@routes.get("/photos/<photo_id>")
def photo(photo_id: str) -> str:
    return render_template("photo.html", scene=services().reader.stored(photo_id).record, frame=frame_number())


@routes.get("/albums")
def albums() -> str:
    return render_template("albums.html")


@routes.get("/review")
def review() -> str:
    return render_template("review.html")


@routes.get("/people")
def people() -> str:
    return render_template("people.html")


@routes.get("/console")
def console() -> str:
    listed = examples()
    if "search" in request.args:
        query = services().searcher.search(request.args["search"], limit=0).sparql
    else:
        wanted = request.args.get("example", listed[0].name)
        if not (example := next((one for one in listed if one.name == wanted), None)):
            raise NotFound(f"There is no example called “{wanted[:100]}”.")
        query = request.args.get("query", example.query)
    # Another site may link here, but only the user decides to spend their computer's time on its query.
    trusted = "query" not in request.args or request.headers.get("Sec-Fetch-Site") in ("same-origin", "none")
    limits = services().console.limits
    return render_template("console.html", examples=listed, query=query, run_at_once=trusted, limits=limits)


@routes.get("/ontology")
def ontology() -> str:
    return render_template("ontology.html")


@routes.get("/rules")
def rules() -> str:
    listed, wanted = services().editor.rules(), request.args.get("rule")
    rule = next((rule for rule in listed if rule["name"] == wanted), None)
    if wanted and not rule:
        raise NotFound(f"There is no rule called “{wanted[:100]}”.")
    return render_template("rules.html", rules=listed, rule=rule, text=rule["text"] if rule else NEW_RULE)


@routes.get("/rules/places")
def places() -> str:
    editor = services().editor
    return render_template("places.html", rules=editor.rules(), places=editor.places(), settings=editor.settings())
