"""`/sparql`: the query half of the SPARQL 1.1 Protocol."""

from __future__ import annotations

from flask import Blueprint, Response, request
from werkzeug.exceptions import BadRequest, Forbidden, NotAcceptable, UnsupportedMediaType
from werkzeug.http import parse_options_header

from webapp.services import services

routes = Blueprint("sparql", __name__)

MEDIA_TYPES = {
    "json": ("application/sparql-results+json", "application/json"),
    "xml": ("application/sparql-results+xml", "application/xml"),
    "csv": ("text/csv",),
    "tsv": ("text/tab-separated-values",),
    "turtle": ("text/turtle", "application/turtle", "text/n3"),
    "ntriples": ("application/n-triples",),
    "rdfxml": ("application/rdf+xml", "application/xml"),
    "jsonld": ("application/ld+json", "application/json"),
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


@routes.route("/sparql", methods=["GET", "POST"])
def answer_query() -> Response:
    text, download = _query_text(), request.values.get("download")
    if download and download not in DOWNLOADS:
        raise BadRequest(f"“download” must be one of: {', '.join(DOWNLOADS)}.")
    with services().reader.view() as view:
        answer = services().console.run(
            view.snapshot,
            text,
            [download] if download else _accepted_formats(),
            default_graphs=request.values.getlist("default-graph-uri"),
            named_graphs=request.values.getlist("named-graph-uri"),
            cancel=request.environ.get("waitress.client_disconnected"),
        )
    response = Response(answer.body, content_type=answer.media_type)
    response.headers.update({"Triptych-Rows": str(answer.rows), "Vary": "Accept"})
    if answer.cut:
        response.headers["Triptych-Cut"] = "true"
    if download:
        response.headers["Content-Disposition"] = f"attachment; filename=results.{DOWNLOADS[download]}"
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
    """Best first: by the client's weights, then a type that it names over a wildcard, then our own order."""
    ranges = [(parse_options_header(kind)[0].lower(), weight) for kind, weight in request.accept_mimetypes]
    weights = dict(ranges or [("*/*", 1)])

    def preference(name: str) -> tuple[float, bool]:
        kinds = MEDIA_TYPES[name]
        if named := [weights[kind] for kind in kinds if kind in weights]:
            return max(named), True
        return weights.get(kinds[0].partition("/")[0] + "/*", weights.get("*/*", 0)), False

    if accepted := sorted((name for name in MEDIA_TYPES if preference(name)[0] > 0), key=preference, reverse=True):
        return accepted
    raise NotAcceptable(f"Results come as one of: {', '.join(kinds[0] for kinds in MEDIA_TYPES.values())}.")
