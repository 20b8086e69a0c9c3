"""`/sparql`: the query half of the SPARQL 1.1 Protocol."""

from __future__ import annotations

import json
import secrets
import threading

from cachetools import LRUCache
from flask import Blueprint, Response, request
from werkzeug.datastructures import MIMEAccept
from werkzeug.exceptions import BadRequest, Forbidden, Gone, NotAcceptable, UnsupportedMediaType
from werkzeug.http import parse_options_header

from kg.sparql.answers import Answer
from webapp.api.parameters import flag, one_of
from webapp.services import services

routes = Blueprint("sparql", __name__)

# In our own order of preference.
FORMATS = {
    "application/sparql-results+json": "json",
    "application/sparql-results+xml": "xml",
    "text/csv": "csv",
    "text/tab-separated-values": "tsv",
    "text/turtle": "turtle",
    "application/n-triples": "ntriples",
    "application/rdf+xml": "rdfxml",
    "application/ld+json": "jsonld",
    "text/n3": "n3",
}
OTHER_NAMES = {
    "application/json": ("json", "jsonld"),
    "application/xml": ("xml", "rdfxml"),
    "application/turtle": ("turtle",),
}
# Plain CSV and TSV are not among these: a spreadsheet would run a cell of theirs that starts with "=".
DOWNLOADS = {
    "spreadsheet": "csv",
    "json": "json",
    "xml": "xml",
    "turtle": "ttl",
    "ntriples": "nt",
    "rdfxml": "rdf",
    "jsonld": "jsonld",
}
KEPT_BYTES = 64 << 20

# Small results count as 1 MB, which bounds their number. The newest is kept however large it is.
_kept: LRUCache[str, Answer] = LRUCache(KEPT_BYTES, lambda answer: min(max(len(answer.body), 1 << 20), KEPT_BYTES))
_kept_lock = threading.Lock()


@routes.route("/sparql", methods=["GET", "POST"])
def answer_query() -> Response:
    text, download, keep = _query_text(), request.values.get("download"), flag("keep")
    if download and download not in DOWNLOADS:
        raise BadRequest(f"“download” must be one of: {', '.join(DOWNLOADS)}.")
    formats = ["json", "turtle"] if keep else [download] if download else _accepted_formats()
    with services().reader.view() as view:
        answer = services().console.run(
            view.snapshot,
            text,
            formats,
            default_graphs=request.values.getlist("default-graph-uri"),
            named_graphs=request.values.getlist("named-graph-uri"),
            cancel=request.environ.get("waitress.client_disconnected"),
        )
    response = _respond(answer, as_file=bool(download))
    if keep:
        response.headers["Triptych-Result"] = key = secrets.token_urlsafe()
        with _kept_lock:
            _kept[key] = answer
    return response


@routes.get("/sparql/results/<key>")
def download_result(key: str) -> Response:
    """A result that was kept, so that a download holds the very rows that the console shows."""
    with _kept_lock:
        answer = _kept.get(key)
    if answer is None:
        raise Gone("This result is no longer kept. Run the query again, and then download it.")
    return _respond(services().console.convert(answer, one_of("download", tuple(DOWNLOADS))), as_file=True)


def _respond(answer: Answer, *, as_file: bool) -> Response:
    response = Response(answer.body, content_type=answer.media_type)
    response.headers.update({"Triptych-Rows": str(answer.rows), "Vary": "Accept"})
    if answer.cut:
        response.headers["Triptych-Cut"] = "true"
    if answer.hints:
        response.headers["Triptych-Hints"] = json.dumps(answer.hints)
    if as_file:
        response.headers.set("Content-Disposition", "attachment", filename=f"results.{DOWNLOADS[answer.format]}")
    return response


def _query_text() -> str:
    if "update" in request.values or request.mimetype == "application/sparql-update":
        raise Forbidden("This endpoint answers queries only. It never changes the library.")
    if request.method == "POST" and request.mimetype == "application/sparql-query":
        try:
            return request.get_data().decode("utf-8-sig")
        except UnicodeDecodeError:
            raise BadRequest("The query must be sent as UTF-8.") from None
    texts = request.values.getlist("query")
    if not texts and request.method == "POST" and not request.form:
        raise UnsupportedMediaType("Send the query as application/sparql-query, or as a form with a “query” field.")
    if len(texts) != 1:
        raise BadRequest("Give exactly one “query” parameter.")
    return texts[0]


def _accepted_formats() -> list[str]:
    """All that the client accepts, best first, since which of them suit depends on the query."""
    # Werkzeug takes "application/json; charset=utf-8" for another type than "application/json".
    ranges = [(parse_options_header(kind)[0], weight) for kind, weight in request.accept_mimetypes]
    accept = MIMEAccept(ranges or [("*/*", 1)])
    formats: list[str] = []
    offers = {kind: (name,) for kind, name in FORMATS.items()} | OTHER_NAMES
    while best := accept.best_match(offers):
        formats.extend(offers.pop(best))
    if not formats:
        raise NotAcceptable(f"Results come as one of: {', '.join(FORMATS)}.")
    return formats
