"""A video, or a still's clip: as it is, by ranges, or in converted segments. No request ever names a file."""

from __future__ import annotations

import hashlib
import io
import math
import re
import threading
from pathlib import Path

from flask import Blueprint, Response, request
from werkzeug.wrappers import Response as AnyResponse
from werkzeug.wsgi import wrap_file

from kg.byte_range import ByteRange
from kg.errors import NotFound
from kg.model.photo import PhotoRecord
from kg.model.video import SEGMENT_SECONDS, SEGMENT_TYPES, Clip, Footage, SegmentFormat, Video
from kg.storage.video_cache import VideoCache
from ontology.errors import TriptychError
from webapp.images import file_of, is_present
from webapp.services import services

_MP4_OR_WEBM = re.compile(rb".{4}(?:ftyp|moov|mdat|wide|free|skip|pnot)|\x1a\x45\xdf\xa3", re.S)

routes = Blueprint("videos", __name__, url_prefix="/photos/<photo_id>/video")
_converters = threading.BoundedSemaphore(2)


@routes.get("")
def as_it_is(photo_id: str) -> AnyResponse:
    photo = services().reader.stored(photo_id).record
    moving, footage = _moving_part(photo), _footage(photo)
    version = _version(footage)
    with _opened(footage) as file:
        # Whatever has taken the ingested file's place must at least be a video.
        if not (moving.media_type and _MP4_OR_WEBM.match(file.read(8) or b"")):
            raise NotFound("No browser plays this file as it is. Ask for its segments, or for the original.")
        size = file.size
    response = Response(iter(()), mimetype=moving.media_type.partition(";")[0], direct_passthrough=True)
    response.content_length, response.headers["Cache-Control"] = size, "private, no-cache"
    response.set_etag(version)
    response.make_conditional(request, accept_ranges=True, complete_length=size)
    if response.status_code in (200, 206):
        # The server sends a wrapped file without holding a thread, however long the player pauses.
        part = Footage(footage.path, footage.offset + (response.content_range.start or 0), response.content_length)
        response.response = wrap_file(request.environ, io.BufferedReader(_opened(part)))
    return response


@routes.get(f"/<int:number>.<any({', '.join(SEGMENT_TYPES)}):form>")
def segment(photo_id: str, number: int, form: SegmentFormat) -> AnyResponse:
    reader = services().reader
    photo = reader.stored(photo_id).record
    if number >= (count := max(1, math.ceil(_moving_part(photo).duration / SEGMENT_SECONDS))):
        raise NotFound(f"This video's segments go from 0 to {count - 1}.")
    footage, turn = _footage(photo), photo.metadata.turn

    def convert() -> bytes:
        try:
            with _converters:
                return services().convert_video(footage, number, form, turn)
        except TriptychError as error:
            raise NotFound(str(error)) from None

    def is_in_library() -> bool:
        with reader.view() as view:
            return photo.id in view.records

    name = f"{photo.id}-{_version(footage)}-{turn}-{number}.{form}"
    response = Response(VideoCache(reader.layout).get(name, convert, is_in_library), mimetype=f"video/{form}")
    response.headers["Cache-Control"] = "no-store"
    return response


def _moving_part(photo: PhotoRecord) -> Video | Clip:
    if not (moving := photo.video or photo.metadata.clip):
        raise NotFound("This photo is no video, and has no clip.")
    return moving


def _footage(photo: PhotoRecord) -> Footage:
    if paths := photo.clip_paths:
        return Footage(next(filter(is_present, paths), paths[0]))
    clip = photo.metadata.clip
    return Footage(file_of(photo).path, clip.offset, clip.size) if clip else Footage(file_of(photo).path)


def _version(footage: Footage) -> str:
    try:
        status = Path(footage.path).stat()
    except OSError as error:
        raise _unreadable(error) from None
    return hashlib.sha256(f"{status.st_size} {status.st_mtime_ns} {footage.offset}".encode()).hexdigest()[:16]


def _opened(footage: Footage) -> ByteRange:
    try:
        return ByteRange(footage.path, footage.offset, footage.size)
    except OSError as error:
        raise _unreadable(error) from None


def _unreadable(error: OSError) -> NotFound:
    return NotFound(f"The video's file cannot be read: {error.strerror}.")
