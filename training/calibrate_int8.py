"""Measures the activation ranges that the int8 networks need."""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Sequence

import torch
from PIL import Image
from safetensors.torch import save_file
from torch import Tensor

from ingest.models.backbones.backend import FP32
from ingest.models.backbones.inputs import network_inputs
from ingest.models.backbones.networks import RANGES_FILE, Networks
from ingest.models.pretrained import ModelStore
from training.photos import TrainingPhoto


def calibrate(photos: Sequence[TrainingPhoto], count: int = 48) -> None:
    seen: dict[str, list[Tensor]] = defaultdict(list)

    def probe(name: str, activations: Tensor) -> None:
        seen[name].append(activations.abs().flatten(0, -2).amax(0))

    networks = Networks(ModelStore(), FP32, probe)
    chooser = random.Random(0)
    for number in range(count):
        # Training photos are small, so every other sample is a mosaic, as sharp as a real photo.
        tiles = chooser.sample(photos, 6)
        networks([network_inputs(_mosaic(tiles) if number % 2 else tiles[0].open())])
    save_file({name: torch.stack(peaks).amax(0).half() for name, peaks in seen.items()}, RANGES_FILE)


def _mosaic(tiles: Sequence[TrainingPhoto]) -> Image.Image:
    sheet = Image.new("RGB", (672, 448))
    for index, tile in enumerate(tiles):
        sheet.paste(tile.open(), (index % 3 * 224, index // 3 * 224))
    return sheet
