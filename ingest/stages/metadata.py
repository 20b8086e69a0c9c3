"""The metadata stage: what a photo's file, sidecars and name say."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ingest.files.live_photos import may_be_clip
from ingest.metadata import read_metadata
from ingest.metadata.clips import clip_of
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
    per_frame = False

    @property
    def version(self) -> str:
        return str(versions.METADATA_READER)

    def run(self, photos: Sequence[StageInput], models: ModelOptions) -> list[Metadata]:
        return [_read(photo) for photo in photos]


def _read(photo: StageInput) -> Metadata:
    embedded, stored = completed(photo.embedded(), photo.file.path, photo.files), photo.stored
    sidecars = [path for path in photo.sidecars if not may_be_clip(path)]
    metadata, warnings = read_metadata(embedded, [file.path for file in photo.files], sidecars)
    photo.warnings += warnings
    if stored:
        metadata = carried_over(metadata, stored.metadata, stored.files, photo.files)
    if embedded.video:
        return metadata
    return replace(metadata, clip=clip_of(photo.file.path, embedded, filter(may_be_clip, photo.sidecars)))
