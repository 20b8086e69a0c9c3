"""The things that may be in a photo, boxed or not, before any threshold is applied."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

import torch
from torch import Tensor

from ingest.models.scene_graph import geometry
from ingest.models.scene_graph.detections import DetectedRegions
from ingest.models.scene_graph.label_ids import label_ids
from ingest.models.scene_graph.tagger import Tagger
from ingest.models.thresholds import FAINTEST_BOX_LOGIT, FAINTEST_TAG_LOGIT, MOST_CANDIDATE_BOXES, MOST_CANDIDATE_TAGS

# The detector calls a fox a dog and a tractor a truck. Within these families the tagger may overrule it.
_FAMILIES = ("Animal", "Vehicle", "Food")
_SCENERY = ("Setting", "Surface", "Water", "Sky", "Weather", "Event")


class CandidateThings(NamedTuple):
    """One row for each thing that may be in the photo. Those with a box come first."""

    kinds: Tensor
    logits: Tensor
    """A box's own, or else the tagger's."""
    boxes: Tensor
    """The whole photo, for a candidate without a box."""
    regions: Tensor
    detections: Tensor
    """Each boxed candidate's row in `DetectedRegions`."""

    @property
    def boxed(self) -> Tensor:
        return torch.arange(len(self.kinds)) < len(self.detections)


class ClassRoles(NamedTuple):
    """Masks over the classes, by how the scene graph treats them."""

    detected: Tensor
    finer: Tensor
    """Kinds of a detector class, which describe a box and are not things by themselves."""
    broad: Tensor
    """Groupings such as clothing, which follow from their members."""
    scenery: Tensor
    """Scenery and occasions. Things are in them, but they do nothing themselves."""
    lookalikes: Tensor
    """[detector's class, class]: the second may be what a box of the first really shows."""


@cache
def class_roles() -> ClassRoles:
    classes = label_ids().classes
    detected = torch.zeros(len(classes), dtype=torch.bool).index_fill(0, label_ids().detected, True)
    finer = classes.is_a[:, detected].any(1) & ~detected
    holds_detected = classes.is_a[detected].any(0)
    broad = ~detected & (classes.is_a.sum(0) > 11) | (classes.is_a[detected].sum(0) > 2)
    broad[[classes.number[name] for name in ("Food", "Building", "Toy")]] = False
    broad[[classes.number[name] for name in ("Ground", "Pet", "Footwear", "SportsEvent", "Artwork")]] = True
    scenery = torch.tensor([not term.ancestors.isdisjoint(_SCENERY) for term in classes.terms])
    families = classes.is_a[:, [classes.number[name] for name in _FAMILIES]].float()
    lookalikes = (families @ families.T > 0) & ~(holds_detected | finer | broad) & (classes.is_a.sum(0) == 1)
    return ClassRoles(detected, finer, broad, scenery, lookalikes)


def candidate_things(tagger: Tagger, detections: DetectedRegions, tags: Tensor) -> CandidateThings:
    kinds, logits = _rename_lookalikes(tagger, detections, tags, tagger.boxes(detections, tags))
    order = logits.argsort(descending=True, stable=True)[:MOST_CANDIDATE_BOXES]
    order = order[logits[order] > FAINTEST_BOX_LOGIT]
    order = order[~_drawn_again(detections.boxes[order], kinds[order])]
    kinds, logits = kinds[order], logits[order]
    # If the class is surely there, its best box is taken to show it.
    first_of_kind = ~(kinds[:, None] == kinds).tril(-1).any(1)
    logits = torch.where(first_of_kind, torch.maximum(logits, tags[kinds]), logits)

    roles = class_roles()
    # The tag "table" adds nothing to a boxed dining table, nor "orange" to oranges that turned out to be limes.
    taken = (
        label_ids()
        .classes.is_a[kinds[logits > 0]]
        .any(0)
        .index_fill(0, torch.cat([kinds, detections.kinds[order]]), True)
    )
    free = tags.masked_fill(roles.finer | roles.broad | taken, -99).topk(MOST_CANDIDATE_TAGS)
    tagged = free.indices[free.values > FAINTEST_TAG_LOGIT]
    return CandidateThings(
        kinds=torch.cat([kinds, tagged]),
        logits=torch.cat([logits, tags[tagged]]),
        boxes=torch.cat([detections.boxes[order], geometry.WHOLE_PHOTO.expand(len(tagged), -1)]),
        regions=torch.cat([detections.regions[order], detections.embedding.expand(len(tagged), -1)]),
        detections=order,
    )


def _rename_lookalikes(
    tagger: Tagger, detections: DetectedRegions, tags: Tensor, logits: Tensor
) -> tuple[Tensor, Tensor]:
    similarity = tagger.class_embeddings.similarity(detections.regions)
    own = similarity.where(label_ids().classes.is_a.T[detections.kinds], -99).amax(1)
    best, rivals = similarity.where(class_roles().lookalikes[detections.kinds] & (tags > -1), -99).max(1)
    plainly = (best > own + 0.6) & (detections.confidence > 0.5) & (geometry.area(detections.boxes) > 0.02)
    # Where one orange is plainly a lime, so is each other that leans that way.
    renamed = (best > own) & (
        (detections.kinds[:, None] == detections.kinds) & (rivals[:, None] == rivals) & plainly
    ).any(1)
    as_renamed = torch.minimum(tags[rivals] + 1, detections.confidence.logit(1e-4))
    return torch.where(renamed, rivals, detections.kinds), torch.where(renamed, as_renamed, logits)


def _drawn_again(boxes: Tensor, kinds: Tensor) -> Tensor:
    """One armchair, drawn once as a chair and once as a couch, is one thing. The likelier box comes first."""
    families = (
        label_ids().classes.is_a[kinds][:, [label_ids().classes.number[n] for n in (*_FAMILIES, "Furniture")]].float()
    )
    overlap = geometry.iou(boxes[:, None], boxes)
    alike = (families @ families.T > 0) & (overlap > 0.85) | (kinds[:, None] == kinds) & (overlap > 0.7)
    return alike.tril(-1).any(1)
