"""Turns errors into answers: a page for a browser's address bar, JSON for everything else."""

from __future__ import annotations

from flask import Flask, jsonify, make_response, render_template, request
from werkzeug.exceptions import HTTPException
from werkzeug.http import HTTP_STATUS_CODES
from werkzeug.wrappers import Response

from kg.errors import Conflict, LibraryBusy, NoLibrary, NotFound, StorageError
from kg.sparql.console import FormatNotAvailable
from kg.sparql.errors import LimitExceeded, QueryForbidden, QueryTooLarge, TooManyQueries
from ontology.errors import TriptychError

# Any other expected error is a fault in the request: 400.
STATUSES = {
    QueryForbidden: 403,
    NotFound: 404,
    FormatNotAvailable: 406,
    Conflict: 409,
    QueryTooLarge: 413,
    LimitExceeded: 422,
    TooManyQueries: 429,
    NoLibrary: 500,
    StorageError: 500,
    LibraryBusy: 503,
}


def answer_errors(app: Flask) -> None:
    app.register_error_handler(TriptychError, _expected)
    app.register_error_handler(HTTPException, _refused)


def wants_page() -> bool:
    return not request.path.startswith(("/api/", "/sparql")) and "text/html" in request.headers.get("Accept", "")


def _expected(error: TriptychError) -> Response:
    status = next((status for kind, status in STATUSES.items() if isinstance(error, kind)), 400)
    position = {name: getattr(error, name) for name in ("line", "column") if getattr(error, name, None)}
    response = _answer(status, str(error), **position)
    if status in (429, 503):
        response.headers["Retry-After"] = "1"
    return response


def _refused(error: HTTPException) -> Response:
    plainer = {
        404: "There is nothing at this address.",
        413: f"A request may hold at most {request.max_content_length:,} bytes.",
        500: "Triptych ran into a fault of its own. The terminal that it runs in has the details.",
    }
    status = error.code or 500
    stock = error.description == type(error).description
    response = _answer(status, (stock and plainer.get(status)) or error.description or error.name)
    response.headers.extend((name, value) for name, value in error.get_headers() if name != "Content-Type")
    return response


def _answer(status: int, message: str, **details: int) -> Response:
    if wants_page():
        heading = HTTP_STATUS_CODES[status].capitalize()
        return make_response(render_template("error.html", heading=heading, message=message), status)
    return make_response(jsonify(error=message, **details), status)
