"""Both networks behind one call: resized pixels in, feature maps out."""

from __future__ import annotations

import logging
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor

from ingest.models.backbones.backend import Backend
from ingest.models.backbones.detr import Detr
from ingest.models.backbones.inputs import NetworkInputs
from ingest.models.backbones.pretrained_weights import PretrainedWeights
from ingest.models.backbones.siglip import PatchEncoder
from ingest.models.pretrained import DETR, SIGLIP, WEIGHTS, ModelStore

RANGES_FILE = WEIGHTS / "int8-ranges.safetensors"
_INT8_BATCH, _GPU_BATCH = 4, 16
_log = logging.getLogger(__name__)

Output = TypeVar("Output")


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
    """DETR and SigLIP 2's image side, loaded on one backend. The tokens stay on its `after_backbones`."""

    def __init__(self, models: ModelStore, backend: Backend) -> None:
        self.backend = backend
        ranges = dict(PretrainedWeights(RANGES_FILE)) if backend.int8 else {}
        self.detr = Detr(PretrainedWeights(models.file(DETR)), backend, ranges)
        self.patches = PatchEncoder(PretrainedWeights(models.file(SIGLIP)), backend, ranges)
        on_cpu = backend.device.type == "cpu"
        # Each core has a batch of its own. In int8, reading the weights is a large enough share to be worth sharing.
        self.batch_size = _INT8_BATCH if backend.int8 else 1 if on_cpu else _GPU_BATCH
        # Threads take turns on a GPU, so that none runs out of memory because of the others.
        self._turn = nullcontext() if on_cpu else threading.Lock()

    def __call__(self, photos: Sequence[NetworkInputs]) -> list[FeatureMaps]:
        return self._in_batches(self._feature_maps, photos)

    def patch_tokens(self, photos: Sequence[NetworkInputs]) -> list[Tensor]:
        """SigLIP 2's output alone."""
        return self._in_batches(self._tokens, photos)

    @torch.inference_mode()
    def _in_batches(
        self, run: Callable[[Sequence[NetworkInputs]], Iterable[Output]], photos: Sequence[NetworkInputs]
    ) -> list[Output]:
        """The batch size halves, for good, when memory runs out."""
        outputs: list[Output] = []
        while len(outputs) < len(photos):
            with self._turn:
                batch = photos[len(outputs) : len(outputs) + self.batch_size]
                try:
                    outputs += run(batch)
                except RuntimeError as error:
                    # CUDA's error has a class of its own, but MPS's has only these words.
                    if len(batch) == 1 or "out of memory" not in str(error):
                        raise
                    self.batch_size = len(batch) // 2
                    _log.info("The device ran out of memory. Batches now hold %d photos.", self.batch_size)
        return outputs

    def _feature_maps(self, photos: Sequence[NetworkInputs]) -> list[FeatureMaps]:
        tokens = self._tokens(photos)
        by_shape = defaultdict(list)
        for index, photo in enumerate(photos):
            by_shape[photo.detector.shape].append(index)
        maps = {}
        for indices in by_shape.values():
            # Fetched for the whole batch, since each wait for a GPU costs more than the little that is done with them.
            found = [part.cpu() for part in self.detr(self._upload([photos[i].detector for i in indices]))]
            for i, probabilities, boxes, states, grid, pooled in zip(indices, *found, strict=True):
                maps[i] = FeatureMaps(probabilities, boxes, states, grid, pooled, tokens[i], photos[i].aspect)
        return [maps[i] for i in range(len(photos))]

    def _tokens(self, photos: Sequence[NetworkInputs]) -> Tensor:
        return self.patches(self._upload([photo.embedder for photo in photos])).to(self.backend.after_backbones.device)

    def _upload(self, arrays: list[np.ndarray]) -> Tensor:
        batch = torch.from_numpy(np.stack(arrays))
        if self.backend.device.type == "cuda":
            return batch.pin_memory().to(self.backend.device, non_blocking=True)
        return batch.to(self.backend.device)
