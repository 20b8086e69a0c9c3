"""Which classes a photo holds, which boxes are real, and which finer classes each box has."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from ingest.models.scene_graph import geometry
from ingest.models.scene_graph.detections import DetectedRegions
from ingest.models.scene_graph.label_ids import label_ids
from ingest.models.thresholds import MENTION_TO_PRESENCE
from kg.model.analysis import EMBEDDING_SIZE

_SHARPNESS = 40.0
"""Brings SigLIP 2's cosines, which differ by hundredths, to about unit size."""
TAG_FEATURES, BOX_FEATURES, FINER_FEATURES = 9, 12, 7


def logit(probability: Tensor) -> Tensor:
    return probability.logit(1e-4)


class ClassEmbeddings(nn.Module):
    """Each class's SigLIP 2 text embedding, the mean photo's features, and the heads' inputs made from them."""

    classes: Tensor
    mean_embedding: Tensor
    mean_pooled: Tensor
    spread_pooled: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("classes", torch.zeros(len(label_ids().classes), EMBEDDING_SIZE))
        self.register_buffer("mean_embedding", torch.zeros(EMBEDDING_SIZE))
        self.register_buffer("mean_pooled", torch.zeros(2048))
        self.register_buffer("spread_pooled", torch.ones(2048))
        is_a = label_ids().classes.is_a
        self._unrelated = ~(is_a | is_a.T)
        self._kind_of_detected = is_a[:, label_ids().detected]
        self._holds_detected = is_a[label_ids().detected].T

    def similarity(self, embeddings: Tensor) -> Tensor:
        return embeddings @ self.classes.T * _SHARPNESS

    def detector(self, text: Tensor) -> tuple[Tensor, float]:
        """Weights and bias over a photo's embedding, for a class that has only its text embedding.

        The factors are a logistic regression's, over the classes that are rare in the training photos.
        """
        weights = _SHARPNESS * (2.2 * text - 1.24 * self.classes.mean(0))
        return weights, float(-0.97 * _SHARPNESS * text @ self.mean_embedding - 6.9)

    def photo_features(self, detections: DetectedRegions) -> Tensor:
        """Eq. 2's x: the photo's embedding and the ResNet's mean, both centred."""
        pooled = (detections.pooled.sqrt() - self.mean_pooled) / self.spread_pooled
        return torch.cat([(detections.embedding - self.mean_embedding) * 4, pooled / 45])

    def tag_features(self, detections: DetectedRegions) -> Tensor:
        """(classes, TAG_FEATURES). Each means the same for all classes, so one with no examples works too."""
        whole, usual = self.similarity(detections.embedding), self.similarity(self.mean_embedding)
        parts = self.similarity(torch.cat([detections.tiles, detections.regions[detections.confidence > 0.5]]))
        unusual = whole - usual
        detector = logit(detections.presence) / 4 + 0.5
        within, holds = self._kind_of_detected, self._holds_detected
        detected = torch.where(holds, detector, -9).amax(1).where(holds.any(1), 0)
        needs = torch.where(within, detector, -9).amax(1).where(within.any(1) & ~holds.any(1), 0)
        class_features = [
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
        return torch.stack(class_features, -1)

    def box_features(self, detections: DetectedRegions, tags: Tensor) -> Tensor:
        """(boxes, BOX_FEATURES), given the photo's tag logits."""
        similarity = self.similarity(detections.regions)
        own = similarity.where(label_ids().classes.is_a.T[detections.kinds], -99).amax(1)
        rival = similarity.where(self._unrelated[detections.kinds], -99).amax(1)
        areas = geometry.area(detections.boxes)
        surer = torch.ones(len(areas), len(areas)).tril(-1) * detections.confidence
        same = detections.kinds[:, None] == detections.kinds
        overlap = geometry.iou(detections.boxes[:, None], detections.boxes) * surer
        shared = geometry.intersection(detections.boxes[:, None], detections.boxes) * surer * same
        worst = [overlap * same, overlap * ~same, shared / areas[:, None], shared / areas]
        class_features = [
            logit(detections.confidence) / 3,
            tags[detections.kinds].clamp(-6, 6) / 3,
            own - 2,
            own - rival,
            own - self.similarity(self.mean_embedding)[detections.kinds],
            areas.log() / 2 + 2,
            (surer * same).sum(1).log1p(),
            (detections.kinds == label_ids().classes.number["Person"]).float(),
            *(2 * nn.functional.pad(matrix, (0, 1)).amax(1) for matrix in worst),
        ]
        return torch.stack(class_features, -1)

    def finer_features(self, detections: DetectedRegions, tags: Tensor) -> Tensor:
        """(boxes, classes, FINER_FEATURES). Only the entries for kinds of a box's own class mean anything."""
        similarity = self.similarity(detections.regions)
        options = label_ids().classes.is_a.T[detections.kinds]
        areas = geometry.area(detections.boxes) * detections.confidence
        same = (detections.kinds[:, None] == detections.kinds).float()
        share = (areas / (same @ areas))[:, None]
        tag = tags.clamp(-6, 4) / 3
        class_features = [
            similarity - similarity.gather(1, detections.kinds[:, None]),
            similarity - similarity.where(options, -99).amax(1, keepdim=True),
            similarity - self.similarity(detections.embedding),
            tag,
            tag * share,
            share,
            areas.log()[:, None] / 4 + 0.5,
        ]
        return torch.stack(torch.broadcast_tensors(*class_features), -1)


class SigmoidHead(nn.Module):
    """Eq. 1-2, t = sigmoid(Wx + b), returned as logits.

    W starts from the classes' text embeddings, through `class_features`; `own` is what each class learns beyond that.
    """

    def __init__(self, class_features: int, features: int) -> None:
        super().__init__()
        self.shared = nn.Linear(class_features, 1)
        self.own = nn.Linear(features, len(label_ids().classes))
        nn.init.zeros_(self.own.weight)
        nn.init.zeros_(self.own.bias)

    def forward(self, class_features: Tensor, features: Tensor) -> Tensor:
        logits: Tensor = (class_features @ self.shared.weight[0] + self.shared.bias) + self.own(features)
        return logits


class Tagger(nn.Module):
    """The three heads: for the photo's tags, for each box's score, and for each box's finer classes."""

    rarity: Tensor
    """For each class: 1 where no training photo shows it, and near 0 where many do."""

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("rarity", torch.ones(len(label_ids().classes)))
        self.class_embeddings = ClassEmbeddings()
        self.photo = SigmoidHead(TAG_FEATURES, EMBEDDING_SIZE + 2048)
        self.finer = SigmoidHead(FINER_FEATURES, EMBEDDING_SIZE)
        self.box = nn.Sequential(nn.Linear(BOX_FEATURES, 32), nn.GELU(), nn.Linear(32, 1))

    def tags(self, detections: DetectedRegions) -> Tensor:
        """For a detector class, the logit that it is there; for any other, that a caption would mention it."""
        logits: Tensor = self.photo(
            self.class_embeddings.tag_features(detections), self.class_embeddings.photo_features(detections)
        )
        return logits

    def presence(self, detections: DetectedRegions, tags: Tensor) -> Tensor:
        """The probability that each class is in the photo, given its `tags`."""
        similarity = self.class_embeddings.similarity(detections.embedding)
        behind = similarity - similarity.max()
        # The training photos hold no receipt or castle, but albums do: a rare class that fits best is believed.
        unfamiliar = self.rarity * (0.3 + 1.6 * (3 * behind).exp())
        # A common class gets no benefit of the doubt in a photo that looks nothing like it.
        unmentioned = MENTION_TO_PRESENCE * (3 * (behind + 1.7)).sigmoid()
        return (tags + (unmentioned + unfamiliar).index_fill(0, label_ids().detected, 0)).sigmoid()

    def boxes(self, detections: DetectedRegions, tags: Tensor) -> Tensor:
        logits: Tensor = self.box(self.class_embeddings.box_features(detections, tags))[:, 0]
        return logits

    def finer_classes(self, detections: DetectedRegions, tags: Tensor) -> Tensor:
        logits: Tensor = self.finer(
            self.class_embeddings.finer_features(detections, tags), self.region_features(detections)
        )
        return logits

    def region_features(self, detections: DetectedRegions) -> Tensor:
        return (detections.regions - self.class_embeddings.mean_embedding) * 4
