"""The scene graph stage: things, relations, the embedding and the caption."""

from __future__ import annotations

from collections.abc import Sequence

from ingest.decode import ANALYSIS_SHORT_SIDE
from ingest.models.options import ModelOptions
from ingest.models.versions import CAPTIONERS, model_versions
from ingest.stages import features
from ingest.stages.stage import Concurrency, Stage, StageInput
from kg.model.analysis import Analysis
from kg.model.photo import SCENE_GRAPH


class SceneGraphStage(Stage):
    """The caption is part of it, since the captioner reads region features that are too large to store."""

    name = SCENE_GRAPH
    picture_size = ANALYSIS_SHORT_SIDE
    uses_models = True
    required = True

    def __init__(self, captioner: str | None = None) -> None:
        self._captioner = captioner

    @property
    def version(self) -> str:
        return _version(self._captioner)

    def accepted_versions(self) -> set[str]:
        """Only a captioner that is asked for replaces the other one's captions."""
        return {self.version} if self._captioner else set(map(_version, CAPTIONERS))

    def load(self, models: ModelOptions) -> Concurrency:
        return features.load(models)

    def run(self, photos: Sequence[StageInput], models: ModelOptions) -> list[Analysis]:
        return models.load().analyse(
            [features.inputs_of(photo) for photo in photos],
            on_features=lambda index, maps: features.share(photos[index], maps),
        )


def _version(captioner: str | None) -> str:
    return " ".join(model_versions(captioner).values())
