"""What the pretrained networks alone say of a photo: its boxes, and features for any region of it."""

from __future__ import annotations

from typing import NamedTuple

import torch
from torch import Tensor

from ingest.models.backbones.layers import finite
from ingest.models.backbones.networks import FeatureMaps
from ingest.models.backbones.siglip import PATCH, SIDE, AttentionPool
from ingest.models.scene_graph import geometry
from ingest.models.scene_graph.label_ids import label_ids
from ingest.models.thresholds import FAINTEST_DETECTION, MOST_DETECTIONS

_TILES = torch.tensor([[x, y, x + 0.4, y + 0.4] for x in (0, 0.3, 0.6) for y in (0, 0.3, 0.6)])


class DetectedRegions(NamedTuple):
    """The detector's boxes in one photo, with embeddings of them, of the photo and of nine tiles."""

    embedding: Tensor  # (EMBEDDING_SIZE,)
    pooled: Tensor  # (2048,)
    tiles: Tensor  # (9, EMBEDDING_SIZE)
    boxes: Tensor  # (boxes, 4), surest first
    kinds: Tensor  # (boxes,) class numbers
    confidence: Tensor  # (boxes,)
    presence: Tensor  # (80,): each detector class's best probability in any box
    regions: Tensor  # (boxes, EMBEDDING_SIZE)
    aspect: float


class Regions:
    """Pools one photo's feature maps over boxes."""

    def __init__(self, maps: FeatureMaps, pool: AttentionPool) -> None:
        for output in (maps.probabilities, maps.boxes, maps.states, maps.grid, maps.pooled):
            finite(output, "DETR")
        self._maps = maps
        self._pool = pool.over(maps.tokens)

    def embed(self, boxes: Tensor) -> Tensor:
        """SigLIP 2 unit vectors, (boxes, EMBEDDING_SIZE)."""
        cells = SIDE // PATCH
        return self._pool(geometry.cover(boxes, cells, cells))

    def average(self, boxes: Tensor) -> Tensor:
        """The mean of the detector's map, (boxes, 256)."""
        grid = self._maps.grid
        cover = geometry.cover(boxes, grid.shape[0], grid.shape[1])
        return cover / cover.sum(1, keepdim=True) @ grid.flatten(0, 1).float()

    def detect(self) -> DetectedRegions:
        maps = self._maps
        probabilities, boxes = maps.probabilities, geometry.from_centres(maps.boxes)
        confidence, labels = probabilities.max(1)
        order = confidence.argsort(descending=True, stable=True)
        order = order[(confidence[order] >= FAINTEST_DETECTION) & (geometry.area(boxes[order]) > 0)]
        # The detector sometimes draws one thing twice.
        twins = (geometry.iou(boxes[order, None], boxes[order]) > 0.7) & (labels[order, None] == labels[order])
        kept = order[~twins.tril(-1).any(1)][:MOST_DETECTIONS]
        embedded = self.embed(torch.cat([geometry.WHOLE_PHOTO[None], _TILES, boxes[kept]]))
        whole, tiles, regions = embedded.split([1, len(_TILES), len(kept)])
        return DetectedRegions(
            embedding=whole[0],
            pooled=maps.pooled,
            tiles=tiles,
            boxes=boxes[kept],
            kinds=label_ids().detected[labels[kept]],
            confidence=confidence[kept],
            presence=probabilities.amax(0),
            regions=regions,
            aspect=maps.aspect,
        )
