"""Both networks behind one call: resized pixels in, feature maps out."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ingest.models.backbones.backend import Backend
from ingest.models.backbones.checkpoint import Checkpoint
from ingest.models.backbones.detr import Detr
from ingest.models.backbones.inputs import NetworkInputs
from ingest.models.backbones.siglip import PatchEncoder
from ingest.models.pretrained import DETR, SIGLIP, WEIGHTS, ModelStore

RANGES_FILE = WEIGHTS / "int8-ranges.safetensors"


class FeatureMaps(NamedTuple):
    """One photo's share of `Detections`, and its SigLIP 2 patch tokens."""

    probabilities: Tensor
    boxes: Tensor
    states: Tensor
    grid: Tensor
    pooled: Tensor
    tokens: Tensor
    aspect: float


class Networks:
    """DETR and SigLIP 2's image side, loaded on one backend."""

    def __init__(self, models: ModelStore, backend: Backend) -> None:
        self.backend = backend
        ranges = dict(Checkpoint(RANGES_FILE)) if backend.int8 else {}
        self.detr = Detr(Checkpoint(models.file(DETR)), backend, ranges)
        self.patches = PatchEncoder(Checkpoint(models.file(SIGLIP)), backend, ranges)

    @torch.inference_mode()
    def __call__(self, photos: Sequence[NetworkInputs]) -> list[FeatureMaps]:
        tokens = self.patch_tokens(photos)
        by_shape = defaultdict(list)
        for index, photo in enumerate(photos):
            by_shape[photo.detector.shape].append(index)
        maps = {}
        for indices in by_shape.values():
            found = self.detr(self._upload([photos[i].detector for i in indices]))
            for i, probabilities, boxes, states, grid, pooled in zip(indices, *found, strict=True):
                maps[i] = FeatureMaps(probabilities, boxes, states, grid, pooled, tokens[i], photos[i].aspect)
        return [maps[i] for i in range(len(photos))]

    @torch.inference_mode()
    def patch_tokens(self, photos: Sequence[NetworkInputs]) -> Tensor:
        return self.patches(self._upload([photo.embedder for photo in photos]))

    def _upload(self, arrays: list[np.ndarray]) -> Tensor:
        batch = torch.from_numpy(np.stack(arrays))
        if self.backend.device.type == "cuda":
            return batch.pin_memory().to(self.backend.device, non_blocking=True)
        return batch.to(self.backend.device)
