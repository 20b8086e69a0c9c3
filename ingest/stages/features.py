"""The backbones' inputs and features, which are computed once for a photo however many stages of a job read them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ingest.models.backbones.inputs import NetworkInputs, network_inputs
from ingest.models.options import ModelOptions
from ingest.stages.stage import Concurrency, StageInput

if TYPE_CHECKING:
    from torch import Tensor

    from ingest.models.backbones.networks import FeatureMaps

_INPUTS, _TOKENS = "network inputs", "patch tokens"


def load(models: ModelOptions) -> Concurrency:
    """For the `load` of any stage that uses the backbones."""
    analyser = models.load()
    models.store.announce(f"Analysing on {analyser.backend}.")
    return Concurrency(analyser.workers, analyser.batch_size, analyser.processes)


def inputs_of(photo: StageInput) -> NetworkInputs:
    if _INPUTS not in photo.shared:
        photo.shared[_INPUTS] = network_inputs(photo.picture().image)
    return photo.shared[_INPUTS]


def share(photo: StageInput, maps: FeatureMaps) -> None:
    photo.shared[_TOKENS] = maps.tokens


def patch_tokens(photos: Sequence[StageInput], models: ModelOptions) -> list[Tensor]:
    """SigLIP 2's tokens. It runs, without the detector, only on photos whose scene graph is not made in this job."""
    if lacking := [photo for photo in photos if _TOKENS not in photo.shared]:
        tokens = models.load().patch_tokens([inputs_of(photo) for photo in lacking])
        for photo, its_tokens in zip(lacking, tokens, strict=True):
            photo.shared[_TOKENS] = its_tokens
    return [photo.shared[_TOKENS] for photo in photos]
