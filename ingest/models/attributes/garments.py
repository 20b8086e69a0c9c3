"""Decides what each person wears, from the attribute model's scores and the scene graph's."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import torch
from torch import Tensor

from ingest.models.attributes import thresholds
from ingest.models.attributes.network import PARTS, AttributeLabels
from ingest.models.attributes.scores import best_scores
from kg.model.analysis import Analysis
from kg.model.attributes import LIKELY_ATTRIBUTE, Garment, Scores
from ontology.vocabulary import builtin_vocabulary

# The first that fits decides.
_WORN_ON = (
    (None, ("Scarf", "Tie", "Glove", "Sock", "Belt", "Diaper")),
    ("head", ("Headwear",)),
    ("feet", ("Footwear",)),
    ("legs", ("Pants", "Shorts", "Skirt")),
    ("top", ("Clothing", "LifeJacket")),
)


class Outfits(NamedTuple):
    """The heads' outputs for some people, each (people, parts, ...)."""

    mentioned: Tensor
    """The logit that a caption would mention a garment there."""
    classes: Tensor
    colours: Tensor
    boxes: Tensor


@cache
def part_of(kind: str) -> str | None:
    """None for a class that is not one of a person's main garments."""
    term = builtin_vocabulary().classes.get(kind)
    return next((part for part, kinds in _WORN_ON if term and not term.ancestors.isdisjoint(kinds)), None)


def choose_garments(outfits: Outfits, labels: AttributeLabels, analysis: Analysis) -> list[tuple[Garment, ...]]:
    """For each person, one garment for each part that may have one."""
    present = (outfits.mentioned + thresholds.MENTION_TO_GARMENT).sigmoid()
    fits = torch.tensor([[part_of(kind) == part for kind in labels.garments] for part in PARTS])
    by_graph, stated = _in_scene_graph(labels.garments, analysis)
    own = (present[..., None] * outfits.classes).logit(1e-4)
    logits = torch.lerp(own, by_graph.logit(1e-4), thresholds.SCENE_GRAPH_WEIGHT) + thresholds.GARMENT_OFFSET
    scores = logits.sigmoid() * fits
    # What the scene graph says that somebody wears goes to whoever looks most like wearing it.
    likeliest = scores == scores.amax((0, 1), keepdim=True)
    scores = scores.where(~(likeliest & stated), scores.clamp_min(LIKELY_ATTRIBUTE))

    def garment(person: int, part: int) -> Garment | None:
        classes = best_scores(labels.garments, scores[person, part])
        # "A man in red" needs only the colour, so a top is there even where its class is in doubt.
        if list(PARTS)[part] == "top":
            classes = {"Clothing": round(max(float(present[person, part]), *classes.values(), 0), 3), **classes}
        if max(classes.values(), default=0) < thresholds.FAINTEST_GARMENT:
            return None
        left, top, right, bottom = outfits.boxes[person, part].tolist()
        box = round(left, 3), round(top, 3), round(right - left, 3), round(bottom - top, 3)
        return Garment(_finest(classes), box, classes, best_scores(labels.colours, outfits.colours[person, part]))

    return [tuple(filter(None, (garment(person, part) for part in range(len(PARTS))))) for person in range(len(own))]


def _in_scene_graph(kinds: Sequence[str], analysis: Analysis) -> tuple[Tensor, Tensor]:
    """For each class, the scene graph's score that a person wears one, and whether it states so."""
    things, classes = analysis.things, builtin_vocabulary().classes
    relations = [r for r in analysis.relations if r.predicate == "wears" and things[r.subject].kind == "Person"]
    facts = [(things[r.object].kind, r.score) for r in relations]
    hints = [(str(h.object), h.score) for h in analysis.hints if h.predicate == "wears" and h.subject == "Person"]
    ascending = sorted(facts + hints, key=lambda pair: pair[1])
    best = {wider: score for kind, score in ascending for wider in classes[kind].ancestors}
    stated = {wider for kind, _ in facts for wider in classes[kind].ancestors}
    scores = [best.get(kind, thresholds.UNSEEN_GARMENT) for kind in kinds]
    return torch.tensor(scores), torch.tensor([kind in stated for kind in kinds])


def _finest(classes: Scores) -> str:
    """The likeliest of the likely classes that no other refines, or with none, the likeliest of all."""
    is_a = builtin_vocabulary().is_a
    likely = [kind for kind, score in classes.items() if score >= LIKELY_ATTRIBUTE]
    finest = (kind for kind in likely if not any(other != kind and is_a(other, kind) for other in likely))
    return next(finest, next(iter(classes)))
