"""The product's own scene graphs of the cached photos, so that the captioner trains on what ingest will see."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import torch

from ingest.pretrained import ModelStore
from ingest.seeing.reader import SceneReader
from ingest.seeing.reading import Reading
from ingest.vision.backend import choose_backend
from training.feature_cache import FeatureCache


def cached_readings(cache: Path, keys: Sequence[str]) -> dict[str, Reading]:
    """Kept in `readings.pt`, which training the tagger or the predicate model deletes."""
    path = cache / "readings.pt"
    known: dict[str, Reading] = torch.load(path, weights_only=False) if path.exists() else {}
    if missing := [key for key in keys if key not in known]:
        read, features = SceneReader(ModelStore(), choose_backend("cpu")), FeatureCache(cache)
        known |= {key: read(features[key]) for key in missing}
        torch.save(known, path.with_suffix(".part"))
        path.with_suffix(".part").replace(path)
    return {key: known[key] for key in keys}
