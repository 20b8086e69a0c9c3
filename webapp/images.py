"""A photo's pixels. They are asked for by id, so no request ever names a file."""

from __future__ import annotations

import re
import threading
from pathlib import Path

from flask import Blueprint, Response, request, send_file
from werkzeug.wrappers import Response as AnyResponse

from kg.errors import NotFound
from kg.model.photo import File, PhotoRecord, in_order_shown
from kg.thumbnails import read_thumbnail
from ontology.errors import TriptychError
from ontology.text import readable
from webapp.api.parameters import frame_number
from webapp.services import services

PREVIEW_SIDE = 2400
THUMBNAIL_SIDE = 480
# Any other file is only ever offered as a download, so a browser cannot take it for a page.
SHOWN_TYPES = {
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".png": "image/png",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".avif": "image/avif",
}

routes = Blueprint("images", __name__, url_prefix="/photos/<photo_id>")
_decoders = threading.BoundedSemaphore(3)


@routes.get("/thumbnail")
def thumbnail(photo_id: str) -> AnyResponse:
    photo = _photo(photo_id)
    try:
        picture = read_thumbnail(services().reader.layout.thumbnail(photo.id), photo.frame or 0)
        response = Response(picture, mimetype="image/webp")
    except FileNotFoundError:
        response = Response(_rendered(file_of(photo), THUMBNAIL_SIDE, photo), mimetype="image/jpeg")
    response.headers["Cache-Control"] = "private, max-age=300"
    response.add_etag()
    return response.make_conditional(request)


@routes.get("/preview")
def preview(photo_id: str) -> AnyResponse:
    photo = _photo(photo_id)
    file, turn = file_of(photo), photo.metadata.turn
    version = "-".join(map(str, (*_size_and_time(file), turn, photo.time)))
    if version in request.if_none_match:
        response = Response(status=304)
    else:
        response = Response(_rendered(file, PREVIEW_SIDE, photo), mimetype="image/jpeg")
    response.headers["Cache-Control"] = "private, no-cache"
    response.set_etag(version)
    return response


@routes.get("/original")
def original(photo_id: str) -> AnyResponse:
    file = file_of(_photo(photo_id))
    if _size_and_time(file) != (file.size, file.modified_ns):
        _rendered(file, THUMBNAIL_SIDE)  # Whatever has taken the ingested file's place must at least be a photo.
    path = Path(file.path)
    shown_as = SHOWN_TYPES.get(path.suffix.lower())
    name = re.sub(r"[\x00-\x1f\x7f]", "_", readable(path.name))  # A header can hold no control character.
    try:
        kind = shown_as or "application/octet-stream"
        response = send_file(path, kind, as_attachment=not shown_as, download_name=name, etag=False)
    except OSError as error:
        raise NotFound(f"The photo's file cannot be read: {error.strerror}.") from None
    response.headers["Cache-Control"] = "private, no-cache"
    return response


def is_present(path: str) -> bool:
    try:
        return Path(path).is_file()
    except OSError:  # A folder that may not be entered, or a network drive that is gone.
        return False


def _photo(photo_id: str) -> PhotoRecord:
    """Of a video, the frame that the request names."""
    return services().reader.stored(photo_id).in_frame(frame_number() or 0).record


def file_of(photo: PhotoRecord) -> File:
    for file in in_order_shown(photo.files):
        if is_present(file.path):
            return file
    raise NotFound(
        "The photo's file is not where it was. If it is on a drive, plug that in; if it moved, ingest again."
    )


def _size_and_time(file: File) -> tuple[int, int]:
    status = Path(file.path).stat()
    return status.st_size, status.st_mtime_ns


def _rendered(file: File, longest_side: int, photo: PhotoRecord | None = None) -> bytes:
    turn, time = (photo.metadata.turn, photo.time) if photo else (1, None)
    try:
        with _decoders:
            return services().render_photo(file.path, longest_side, turn, time)
    except TriptychError as error:
        raise NotFound(str(error)) from None
