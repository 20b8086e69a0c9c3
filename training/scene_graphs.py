"""The product's own scene graphs of the cached photos, so that the captioner trains on what ingest will see."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import torch

from ingest.models.backbones.backend_choice import choose_backend
from ingest.models.pretrained import ModelStore
from ingest.models.scene_graph.generator import SceneGraphGenerator
from ingest.models.scene_graph.result import SceneGraph
from training.feature_cache import FeatureCache


def cached_scene_graphs(cache: Path, keys: Sequence[str]) -> dict[str, SceneGraph]:
    """Kept in `scene-graphs.pt`, which training the tagger or the predicate model deletes."""
    path = cache / "scene-graphs.pt"
    known: dict[str, SceneGraph] = torch.load(path, weights_only=False) if path.exists() else {}
    if missing := [key for key in keys if key not in known]:
        generate, features = SceneGraphGenerator(ModelStore(), choose_backend("cpu")), FeatureCache(cache)
        known |= {key: generate(features[key]) for key in missing}
        torch.save(known, path.with_suffix(".part"))
        path.with_suffix(".part").replace(path)
    return {key: known[key] for key in keys}
