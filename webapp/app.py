"""Puts the Flask app together."""

from __future__ import annotations

import mimetypes
from pathlib import Path

from flask import Flask

from kg.editor import Editor
from kg.protocols import Gazetteer, TextEncoder
from kg.reader import Reader
from kg.search.searcher import Searcher
from kg.sparql.console import Console
from ontology.text import readable
from webapp import access, errors, images, pages, sparql
from webapp.api import library, photos, rules, search, vocabulary
from webapp.services import RenderPhoto, Services

MAX_REQUEST_BYTES = 1 << 20


def create_app(
    root: Path | str,
    *,
    encoder: TextEncoder | None,
    gazetteer: Gazetteer | None,
    render_photo: RenderPhoto,
    token: str | None = None,
    console: Console | None = None,
) -> Flask:
    """Without a token the app answers only to loopback names. A folder with no library gets an empty one."""
    # Windows takes these types from the registry, where they are often wrong, and browsers then refuse the files.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")

    app = Flask(__name__)
    app.config.update(MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES, MAX_FORM_MEMORY_SIZE=MAX_REQUEST_BYTES)
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.jinja_env.finalize = lambda value: readable(value) if type(value) is str else value

    reader = Reader(root, encoder, gazetteer, create=True)
    searcher = Searcher(reader, encoder)
    app.extensions["triptych"] = Services(reader, Editor(reader), searcher, console or Console(), render_photo)

    access.guard(app, token)
    errors.answer_errors(app)
    for module in (pages, images, sparql, search, photos, vocabulary, rules, library):
        app.register_blueprint(module.routes)
    return app
