"""SigLIP 2's image side alone, for a search by a picture. Importing this loads nothing."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from ingest.models.pretrained import SIGLIP, ModelStore
from ingest.models.versions import EMBEDDER
from kg.protocols import Vector

if TYPE_CHECKING:
    from PIL import Image

    from ingest.models.backbones.backend import Backend


class SiglipPictureEncoder:
    """Embeds an upright sRGB picture as an ingest would. It loads on first use, and threads take turns."""

    embedder = EMBEDDER

    def __init__(self, models: ModelStore) -> None:
        self._models = models
        self._lock = threading.Lock()
        self._embed: Callable[[Image.Image], Vector] | None = None

    def encode(self, picture: Image.Image) -> Vector:
        with self._lock:
            if self._embed is None:
                from ingest.models.backbones.backend_choice import load_on_fastest

                self._embed = load_on_fastest(self._load, "cpu")
            return self._embed(picture)

    def _load(self, backend: Backend) -> Callable[[Image.Image], Vector]:
        import torch

        from ingest.models.backbones.inputs import network_inputs
        from ingest.models.backbones.pretrained_weights import PretrainedWeights
        from ingest.models.backbones.siglip import AttentionPool, PatchEncoder

        weights = PretrainedWeights(self._models.file(SIGLIP))
        patches, pool = PatchEncoder(weights, backend, ranges={}), AttentionPool(weights, backend)

        @torch.inference_mode()
        def embed(picture: Image.Image) -> Vector:
            tokens = patches(torch.from_numpy(network_inputs(picture).embedder)[None])[0]
            return pool.over(tokens)(torch.ones(1, len(tokens)))[0].numpy()

        return embed
