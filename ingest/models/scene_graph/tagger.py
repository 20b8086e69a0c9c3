"""Which classes a photo holds, which boxes are real, and which finer classes each box has."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from ingest.models.scene_graph import geometry
from ingest.models.scene_graph.detections import DetectedRegions
from ingest.models.scene_graph.label_ids import terms
from ingest.models.thresholds import MENTION_TO_PRESENCE

_SHARPNESS = 40.0
"""Brings SigLIP 2's cosines, which differ by hundredths, to about unit size."""
TAG_CLUES, BOX_CLUES, FINER_CLUES = 9, 12, 7


def logit(probability: Tensor) -> Tensor:
    return probability.logit(1e-4)


class ClassEmbeddings(nn.Module):
    """What each class looks like, by its SigLIP 2 text embedding, and what an average photo looks like."""

    classes: Tensor
    mean_embedding: Tensor
    mean_pooled: Tensor
    spread_pooled: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("classes", torch.zeros(len(terms().classes), 768))
        self.register_buffer("mean_embedding", torch.zeros(768))
        self.register_buffer("mean_pooled", torch.zeros(2048))
        self.register_buffer("spread_pooled", torch.ones(2048))
        is_a = terms().classes.is_a
        self._unrelated = ~(is_a | is_a.T)
        self._kind_of_detected = is_a[:, terms().detected]
        self._holds_detected = is_a[terms().detected].T

    def likeness(self, embeddings: Tensor) -> Tensor:
        return embeddings @ self.classes.T * _SHARPNESS

    def detector(self, text: Tensor) -> tuple[Tensor, float]:
        """Weights and bias over a photo's embedding, for a class that has only its text embedding.

        The factors are a logistic regression's, over the classes that are rare in the training photos.
        """
        weights = _SHARPNESS * (2.2 * text - 1.24 * self.classes.mean(0))
        return weights, float(-0.97 * _SHARPNESS * text @ self.mean_embedding - 6.9)

    def features(self, seen: DetectedRegions) -> Tensor:
        """Eq. 2's x: the photo's embedding and the ResNet's mean, both centred."""
        pooled = (seen.pooled.sqrt() - self.mean_pooled) / self.spread_pooled
        return torch.cat([(seen.embedding - self.mean_embedding) * 4, pooled / 45])

    def tag_clues(self, seen: DetectedRegions) -> Tensor:
        """(classes, TAG_CLUES). They mean the same for every class, so a class with no examples works too."""
        whole, usual = self.likeness(seen.embedding), self.likeness(self.mean_embedding)
        parts = self.likeness(torch.cat([seen.tiles, seen.regions[seen.confidence > 0.5]]))
        unusual = whole - usual
        detector = logit(seen.presence) / 4 + 0.5
        within, holds = self._kind_of_detected, self._holds_detected
        detected = torch.where(holds, detector, -9).amax(1).where(holds.any(1), 0)
        needs = torch.where(within, detector, -9).amax(1).where(within.any(1) & ~holds.any(1), 0)
        clues = [
            whole - 1,
            unusual,
            whole - whole.topk(5).values.mean() + 2,
            unusual - unusual.topk(5).values.mean() + 2,
            parts.amax(0) - whole,
            (parts - parts.topk(5).values.mean(1, keepdim=True)).amax(0) + 1.5,
            detected,
            detected.relu(),
            needs.clamp_max(1),
        ]
        return torch.stack(clues, -1)

    def box_clues(self, seen: DetectedRegions, tags: Tensor) -> Tensor:
        """(boxes, BOX_CLUES), given the photo's tag logits."""
        likeness = self.likeness(seen.regions)
        own = likeness.where(terms().classes.is_a.T[seen.kinds], -99).amax(1)
        rival = likeness.where(self._unrelated[seen.kinds], -99).amax(1)
        areas = geometry.area(seen.boxes)
        surer = torch.ones(len(areas), len(areas)).tril(-1) * seen.confidence
        same = seen.kinds[:, None] == seen.kinds
        overlap = geometry.iou(seen.boxes[:, None], seen.boxes) * surer
        shared = geometry.intersection(seen.boxes[:, None], seen.boxes) * surer * same
        worst = [overlap * same, overlap * ~same, shared / areas[:, None], shared / areas]
        clues = [
            logit(seen.confidence) / 3,
            tags[seen.kinds].clamp(-6, 6) / 3,
            own - 2,
            own - rival,
            own - self.likeness(self.mean_embedding)[seen.kinds],
            areas.log() / 2 + 2,
            (surer * same).sum(1).log1p(),
            (seen.kinds == terms().classes.number["Person"]).float(),
            *(2 * nn.functional.pad(matrix, (0, 1)).amax(1) for matrix in worst),
        ]
        return torch.stack(clues, -1)

    def finer_clues(self, seen: DetectedRegions, tags: Tensor) -> Tensor:
        """(boxes, classes, FINER_CLUES). Only the entries for kinds of a box's own class mean anything."""
        likeness = self.likeness(seen.regions)
        options = terms().classes.is_a.T[seen.kinds]
        areas = geometry.area(seen.boxes) * seen.confidence
        same = (seen.kinds[:, None] == seen.kinds).float()
        share = (areas / (same @ areas))[:, None]
        tag = tags.clamp(-6, 4) / 3
        clues = [
            likeness - likeness.gather(1, seen.kinds[:, None]),
            likeness - likeness.where(options, -99).amax(1, keepdim=True),
            likeness - self.likeness(seen.embedding),
            tag,
            tag * share,
            share,
            areas.log()[:, None] / 4 + 0.5,
        ]
        return torch.stack(torch.broadcast_tensors(*clues), -1)


class SigmoidHead(nn.Module):
    """Eq. 1-2, t = sigmoid(Wx + b), returned as logits.

    W starts from the classes' text embeddings, which the clues carry; `own` is what each class learns beyond that.
    """

    def __init__(self, clues: int, features: int) -> None:
        super().__init__()
        self.shared = nn.Linear(clues, 1)
        self.own = nn.Linear(features, len(terms().classes))
        nn.init.zeros_(self.own.weight)
        nn.init.zeros_(self.own.bias)

    def forward(self, clues: Tensor, features: Tensor) -> Tensor:
        logits: Tensor = (clues @ self.shared.weight[0] + self.shared.bias) + self.own(features)
        return logits


class Tagger(nn.Module):
    rarity: Tensor
    """For each class: 1 where no training photo shows it, and near 0 where many do."""

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("rarity", torch.ones(len(terms().classes)))
        self.looks = ClassEmbeddings()
        self.photo = SigmoidHead(TAG_CLUES, 768 + 2048)
        self.finer = SigmoidHead(FINER_CLUES, 768)
        self.box = nn.Sequential(nn.Linear(BOX_CLUES, 32), nn.GELU(), nn.Linear(32, 1))

    def tags(self, seen: DetectedRegions) -> Tensor:
        """For a detector class, the logit that it is there; for any other, that a caption would mention it."""
        logits: Tensor = self.photo(self.looks.tag_clues(seen), self.looks.features(seen))
        return logits

    def presence(self, seen: DetectedRegions, tags: Tensor) -> Tensor:
        """The probability that each class is in the photo, given its `tags`."""
        likeness = self.looks.likeness(seen.embedding)
        behind = likeness - likeness.max()
        # The training photos hold no receipt or castle, but albums do: a rare class that fits best is believed.
        unfamiliar = self.rarity * (0.3 + 1.6 * (3 * behind).exp())
        # A common class gets no benefit of the doubt in a photo that looks nothing like it.
        unsaid = MENTION_TO_PRESENCE * (3 * (behind + 1.7)).sigmoid()
        return (tags + (unsaid + unfamiliar).index_fill(0, terms().detected, 0)).sigmoid()

    def boxes(self, seen: DetectedRegions, tags: Tensor) -> Tensor:
        logits: Tensor = self.box(self.looks.box_clues(seen, tags))[:, 0]
        return logits

    def finer_classes(self, seen: DetectedRegions, tags: Tensor) -> Tensor:
        logits: Tensor = self.finer(self.looks.finer_clues(seen, tags), self.region_features(seen))
        return logits

    def region_features(self, seen: DetectedRegions) -> Tensor:
        return (seen.regions - self.looks.mean_embedding) * 4
