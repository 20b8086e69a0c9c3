"""Puts the Flask app together."""

from __future__ import annotations

import mimetypes

from flask import Flask

from ontology.text import readable
from webapp import errors, images, pages, sparql, videos
from webapp.access.guard import protect
from webapp.access.sign_in import AccessPolicy
from webapp.api import (
    albums,
    corrections,
    downloads,
    library,
    maps,
    people,
    photos,
    pictures,
    review,
    rules,
    search,
    vocabulary,
)
from webapp.services import Services

MAX_REQUEST_BYTES = 1 << 20


def create_app(services: Services, policy: AccessPolicy) -> Flask:
    """The app for one open library. The caller closes the library."""
    # Windows takes these types from the registry, where they are often wrong, and browsers then refuse the files.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")

    app = Flask(__name__)
    app.config.update(MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES, MAX_FORM_MEMORY_SIZE=MAX_REQUEST_BYTES)
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.jinja_env.finalize = lambda value: readable(value) if type(value) is str else value
    app.extensions["triptych"] = services

    protect(app, policy)
    errors.answer_errors(app)
    for module in (
        pages,
        albums,
        images,
        videos,
        sparql,
        search,
        downloads,
        maps,
        pictures,
        people,
        photos,
        corrections,
        review,
        vocabulary,
        rules,
        library,
    ):
        app.register_blueprint(module.routes)
    return app
