"""Measures the activation ranges that the int8 networks need."""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import torch
from PIL import Image
from safetensors.torch import save_file
from torch import Tensor

from ingest.models.backbones.backend import FP32
from ingest.models.backbones.inputs import network_inputs
from ingest.models.backbones.networks import RANGES_FILE, Networks
from ingest.models.backbones.resnet import output_range
from ingest.models.pretrained import ModelStore
from training.photos import TrainingPhoto


def calibrate(photos: Sequence[TrainingPhoto], count: int = 48) -> None:
    chooser = random.Random(0)
    samples = (chooser.sample(photos, 6) for _ in range(count))
    # Training photos are small, so every other sample is a mosaic, as sharp as a real photo.
    images = (_mosaic(tiles) if number % 2 else tiles[0].open() for number, tiles in enumerate(samples))
    save_file(activation_ranges(images), RANGES_FILE)


def activation_ranges(images: Iterable[Image.Image]) -> dict[str, Tensor]:
    """Each channel's largest magnitude, at the output of each convolution and the input of each linear layer."""
    peaks: dict[str, list[Tensor]] = defaultdict(list)

    def recording_input(name: str, layer: Callable[[Tensor], Tensor]) -> Callable[[Tensor], Tensor]:
        def run(x: Tensor) -> Tensor:
            peaks[name].append(x.abs().amax((0, 1)))
            return layer(x)

        return run

    def recording_output(name: str, conv: Callable[..., Tensor]) -> Callable[..., Tensor]:
        def run(x: Tensor, **settings: Any) -> Tensor:
            x = conv(x, **settings)
            peaks[output_range(name)].append(x.abs().amax((0, 2, 3)))
            return x

        return run

    networks = Networks(ModelStore(), FP32)
    dense, convs = networks.patches.tower.dense, networks.detr.resnet.convs
    dense.update({name: recording_input(name, layer) for name, layer in dense.items()})
    convs.update({name: recording_output(name, conv) for name, conv in convs.items()})
    for image in images:
        networks([network_inputs(image)])
    return {name: torch.stack(each).amax(0).half() for name, each in peaks.items()}


def _mosaic(tiles: Sequence[TrainingPhoto]) -> Image.Image:
    sheet = Image.new("RGB", (672, 448))
    for index, tile in enumerate(tiles):
        sheet.paste(tile.open(), (index % 3 * 224, index // 3 * 224))
    return sheet
