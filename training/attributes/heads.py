"""Trains and calibrates one head of the attribute model."""

from __future__ import annotations

import copy

import torch
import torch.nn.functional as F
from torch import Tensor

from ingest.models.attributes.network import TextHead
from training.attributes.examples import Examples
from training.fitting import fast_math, fit

_ONE_HELD_OUT_IN = 6
_CALIBRATION_BINS = 10
_DECAY = 4.0


def fit_head(head: TextHead, examples: Examples) -> dict[str, float]:
    """A copy that never saw a sixth of the photos gives the calibration, and the scores that are returned."""
    is_held = examples.photo % _ONE_HELD_OUT_IN == 0
    trial, held = copy.deepcopy(head), examples.rows(is_held)
    _fit(trial, examples.rows(~is_held))
    with torch.no_grad():
        logits = trial(held.embeddings, held.extras)
    calibration = torch.tensor([1.0, 0.0], requires_grad=True)

    def calibrated() -> Tensor:
        return logits * calibration[0] + calibration[1]

    fit([calibration], lambda _: _error(calibrated(), held), 1, epochs=150, batch=1, rate=0.03)
    _fit(head, examples)
    head.calibration.copy_(calibration.detach())
    return _scores((calibrated().detach() + held.offset).sigmoid(), held)


def _error(logits: Tensor, examples: Examples) -> Tensor:
    targets, known = examples.targets.float(), examples.known.float()
    return F.binary_cross_entropy_with_logits(logits + examples.offset, targets, known, reduction="sum") / len(logits)


def _fit(head: TextHead, examples: Examples) -> None:
    torch.manual_seed(0)
    count = len(examples.targets)
    head.centres.copy_(examples.embeddings.mean(0))
    rates = ((examples.targets & examples.known).sum(0) + 1) / (examples.known.sum(0) + len(head.bias) + 1)
    head.bias.data.copy_(rates.logit() / 2)

    def loss(rows: Tensor) -> Tensor:
        batch = examples.rows(rows)
        with fast_math():
            logits = head(batch.embeddings, batch.extras)
        return _error(logits.float(), batch) + _DECAY * head.own.square().sum() / count

    groups = [
        {"params": [head.own]},
        {"params": head.extra.parameters(), "lr": 0.01, "weight_decay": 1.0},
        {"params": [head.shared, head.bias], "lr": 0.05},
    ]
    fit(groups, loss, count, epochs=6, batch=128, rate=4e-3)


def _scores(probabilities: Tensor, examples: Examples) -> dict[str, float]:
    """Mean average precision over the labels with five examples or more, and the expected calibration error."""
    precisions = []
    for column, (targets, known) in enumerate(zip(examples.targets.T, examples.known.T, strict=True)):
        hits = targets[known][probabilities[known, column].argsort(descending=True)]
        if hits.sum() >= 5:
            precisions.append(float((hits.cumsum(0) / torch.arange(1, len(hits) + 1))[hits].mean()))
    said, truth = probabilities[examples.known], examples.targets[examples.known].float()
    # Most labels are plainly false of most things, which would flatter any model.
    said, truth = said[said >= 0.1], truth[said >= 0.1]
    gaps = torch.zeros(_CALIBRATION_BINS + 1).index_add(0, (said * _CALIBRATION_BINS).long(), said - truth)
    return {
        "examples": len(probabilities),
        "mAP": sum(precisions) / max(len(precisions), 1),
        "calibration error": float(gaps.abs().sum()) / max(len(said), 1),
    }
