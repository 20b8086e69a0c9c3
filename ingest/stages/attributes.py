"""The attributes stage: colours, garments and doings of the scene graph's things, and the kind of photo."""

from __future__ import annotations

from collections.abc import Sequence

from ingest.decode import ANALYSIS_SHORT_SIDE
from ingest.models.options import ModelOptions
from ingest.models.versions import attributes_version
from ingest.stages import features
from ingest.stages.stage import Concurrency, Stage, StageInput
from kg.model.attributes import Attributes
from kg.model.photo import ATTRIBUTES, SCENE_GRAPH


class AttributesStage(Stage):
    """Needs SigLIP 2 but not the detector, so a library gains attributes without its scene graphs being made again."""

    name = ATTRIBUTES
    needs = (SCENE_GRAPH,)
    picture_size = ANALYSIS_SHORT_SIDE
    uses_models = True

    @property
    def version(self) -> str:
        return attributes_version()

    def load(self, models: ModelOptions) -> Concurrency:
        return features.load(models)

    def run(self, photos: Sequence[StageInput], models: ModelOptions) -> list[Attributes]:
        describe = models.load().describe
        return [
            describe(features.inputs_of(photo), tokens, photo.results[SCENE_GRAPH])
            for photo, tokens in zip(photos, features.patch_tokens(photos, models), strict=True)
        ]
