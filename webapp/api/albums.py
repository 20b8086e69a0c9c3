"""Albums, saved searches, and the marks on photos. An album is addressed by its id, since a name may hold anything."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from flask import Blueprint, request
from werkzeug.exceptions import BadRequest

from kg.errors import NotFound
from kg.model.collections import Mark
from webapp.api.parameters import body, flag, text_field
from webapp.api.selection import selected_photos
from webapp.services import services

_MARKS = {"favourite": Mark.FAVOURITE, "hidden": Mark.HIDDEN, "top": Mark.TOP, "unstacked": Mark.UNSTACKED}
_MOST_IDS = 20_000
"""As many as a request has room for, with some to spare."""

routes = Blueprint("albums", __name__, url_prefix="/api")


@routes.get("/albums")
def albums() -> dict[str, Any]:
    """Counting a saved search may take the text model, so `saved=false` leaves them out."""
    searcher = services().searcher
    return {
        "albums": searcher.albums(saved=flag("saved") or "saved" not in request.args),
        "built_in": searcher.built_in_albums(),
    }


@routes.get("/albums/<album_id>")
def album(album_id: str) -> dict[str, Any]:
    return asdict(services().searcher.album(album_id))


@routes.post("/albums")
def add() -> dict[str, Any]:
    fields = body()
    return asdict(services().editor.add_to_album(text_field(fields, "name"), selected_photos(fields)))


@routes.post("/albums/<album_id>/remove")
def remove(album_id: str) -> dict[str, Any]:
    return asdict(services().editor.remove_from_album(album_id, selected_photos(body())))


@routes.post("/albums/<album_id>/move")
def move(album_id: str) -> dict[str, Any]:
    fields = body()
    before, after = _optional_text(fields, "before"), _optional_text(fields, "after")
    photo_ids, keep_order = selected_photos(fields), _truth(fields, "keep_order", False)
    return asdict(
        services().editor.move_in_album(album_id, photo_ids, before=before, after=after, keep_order=keep_order)
    )


@routes.put("/albums/<album_id>/name")
def rename(album_id: str) -> dict[str, Any]:
    return asdict(services().editor.rename_album(album_id, text_field(body(), "name")))


@routes.put("/albums/<album_id>/cover")
def cover(album_id: str) -> dict[str, Any]:
    return asdict(services().editor.set_album_cover(album_id, _optional_text(body(), "photo")))


@routes.delete("/albums/<album_id>")
def delete(album_id: str) -> dict[str, Any]:
    return asdict(services().editor.delete_album(album_id))


@routes.post("/saved-searches")
def save_search() -> dict[str, Any]:
    fields = body()
    name = text_field(fields, "name")
    sentence = services().searcher.sentence_to_save(name, text_field(fields, "search"))
    return asdict(services().editor.save_search(name, sentence, overwrite=_truth(fields, "overwrite", False)))


@routes.get("/photos/<photo_id>/marks")
def marks(photo_id: str) -> dict[str, Any]:
    return asdict(services().searcher.marks(photo_id))


@routes.post("/marks/<name>")
def mark(name: str) -> dict[str, Any]:
    """The answer lists the photos, so that the page can undo it once the search no longer finds them."""
    if name not in _MARKS:
        raise NotFound(f"There is no mark called “{name[:40]}”. Choose from: {', '.join(_MARKS)}.")
    fields = body()
    photo_ids = selected_photos(fields)
    change = services().editor.mark(_MARKS[name], photo_ids, _truth(fields, "on", True))
    return asdict(change) | {"ids": photo_ids if len(photo_ids) <= _MOST_IDS else None}


def _optional_text(fields: Mapping[str, Any], name: str) -> str | None:
    return None if fields.get(name) is None else text_field(dict(fields), name)


def _truth(fields: Mapping[str, Any], name: str, default: bool) -> bool:
    if not isinstance(value := fields.get(name, default), bool):
        raise BadRequest(f"“{name}” must be true or false.")
    return value
