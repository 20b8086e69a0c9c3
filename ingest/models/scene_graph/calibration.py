"""Turns each proposed relation's logit into the probability that it is true."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from ingest.models.scene_graph.candidates import class_roles
from ingest.models.scene_graph.label_ids import label_ids
from ingest.models.scene_graph.relation_scorer import Proposals, best_of_group, triple_keys
from ingest.models.thresholds import ACTIONS, CAPTION_WEIGHT_FOR_ACTIONS, CAPTION_WEIGHT_OTHERWISE, MENTION_TO_PRESENCE

BOXED_FEATURES = ("prior", "subject", "object", "union_lead")


def pooled_logits(logits: Tensor, proposals: Proposals) -> Tensor:
    """Gives the likeliest proposal of each triple the summed odds of all, since a caption speaks of only one dog.

    The others keep their own, but for scenery: where one dog is on the grass, the next one probably is too.
    """
    keys = triple_keys(proposals.triples)
    peak = best_of_group(logits, keys)
    names, groups = keys.unique(return_inverse=True)
    total = logits.new_zeros(len(names)).index_add(0, groups, (logits - peak).exp())[groups]
    shared = torch.lerp(peak, logits, 0.6) + total.log()
    return torch.where((logits == peak) | class_roles().scenery[proposals.triples[:, 2]], shared, logits)


class RelationCalibrator(nn.Module):
    """Blends the scorer's logit with, between two boxes, a logistic regression fitted on completely labelled photos."""

    def __init__(self) -> None:
        super().__init__()
        self.between_boxes = nn.Linear(len(BOXED_FEATURES), 1)
        self._is_action = torch.tensor([name in ACTIONS.split() for name in label_ids().predicates.names])

    def forward(self, stated: Tensor, proposals: Proposals) -> Tensor:
        """Logits, given the logit that a caption would state each proposal."""
        by_boxes = self.between_boxes(torch.stack([proposals.feature(name) for name in BOXED_FEATURES], 1))[:, 0]
        by_captions = pooled_logits(stated, proposals) + MENTION_TO_PRESENCE
        subjects, predicates, _ = proposals.triples.T
        is_action = self._is_action[predicates] & (subjects == label_ids().classes.number["Person"])
        caption_weight = torch.where(is_action, CAPTION_WEIGHT_FOR_ACTIONS, CAPTION_WEIGHT_OTHERWISE)
        return torch.lerp(by_boxes, by_captions, caption_weight.where(proposals.feature("boxed") > 0, 1))
