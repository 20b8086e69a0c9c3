"""The stages of the ingest. docs/internals/ingest.md says how to add one."""

from __future__ import annotations

from ingest.stages.attributes import AttributesStage
from ingest.stages.metadata import MetadataStage
from ingest.stages.picture import PictureStage
from ingest.stages.scene_graph import SceneGraphStage
from ingest.stages.stage import Stage
from ingest.stages.text import TextStage


def all_stages(captioner: str | None = None) -> list[Stage]:
    """In the order that they run, so each comes after those that it needs."""
    return [
        MetadataStage(),
        PictureStage(),
        SceneGraphStage(captioner),
        AttributesStage(),
        TextStage(),
    ]
