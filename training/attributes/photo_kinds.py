"""Trains the head for black and white, blurry and dark photos, on training photos that are spoilt on purpose."""

from __future__ import annotations

import math
import random
from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F
from PIL import Image, ImageFilter
from torch import Tensor, nn

from ingest.models.attributes.pixels import photo_statistics
from training.fitting import fit

PHOTO_KINDS = ("blackAndWhite", "blurry", "dark")
_COPIES, _MOST_PHOTOS = 3, 1000


def fit_photo_kinds(head: nn.Module, photos: Sequence[Tensor]) -> dict[str, float]:
    """Returns the share of held-out copies that it gets right, for each kind."""
    chance = random.Random(0)
    copies = [_spoilt(pixels, chance) for pixels in photos[:_MOST_PHOTOS] for _ in range(_COPIES)]
    statistics = torch.stack([photo_statistics(pixels) for pixels, _ in copies])
    targets = torch.tensor([kinds for _, kinds in copies]).float()
    held = len(copies) // _COPIES // 6 * _COPIES
    mean, spread = statistics.mean(0), statistics.std(0)

    def loss(rows: Tensor) -> Tensor:
        return F.binary_cross_entropy_with_logits(head((statistics[rows + held] - mean) / spread), targets[rows + held])

    fit(head.parameters(), loss, len(copies) - held, epochs=40, batch=128, rate=0.01, decay=0.1)
    first = next(head.children())
    assert isinstance(first, nn.Linear)
    first.weight.data /= spread
    first.bias.data -= first.weight.data @ mean
    right = (head(statistics[:held]) > 0) == targets[:held].bool()
    return dict(zip(PHOTO_KINDS, right.float().mean(0).tolist(), strict=True))


def _spoilt(pixels: Tensor, chance: random.Random) -> tuple[Tensor, tuple[bool, bool, bool]]:
    """A copy, and which of PHOTO_KINDS it is. Slight faults are added too, and count as none."""
    grey, blurry = chance.random() < 0.2, chance.random() < 0.2
    rgb = _blurred(pixels, 1 + 3 * chance.random() ** 1.5 if blurry else chance.choice([0, 0, 0.4]), chance) / 255
    luma = (rgb @ torch.tensor([0.299, 0.587, 0.114]))[..., None]
    was_grey = bool((rgb - luma).abs().flatten()[::7].quantile(0.998) < 0.03)
    if grey:
        sepia = chance.choice([0, chance.uniform(0, 0.8)]) * torch.tensor([chance.uniform(0.4, 1), 0.05, -1.0])
        curve = chance.choice([luma * (1 - luma), torch.minimum(luma, 1 - luma) / 1.5])
        rgb = torch.lerp(luma + sepia * curve, rgb, chance.uniform(0, 0.02))
    rgb = rgb * chance.choice([1, 1, 1, chance.uniform(0.5, 1), 0.5 * chance.random() ** 1.5])
    light = rgb.mean(-1).flatten()[::7].quantile(torch.tensor([0.5, 0.9]))
    dark = bool(light[0] < 0.13 and light[1] < 0.36)
    noise = torch.randn(rgb.shape) * chance.choice([0, chance.uniform(0, 0.004)])
    return ((rgb + noise).clamp(0, 1) * 255).round().byte(), (grey or was_grey, blurry, dark)


def _blurred(pixels: Tensor, sigma: float, chance: random.Random) -> Tensor:
    """Out of focus, or shaken along a line."""
    image = Image.fromarray(pixels.numpy())
    if not sigma or chance.random() < 0.6:
        return torch.from_numpy(np.array(image.filter(ImageFilter.GaussianBlur(sigma)))).float()
    angle, steps = chance.uniform(0, math.pi), np.linspace(-2.5 * sigma, 2.5 * sigma, 13)
    shifts = [(round(step * math.sin(angle)), round(step * math.cos(angle))) for step in steps]
    side, margin = len(pixels), 11
    padded = F.pad(pixels.permute(2, 0, 1).float(), (margin,) * 4, "replicate").permute(1, 2, 0)
    moved = (padded[margin + y : margin + y + side, margin + x : margin + x + side] for y, x in shifts)
    return sum(moved, torch.zeros(())) / len(shifts)
