"""The picture stage: a photo's thumbnail, and the digest by which its picture is known again, and a video's frames."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain

from ingest.decode import ANALYSIS_SHORT_SIDE, thumbnail_webp, video
from ingest.decode.formats import UnreadablePhoto
from ingest.files.photo_files import best_first
from ingest.files.reading import is_readable
from ingest.models.options import ModelOptions
from ingest.pictures.edits import picture_of
from ingest.stages import versions
from ingest.stages.stage import Stage, StageInput
from kg.model.photo import PICTURE, PhotoRecord
from kg.model.picture import Picture
from kg.model.video import Video


class PictureStage(Stage):
    """The stages that look at the picture run again only if it finds another picture than before."""

    name = PICTURE
    picture_size = ANALYSIS_SHORT_SIDE
    required = True
    per_frame = False

    @property
    def version(self) -> str:
        return str(versions.DECODER)

    def run(self, photos: Sequence[StageInput], models: ModelOptions) -> list[Picture]:
        return [_picture(photo) for photo in photos]


def _picture(photo: StageInput) -> Picture:
    """Its digest is of the file alone, so that the file is known again wherever its sidecar is."""
    upright = photo.picture()
    picture = replace(picture_of(photo.as_in_file()), width=upright.width, height=upright.height)
    if picture.video:
        picture = replace(picture, video=replace(picture.video, times=video.chosen_times(photo.file.path)))
    photo.thumbnail = _thumbnail(photo, picture.video)
    return picture


def _thumbnail(photo: StageInput, chosen: Video | None) -> bytes:
    """As `kg.thumbnails` reads it."""
    frames = chain.from_iterable(photo.frames(chosen.times)) if chosen else [photo]
    migrated = photo.stored is not None and PICTURE not in photo.stored.results
    return b"".join(thumbnail_webp(frame.picture().image, as_format_1=migrated) for frame in frames)


def thumbnail_of(record: PhotoRecord) -> bytes | None:
    """Made anew, if a file that still has the photo's picture is within reach."""
    results = {name: result.value for name, result in record.results.items()}
    for file in filter(is_readable, best_first(record.files)):
        with suppress(UnreadablePhoto):
            return _thumbnail(StageInput(file, record.files, (), record, results), record.video)
    return None
