"""The networks' output for each training photo, computed once and kept on disk."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch
from rich.progress import track
from safetensors.torch import load_file, save_file

from ingest.models.backbones.backend_choice import choose_backend
from ingest.models.backbones.inputs import network_inputs
from ingest.models.backbones.networks import FeatureMaps, Networks
from ingest.models.pretrained import ModelStore
from training.photos import TrainingPhoto


class FeatureCache:
    """The backbones' feature maps on disk, in half precision, by each photo's key."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder / "maps"

    def __contains__(self, key: str) -> bool:
        return self._path(key).exists()

    def __getitem__(self, key: str) -> FeatureMaps:
        stored = load_file(self._path(key))
        aspect = float(stored.pop("aspect"))
        return FeatureMaps(**{name: tensor.float() for name, tensor in stored.items()}, aspect=aspect)

    def fill(self, photos: Sequence[TrainingPhoto], workers: int) -> None:
        """Extract whatever is missing. Safe to interrupt."""
        networks = Networks(ModelStore(), choose_backend())
        threads = torch.get_num_threads()
        torch.set_num_threads(1)

        def extract(photo: TrainingPhoto) -> None:
            image = photo.open()
            if photo.aspect:
                image = image.resize((round(448 * photo.aspect**0.5), round(448 / photo.aspect**0.5)))
            maps = networks([network_inputs(image)])[0]
            path = self._path(photo.key)
            path.parent.mkdir(parents=True, exist_ok=True)
            tensors = {name: torch.as_tensor(v).half().contiguous() for name, v in maps._asdict().items()}
            save_file(tensors, path.with_suffix(".part"))
            path.with_suffix(".part").replace(path)

        missing = [photo for photo in photos if photo.key not in self]
        with ThreadPoolExecutor(workers) as pool:
            for _ in track(pool.map(extract, missing), "Extracting features", len(missing)):
                pass
        torch.set_num_threads(threads)

    def _path(self, key: str) -> Path:
        return self._folder / f"{key}.safetensors"
