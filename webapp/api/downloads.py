"""Downloading a set of photos. A POST names it and learns what is missing, and the browser then streams it by a GET."""

from __future__ import annotations

import secrets
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any

from cachetools import TTLCache
from flask import Blueprint, Response, current_app, url_for
from flask.blueprints import BlueprintSetupState
from werkzeug.exceptions import BadRequest

from kg.errors import NotFound
from kg.sending.coco import CocoWriter
from kg.sending.collect import Collector
from kg.sending.copies import Copier, check_size
from kg.sending.originals import Purpose, nothing_to_send
from kg.sending.table import table_of
from kg.user_input import number_from
from ontology.text import readable
from webapp.api.parameters import body, text_field
from webapp.api.selection import selected_photos
from webapp.services import Services, services

_FORMATS = {
    "zip": ("Photos {}.zip", "application/zip"),
    "csv": ("Photos {}.csv", "text/csv"),
    "coco": ("COCO {}.zip", "application/zip"),
}
_MOST_LISTED = 100
_KEPT, _KEPT_SECONDS = 32, 3600

routes = Blueprint("downloads", __name__, url_prefix="/api/downloads")
_lock = threading.Lock()


@dataclass(frozen=True)
class _Download:
    photo_ids: list[str]
    format: str
    size: int | None
    min_score: float

    @property
    def name(self) -> str:
        return _FORMATS[self.format][0].format(date.today())

    def content(self, library: Services) -> Iterator[bytes]:
        if self.format == "csv":
            return table_of(library.reader, self.photo_ids)
        copier = Copier(library.reader, library.render_photo)
        if self.format == "coco":
            return CocoWriter(library.reader, copier, self.photo_ids, self.min_score).zipped()
        return Collector(copier, self.photo_ids, self.size).zipped(with_note=True)


@routes.record_once
def _keep_downloads(state: BlueprintSetupState) -> None:
    state.app.extensions["downloads"] = TTLCache[str, _Download](_KEPT, _KEPT_SECONDS)


@routes.post("")
def prepare() -> tuple[dict[str, Any], int]:
    fields = body()
    if (chosen := text_field(fields, "format", "zip")) not in _FORMATS:
        raise BadRequest(f"“format” must be one of: {', '.join(_FORMATS)}.")
    check_size(size := fields.get("size"))
    if size and chosen != "zip":
        raise BadRequest("“size” goes only with the format “zip”.")
    least = number_from(fields.get("min_score", 0), "least score", 0, 1)
    if not (photo_ids := selected_photos(fields)):
        raise BadRequest("There is no photo to download.")
    purpose: Purpose = "pixels" if chosen == "coco" else "sized" if size else "whole"
    copier = Copier(services().reader, services().render_photo)
    photos, left_out = (len(photo_ids), []) if chosen == "csv" else copier.foreseen(photo_ids, purpose)
    if not photos:
        raise nothing_to_send(left_out)
    download, key = _Download(photo_ids, chosen, size, least), secrets.token_urlsafe(12)
    with _lock:
        current_app.extensions["downloads"][key] = download
    return {
        "url": url_for(".stream", key=key),
        "name": download.name,
        "photos": photos,
        "left_out_count": len(left_out),
        "left_out": [{"path": readable(file.path), "reason": file.reason} for file in left_out[:_MOST_LISTED]],
    }, 201


@routes.get("/<key>")
def stream(key: str) -> Response:
    with _lock:
        download: _Download | None = current_app.extensions["downloads"].get(key)
    if download is None:
        raise NotFound("This download has expired. Select the photos again.")
    response = Response(download.content(services()), mimetype=_FORMATS[download.format][1])
    response.headers.set("Content-Disposition", "attachment", filename=download.name)
    return response
