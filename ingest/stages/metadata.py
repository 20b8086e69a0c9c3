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
from kg.model.photo import METADATA


class MetadataStage(Stage):
    """Reads tags and sidecars. It runs first, since a sidecar may say which way up the picture is."""

    name = METADATA
    required = True

    @property
    def version(self) -> str:
        return str(versions.METADATA_READER)

    def run(self, photos: Sequence[StageInput], models: ModelOptions) -> list[Metadata]:
        return [_read(photo) for photo in photos]


def _read(photo: StageInput) -> Metadata:
    embedded, stored = completed(photo.embedded(), photo.file.path, photo.files), photo.stored
    metadata, warnings = read_metadata(embedded, [file.path for file in photo.files], photo.sidecars)
    photo.warnings += warnings
    return carried_over(metadata, stored.metadata, stored.files, photo.files) if stored else metadata
