"""Trains the tagger: photo tags, box scores and the finer classes of boxes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ingest.models.scene_graph import geometry
from ingest.models.scene_graph.detections import DetectedRegions
from ingest.models.scene_graph.label_ids import label_ids
from ingest.models.scene_graph.tagger import SigmoidHead, Tagger
from ontology.vocabulary import builtin_vocabulary
from training.data import TrainingData
from training.entities import DescribedPhoto
from training.fitting import fast_math, fit

_FOLDS = 3
_TAG_DECAY, _FINER_DECAY = 1.5, 3.0


class TagExamples(NamedTuple):
    """Training rows for a sigmoid head: one for each photo or box."""

    class_features: Tensor
    features: Tensor
    targets: Tensor
    weights: Tensor
    """Zero where the label is unknown."""
    by_mention: Tensor
    """Whether a row's detector classes are labelled by captions, which leave out much that is there."""

    def rows(self, which: Tensor) -> TagExamples:
        return TagExamples(*(column[which] for column in self))


def kinds_of(*names: str) -> Tensor:
    return torch.tensor([not term.ancestors.isdisjoint(names) for term in label_ids().classes.terms])


def with_ancestors(kinds: Sequence[str]) -> Tensor:
    classes = label_ids().classes
    return classes.is_a[[classes.number[kind] for kind in kinds if kind in classes.number]].any(0)


def tag_examples(data: TrainingData, tagger: Tagger, keys: Sequence[str]) -> TagExamples:
    classes, detected = label_ids().classes, label_ids().detected
    is_detected = torch.zeros(len(classes), dtype=torch.bool).index_fill(0, detected, True)
    worn = kinds_of("Clothing", "Accessory") & ~is_detected
    rows = []
    for key in keys:
        said = data.descriptions.get(key)
        targets = with_ancestors([entity.kind for caption in said.mentions for entity in caption] if said else [])
        known = torch.full((len(classes),), said is not None)
        if key in data.coco_boxes:
            there = torch.zeros(80, dtype=torch.bool)
            there[[int(box[0]) for box in data.coco_boxes[key]]] = True
            # With no person there is no bride and no shirt, captions or not.
            absent = classes.is_a[:, detected[~there]].any(1) | (worn & ~there[0])
            targets = (targets & ~absent) | classes.is_a[detected[there]].any(0)
            known |= absent | is_detected
        detections = data.detections[key]
        class_features, features = (
            tagger.class_embeddings.tag_features(detections).half(),
            tagger.class_embeddings.photo_features(detections),
        )
        rows.append((class_features, features, targets, known, torch.tensor(key not in data.coco_boxes)))
    return TagExamples(*map(torch.stack, zip(*rows, strict=True)))


def fit_head(examples: TagExamples, decay: float, epochs: int = 8) -> SigmoidHead:
    torch.manual_seed(0)
    head = SigmoidHead(examples.class_features.shape[-1], examples.features.shape[-1])
    nn.init.constant_(head.shared.weight, 0.2)
    nn.init.constant_(head.shared.bias, -4)
    is_detected = torch.zeros(len(label_ids().classes)).index_fill(0, label_ids().detected, 1)
    # Captions mention a share of the detector's classes that are there, a different share for each.
    mention_rate = nn.Parameter(torch.zeros(len(is_detected)))
    count = len(examples.targets)

    def loss(rows: Tensor) -> Tensor:
        batch = examples.rows(rows)
        with fast_math():
            own = head.own(batch.features)
        present = (batch.class_features.float() @ head.shared.weight[0] + head.shared.bias + own).sigmoid()
        labelled = present * (1 - batch.by_mention[:, None] * is_detected * (-mention_rate).sigmoid())
        error = F.binary_cross_entropy(  # Eq. 3.
            labelled.clamp(1e-7, 1 - 1e-6), batch.targets.float(), batch.weights.float(), reduction="sum"
        )
        penalty = decay * head.own.weight.square().sum() + 0.7 * head.own.bias.square().sum()
        return error / len(rows) + penalty / count

    fast = [*head.shared.parameters(), head.own.bias, mention_rate]
    groups = [{"params": [head.own.weight]}, {"params": fast, "lr": 0.05}]
    fit(groups, loss, count, epochs=epochs, batch=256, rate=3e-3)
    return head


def match_boxes(detections: DetectedRegions, truth: Sequence[Sequence[float]]) -> Tensor:
    """Which detections are right: surest first, each true box is used once."""
    right = torch.zeros(len(detections.boxes), dtype=torch.bool)
    if truth:
        labelled = torch.tensor(truth)
        overlap = geometry.iou(detections.boxes[:, None], geometry.from_centres(labelled[:, 1:]))
        overlap *= detections.kinds[:, None] == label_ids().detected[labelled[:, 0].long()]
        for index, row in enumerate(overlap):
            # Search asks whether a thing is there, so a loose box will do.
            if row.max() >= 0.3:
                right[index] = True
                overlap[:, row.argmax()] = 0
    return right


def entity_boxes(detections: DetectedRegions, said: DescribedPhoto) -> dict[str, Tensor]:
    """For each entity, the detections that show it."""
    return {
        entity: (geometry.iou(detections.boxes[:, None], torch.tensor(boxes)) > 0.5).any(1)
        for entity, boxes in said.boxes.items()
    }


def _fit_boxes(data: TrainingData, tagger: Tagger, tags: Mapping[str, Tensor]) -> None:
    keys = [key for key in tags if key in data.coco_boxes]
    class_features = torch.cat([tagger.class_embeddings.box_features(data.detections[key], tags[key]) for key in keys])
    right = torch.cat([match_boxes(data.detections[key], data.coco_boxes[key]) for key in keys]).float()

    def loss(rows: Tensor) -> Tensor:
        return F.binary_cross_entropy_with_logits(tagger.box(class_features[rows])[:, 0], right[rows])

    fit(tagger.box.parameters(), loss, len(right), epochs=15, batch=512, rate=0.01, decay=0.05)


def _finer_examples(data: TrainingData, tagger: Tagger, tags: Mapping[str, Tensor]) -> TagExamples:
    classes, vocabulary = label_ids().classes, builtin_vocabulary()
    ages = kinds_of("Man", "Woman", "Child")
    rows = []
    for key, photo_tags in tags.items():
        said, detections = data.descriptions.get(key), data.detections[key]
        if not said or not said.boxes:
            continue
        shown = entity_boxes(detections, said)
        entities = {entity for caption in said.mentions for entity in caption if entity.id in shown}
        class_features, features = (
            tagger.class_embeddings.finer_features(detections, photo_tags),
            tagger.region_features(detections),
        )
        for box, kind in enumerate(detections.kinds.tolist()):
            names = [e.kind for e in entities if shown[e.id][box] and vocabulary.is_a(e.kind, classes.names[kind])]
            options = classes.is_a[:, kind].index_fill(0, torch.tensor(kind), False)
            targets = with_ancestors(names)
            if names and options.any() and detections.confidence[box] > 0.5:
                # "A person" says nothing about who it is.
                known = options if (targets & ages).any() else options & ~ages
                rows.append((class_features[box].half(), features[box], targets, known, torch.tensor(False)))
    return TagExamples(*map(torch.stack, zip(*rows, strict=True)))


def fit_tagger(data: TrainingData) -> tuple[Tagger, dict[str, Tensor]]:
    """Also each training photo's tags by a head that never saw it, for the later stages to learn from."""
    torch.manual_seed(0)
    tagger, keys = Tagger(), list(data.detections)
    pooled = torch.stack([detections.pooled.sqrt() for detections in data.detections.values()])
    tagger.class_embeddings.classes.copy_(data.vectors.class_embeddings())
    tagger.class_embeddings.mean_embedding.copy_(
        torch.stack([detections.embedding for detections in data.detections.values()]).mean(0)
    )
    tagger.class_embeddings.mean_pooled.copy_(pooled.mean(0))
    tagger.class_embeddings.spread_pooled.copy_(pooled.std(0) + pooled.std(0).mean() / 2)

    examples = tag_examples(data, tagger, keys)
    tagger.rarity.copy_(12 / (12 + examples.targets.sum(0)))
    folds = torch.arange(len(keys)) % _FOLDS
    unseen = torch.zeros(examples.targets.shape)
    for fold in range(_FOLDS):
        head, held = fit_head(examples.rows(folds != fold), _TAG_DECAY), examples.rows(folds == fold)
        unseen[folds == fold] = head(held.class_features.float(), held.features).detach()
    tagger.photo = fit_head(examples, _TAG_DECAY)
    tags = dict(zip(keys, unseen, strict=True))

    _fit_boxes(data, tagger, tags)
    finer = _finer_examples(data, tagger, tags)
    tagger.finer = fit_head(finer, _FINER_DECAY)
    return tagger.eval().requires_grad_(False), tags
