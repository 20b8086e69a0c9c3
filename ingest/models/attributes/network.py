"""The attribute model: small heads over SigLIP 2's frozen patch tokens and the pixels' own colours."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ingest.models.attributes.pixels import CELLS, COLOUR_BINS, PHOTO_STATISTICS
from ingest.models.backbones.siglip import WIDTH
from ingest.models.pretrained import WEIGHTS
from ingest.models.scene_graph import geometry
from ingest.models.weight_files import read_weights

WEIGHTS_FILE = WEIGHTS / "attributes.safetensors"
PARTS = {"top": "Shirt", "legs": "Pants", "head": "Hat", "feet": "Shoe"}
"""Where on a person a garment is worn, and the class that is looked for there."""
ANYWHERE, OWN_BOX = len(PARTS), len(PARTS) + 1
"""Beside the parts, the other places in a box where a thing may lie."""
SHAPE_FEATURES = 6
_KEY_SIZE = 48
_COSINE_SCALE = 40.0


class AttributeLabels(NamedTuple):
    """The names of the model's rows and outputs. They are stored with its weights."""

    classes: Sequence[str]
    colours: Sequence[str]
    doings: Sequence[str]
    garments: Sequence[str]
    photo_kinds: Sequence[str]


class Queries(NamedTuple):
    """Things to find in one photo, a row each."""

    kinds: Tensor
    """Positions in `AttributeLabels.classes`."""
    boxes: Tensor
    """Where to look: the thing's box, its wearer's, or the whole photo."""
    places: Tensor
    """Where in that box: a position in PARTS, ANYWHERE or OWN_BOX."""


class Views(NamedTuple):
    """What was found for each query."""

    kinds: Tensor
    token: Tensor
    """The mean of its patch tokens."""
    embedding: Tensor
    histogram: Tensor
    shape: Tensor
    """Of the box that it was looked for in."""
    box: Tensor
    """Where it was found."""


class HeadInputs(NamedTuple):
    """The arguments of a `TextHead`."""

    embeddings: Tensor  # (things, embeddings, WIDTH)
    extras: Tensor


def box_shapes(boxes: Tensor, aspect: Tensor | float) -> Tensor:
    """(boxes, SHAPE_FEATURES). Mirroring the photo changes none of them."""
    width, height = (boxes[:, 2:] - boxes[:, :2]).clamp_min(0.01).T
    off_centre = (boxes[:, 0] + boxes[:, 2] - 1).abs()
    cut_off = (boxes[:, 3] > 0.97).float()
    size = (width * height).log() / 2 + 1
    return torch.stack([size, (width * aspect / height).log(), height, boxes[:, 1], cut_off, off_centre], 1)


class Locator(nn.Module):
    """Attention over the patches: which of them show a class, and where in a person's box each part lies."""

    def __init__(self) -> None:
        super().__init__()
        self.key = nn.Linear(WIDTH, _KEY_SIZE, bias=False)
        self.query = nn.Linear(WIDTH, _KEY_SIZE)
        self.position = nn.Sequential(nn.Linear(2 + SHAPE_FEATURES, 16), nn.GELU(), nn.Linear(16, len(PARTS) + 1))

    def forward(self, keys: Tensor, texts: Tensor, boxes: Tensor, places: Tensor, shapes: Tensor) -> Tensor:
        """Log attention, (queries, patches), from each query's photo's `keys` and its class's text vector."""
        cells = (torch.arange(CELLS) + 0.5) / CELLS
        centres = torch.cartesian_prod(cells, cells).flip(1)
        size = (boxes[:, 2:] - boxes[:, :2]).clamp_min(1 / CELLS)
        offsets = 2 * (centres - (boxes[:, None, :2] + boxes[:, None, 2:]) / 2) / size[:, None]
        across, down = offsets.clamp(-2, 2).unbind(-1)
        where = torch.cat([torch.stack([across.abs(), down], -1), shapes[:, None].expand(-1, CELLS**2, -1)], -1)
        # A thing fills the middle of its own box, and the corners show the background.
        priors = torch.cat([3 * self.position(where), -(across**2 + down**2)[..., None]], -1)
        content = (keys @ self.query(4 * texts)[..., None])[..., 0] / _KEY_SIZE**0.5
        prior = priors[torch.arange(len(places)), :, places]
        logits: Tensor = content + prior + geometry.cover(boxes, CELLS, CELLS).log()
        return logits.log_softmax(-1)


class TextHead(nn.Module):
    """One logit for each label, from a few embeddings of a thing.

    All labels weigh their cosines with the label's text vector alike, so a label with few examples works too.
    `own` is what each label learns beyond that, and `extra` reads whatever else is known.
    """

    texts: Tensor
    centres: Tensor
    calibration: Tensor
    """Platt's slope and offset, fitted on photos that the rest was not."""

    def __init__(self, labels: int, embeddings: int, extras: int, hidden: int = 32) -> None:
        super().__init__()
        self.register_buffer("texts", torch.zeros(labels, WIDTH))
        self.register_buffer("centres", torch.zeros(embeddings, WIDTH))
        self.register_buffer("calibration", torch.tensor([1.0, 0.0]))
        self.shared = nn.Parameter(torch.full((embeddings, 2), 0.3))
        self.own = nn.Parameter(torch.zeros(labels, embeddings * WIDTH))
        self.bias = nn.Parameter(torch.zeros(labels))
        self.extra = nn.Sequential(nn.Linear(extras, hidden), nn.GELU(), nn.Linear(hidden, labels, bias=False))

    def forward(self, embeddings: Tensor, extras: Tensor) -> Tensor:
        centred = embeddings - self.centres
        cosines = centred @ self.texts.T * _COSINE_SCALE
        lead = cosines - cosines.logsumexp(-1, keepdim=True)
        by_text = (cosines * self.shared[:, :1] + lead * self.shared[:, 1:]).sum(1)
        logits: Tensor = by_text + 4 * centred.flatten(1) @ self.own.T + self.extra(extras) + self.bias
        return logits * self.calibration[0] + self.calibration[1]


class AttributeNetwork(nn.Module):
    """All the heads.

    `doing` and `worn` give the logit that one of five captions would mention it. `garment` gives the logit of each
    class where a garment is mentioned, and `colour` that of each colour where a colour is.
    """

    class_texts: Tensor
    class_traits: Tensor
    """(WIDTH, 8): the main directions of the class text vectors."""

    def __init__(self, labels: AttributeLabels) -> None:
        super().__init__()
        self.labels = labels
        self.register_buffer("class_texts", torch.zeros(len(labels.classes), WIDTH))
        self.register_buffer("class_traits", torch.zeros(WIDTH, 8))
        self.locator = Locator()
        self.colour = TextHead(len(labels.colours), 2, COLOUR_BINS + 8 + 1, hidden=96)
        self.doing = TextHead(len(labels.doings), 2, SHAPE_FEATURES + 2)
        self.worn = nn.ModuleList(TextHead(1, 2, SHAPE_FEATURES + 1, hidden=8) for _ in PARTS)
        self.garment = TextHead(len(labels.garments), 3, len(PARTS), hidden=8)
        self.photo_kind = nn.Sequential(
            nn.Linear(PHOTO_STATISTICS, 48), nn.GELU(), nn.Linear(48, len(labels.photo_kinds))
        )


def load_network() -> AttributeNetwork:
    tensors, notes = read_weights(WEIGHTS_FILE)
    network = AttributeNetwork(AttributeLabels(**notes))
    network.load_state_dict(tensors)
    return network.eval().requires_grad_(False)
