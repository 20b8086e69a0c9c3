"""Statistics of a photo's pixels: each patch's colours, and the whole photo's tint, light and sharpness."""

from __future__ import annotations

import torch
import torch.nn.functional as F
from torch import Tensor

from ingest.models.backbones.siglip import PATCH, SIDE

CELLS = SIDE // PATCH
_HUES, _GREYS = 18, 8
_CHROMA_STEPS, _VALUE_STEPS = torch.tensor([0.06, 0.16, 0.36]), torch.tensor([0.35, 0.68])
COLOUR_BINS = _GREYS + _HUES * 3 * 3
PHOTO_STATISTICS = 25
_TILE = 28


def colour_histograms(pixels: Tensor) -> Tensor:
    """(patches, COLOUR_BINS) by hue, chroma and value, from (SIDE, SIDE, 3) bytes. Each row sums to 1."""
    rgb = pixels[::2, ::2].float() / 255
    value, chroma = rgb.amax(-1), rgb.amax(-1) - rgb.amin(-1)
    red, green, blue = rgb.unbind(-1)
    hue = (torch.atan2(3**0.5 * (green - blue), 2 * red - green - blue) * _HUES / (2 * torch.pi)).round() % _HUES
    strength = torch.bucketize(chroma, _CHROMA_STEPS)
    coloured = _GREYS + (hue.long() * 3 + strength - 1) * 3 + torch.bucketize(value, _VALUE_STEPS)
    bins = coloured.where(strength > 0, (value * _GREYS).long().clamp_max(_GREYS - 1))
    by_patch = bins.view(CELLS, PATCH // 2, CELLS, PATCH // 2).transpose(1, 2).reshape(CELLS**2, -1)
    return torch.zeros(CELLS**2, COLOUR_BINS).scatter_add_(
        1, by_patch, torch.full(by_patch.shape, 1 / by_patch.shape[1])
    )


def photo_statistics(pixels: Tensor) -> Tensor:
    """(PHOTO_STATISTICS,), from (SIDE, SIDE, 3) bytes."""
    rgb = pixels.float() / 255
    luma = rgb @ torch.tensor([0.299, 0.587, 0.114])
    light = luma[::4, ::4].flatten().quantile(torch.tensor([0.05, 0.5, 0.75, 0.9, 0.99]))
    return torch.cat([light, _tint(rgb[::4, ::4].flatten(0, 1), luma[::4, ::4].flatten()), _sharpness(luma)])


def _tint(rgb: Tensor, luma: Tensor) -> Tensor:
    """How much colour there is, and how much is left once a tint such as sepia is taken out."""
    chroma = torch.stack([rgb[:, 0] - luma, rgb[:, 2] - luma], 1)
    powers = luma[:, None] ** torch.arange(3)
    tint = powers @ torch.linalg.solve(powers.T @ powers + 1e-3 * torch.eye(3), powers.T @ chroma)
    sizes = torch.stack([chroma, chroma - tint]).norm(dim=-1)
    spread = sizes.quantile(torch.tensor([0.5, 0.95, 0.998]), dim=1).flatten()
    return torch.cat([(spread + 0.002).log(), 10 * chroma.mean(0)])


def _sharpness(luma: Tensor) -> Tensor:
    """Fine detail against coarse, in the sharpest tiles: a soft background does not make a photo blurry.

    It is measured in four directions, because a shaken camera blurs only along one.
    """
    margin = 4

    def bend(down: int, across: int) -> Tensor:
        before, centre, after = (
            luma[margin + n * down : SIDE - margin + n * down, margin + n * across : SIDE - margin + n * across]
            for n in (-1, 0, 1)
        )
        return before + after - 2 * centre

    directions = ((0, 1), (1, 0), (1, 1), (1, -1))
    bends = torch.stack([bend(step * down, step * across) for step in (1, 4) for down, across in directions])
    fine, coarse = F.avg_pool2d(bends.square(), _TILE, ceil_mode=True).flatten(1).sqrt().chunk(2)
    ratio = fine / (coarse + 0.03)
    measures = [ratio.topk(3).values.mean(1), fine.sum(1) / (coarse.sum(1) + 0.01), coarse.amax(1)]
    ranked = [torch.cat([measure[:2].sort().values, measure[2:].sort().values]) for measure in measures]
    return (torch.cat(ranked) + 0.005).log()
