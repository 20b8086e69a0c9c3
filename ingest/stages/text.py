"""The text stage: the words that can be read in a photo."""

from __future__ import annotations

from collections.abc import Sequence

from PIL import Image

from ingest.decode import ANALYSIS_SHORT_SIDE
from ingest.models.ocr import thresholds
from ingest.models.options import ModelOptions
from ingest.models.versions import text_version
from ingest.stages.stage import Stage, StageInput
from kg.model.photo import SCENE_GRAPH, TEXT
from kg.model.picture_text import PictureText


class TextStage(Stage):
    """Runs on the CPU, without torch. The stored scene graph tells it which photos are documents."""

    name = TEXT
    needs = (SCENE_GRAPH,)
    picture_size = ANALYSIS_SHORT_SIDE
    uses_models = True

    @property
    def version(self) -> str:
        return text_version()

    def load(self, models: ModelOptions) -> None:
        from ingest.models.ocr.networks import loaded_networks

        loaded_networks()

    def run(self, photos: Sequence[StageInput], models: ModelOptions) -> list[PictureText]:
        return [self._read(photo) for photo in photos]

    def _read(self, photo: StageInput) -> PictureText:
        from ingest.models.ocr.networks import loaded_networks
        from ingest.models.ocr.reader import TextReader, shows_print

        picture = photo.picture()

        def enlarged() -> Image.Image:
            if picture.image.size == (picture.width, picture.height):
                return picture.image
            image = photo.picture(thresholds.FULL_SHORT_SIDE).image
            del photo.decoded[thresholds.FULL_SHORT_SIDE]  # It would be kept until the whole batch is done.
            return image

        reader = TextReader(loaded_networks(), picture.image, picture.width * picture.height, enlarged)
        return PictureText(self.version, reader.lines(shows_print(photo.results[SCENE_GRAPH])))
