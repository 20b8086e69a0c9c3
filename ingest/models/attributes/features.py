"""Turns one photo's patch tokens and pixels into the inputs of the attribute model's heads."""

from __future__ import annotations

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from ingest.models.attributes.network import PARTS, AttributeNetwork, HeadInputs, Queries, Views, box_shapes
from ingest.models.attributes.pixels import CELLS, colour_histograms
from ingest.models.attributes.thresholds import SHARPENING
from ingest.models.backbones.siglip import AttentionPool
from ingest.models.scene_graph import geometry


class Patches(NamedTuple):
    """One photo as SigLIP 2 saw it."""

    tokens: Tensor
    pixels: Tensor
    aspect: float


class GarmentInputs(NamedTuple):
    """One row for each of some people's PARTS, a person at a time."""

    worn: HeadInputs
    garment: HeadInputs
    colour: HeadInputs
    boxes: Tensor


class PhotoFeatures:
    """Pools one photo's patches for the heads."""

    def __init__(self, patches: Patches, pool: AttentionPool, network: AttributeNetwork) -> None:
        self._network, self._aspect = network, patches.aspect
        self._pool = pool.over(patches.tokens)
        self._tokens, self._histograms = patches.tokens.cpu().float(), colour_histograms(patches.pixels)
        self._keys = network.locator.key(self._tokens)
        self._whole = self.embed(geometry.WHOLE_PHOTO[None])

    def embed(self, boxes: Tensor) -> Tensor:
        """SigLIP 2 unit vectors, (boxes, 768)."""
        return self._pool(geometry.cover(boxes, CELLS, CELLS))

    def doing_inputs(self, boxes: Tensor, regions: Tensor, is_person: Tensor, prominence: Tensor) -> HeadInputs:
        """`prominence` is each box's area over that of the photo's largest person or animal."""
        extras = torch.cat([box_shapes(boxes, self._aspect), torch.stack([is_person, prominence.sqrt()], 1)], 1)
        return HeadInputs(torch.stack([regions, self._whole.expand_as(regions)], 1), extras)

    def colour_inputs(self, queries: Queries) -> HeadInputs:
        return self._colour_inputs(self._views(queries))

    def garment_inputs(self, boxes: Tensor, regions: Tensor, prominence: Tensor) -> GarmentInputs:
        classes = self._network.labels.classes
        kinds = torch.tensor([classes.index(kind) for kind in PARTS.values()]).repeat(len(boxes))
        parts = torch.arange(len(PARTS)).repeat(len(boxes))
        boxes, regions, prominence = (each.repeat_interleave(len(PARTS), 0) for each in (boxes, regions, prominence))
        views = self._views(Queries(kinds, boxes, parts))
        embeddings = torch.stack([views.embedding, regions, self._whole.expand_as(regions)], 1)
        return GarmentInputs(
            worn=HeadInputs(embeddings[:, :2], torch.cat([views.shape, prominence.sqrt()[:, None]], 1)),
            garment=HeadInputs(embeddings, F.one_hot(parts, len(PARTS)).float()),
            colour=self._colour_inputs(views),
            boxes=views.box,
        )

    def _views(self, queries: Queries) -> Views:
        shapes, texts = box_shapes(queries.boxes, self._aspect), self._network.class_texts[queries.kinds]
        logits = self._network.locator(self._keys, texts, queries.boxes, queries.places, shapes)
        attention = (SHARPENING * logits).softmax(-1)
        return Views(
            kinds=queries.kinds,
            token=attention @ self._tokens,
            embedding=self._pool(attention + 1e-12),
            histogram=attention @ self._histograms,
            shape=shapes,
            box=_extent(attention, queries.boxes),
        )

    def _colour_inputs(self, views: Views) -> HeadInputs:
        traits = 3 * self._network.class_texts[views.kinds] @ self._network.class_traits
        embeddings = torch.stack([views.embedding, F.normalize(views.token, dim=-1)], 1)
        return HeadInputs(embeddings, torch.cat([3 * views.histogram.sqrt(), traits, views.shape[:, :1]], 1))


def _extent(attention: Tensor, within: Tensor) -> Tensor:
    """The boxes that have the attention's mean and variance."""
    grid, cells = attention.view(-1, CELLS, CELLS), (torch.arange(CELLS) + 0.5) / CELLS
    marginals = torch.stack([grid.sum(1), grid.sum(2)], 1)
    centre = marginals @ cells
    reach = (3 * (marginals @ cells**2 - centre**2).clamp_min(0) + 0.25 / CELLS**2).sqrt()
    return torch.cat([centre - reach, centre + reach], 1).clamp(within[:, :2].repeat(1, 2), within[:, 2:].repeat(1, 2))
