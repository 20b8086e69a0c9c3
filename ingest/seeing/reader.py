"""Runs the tagger and the predicate model over one photo's feature maps."""

from __future__ import annotations

import torch

from ingest.pretrained import SIGLIP, ModelStore
from ingest.seeing.observation import Regions
from ingest.seeing.reading import REGION_FEATURES, Reading
from ingest.seeing.terms import terms
from ingest.vision.backend import Backend
from ingest.vision.checkpoint import Checkpoint
from ingest.vision.networks import FeatureMaps
from ingest.vision.siglip import AttentionPool
from kg.scene import Thing


class SceneReader:
    def __init__(self, models: ModelStore, backend: Backend) -> None:
        self._pool = AttentionPool(Checkpoint(models.file(SIGLIP)), backend)

    @torch.inference_mode()
    def __call__(self, maps: FeatureMaps) -> Reading:
        regions = Regions(maps, self._pool)
        seen = regions.observe()
        sure = seen.confidence > 0.8
        classes = terms().classes
        things = tuple(
            Thing(classes.names[kind], score, (x, y, right - x, bottom - y))
            for kind, score, (x, y, right, bottom) in zip(
                seen.kinds[sure].tolist(), seen.confidence[sure].tolist(), seen.boxes[sure].tolist(), strict=True
            )
        )
        tags = torch.zeros(len(classes)).index_put((terms().detected,), seen.presence)
        features = torch.cat([seen.regions[sure], regions.average(seen.boxes[sure])], 1)
        return Reading(things, (), (), (), tags, seen.embedding, seen.pooled, features, torch.zeros(0, REGION_FEATURES))
