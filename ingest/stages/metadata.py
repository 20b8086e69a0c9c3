"""The metadata stage: what a photo's file, sidecars and name say."""

from __future__ import annotations

from collections.abc import Sequence

from ingest.metadata import read_metadata
from ingest.metadata.merge import carried_over
from ingest.metadata.raw_pairs import completed
from ingest.models.options import ModelOptions
from ingest.stages import versions
from ingest.stages.stage import Stage, StageInput
from kg.model.metadata import Metadata
from kg.model.photo import METADATA, PICTURE, File, PhotoRecord


class MetadataStage(Stage):
    """Reads tags and sidecars, and decodes no pixels."""

    name = METADATA
    needs = (PICTURE,)
    required = True

    @property
    def version(self) -> str:
        return str(versions.METADATA_READER)

    def run(self, photos: Sequence[StageInput], models: ModelOptions) -> list[Metadata]:
        return [_read(photo) for photo in photos]


def _read(photo: StageInput) -> Metadata:
    picture, paths = photo.results[PICTURE], [file.path for file in photo.files]
    embedded = completed(photo.embedded(), photo.file.path, photo.files)
    metadata, warnings = read_metadata((picture.width, picture.height), embedded, paths, photo.sidecars)
    photo.warnings += warnings
    return merged(metadata, photo.stored, photo.files, photo.sidecars) if photo.stored else metadata


def merged(fresh: Metadata, stored: PhotoRecord, files: Sequence[File], sidecars: Sequence[str]) -> Metadata:
    """`fresh`, with what the stored photo had from sources that are out of reach now."""
    return carried_over(fresh, stored.metadata, stored.files, files, sidecars)
