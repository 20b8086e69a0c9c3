"""A photo's scene graph, with the features behind it that the captioner needs."""

from __future__ import annotations

from dataclasses import dataclass

from torch import Tensor

from kg.model.analysis import EMBEDDING_SIZE, Relation, Thing, WeakDetection

REGION_FEATURES = EMBEDDING_SIZE + 256
"""A region's SigLIP 2 unit vector, then the mean of the detector's map over it."""


@dataclass(frozen=True)
class SceneGraph:
    """One photo's things and relations, with their features."""

    things: tuple[Thing, ...]
    """Boxed things first, then tags; likeliest first within each."""
    relations: tuple[Relation, ...]
    """Likeliest first. The built-in ontology allows all of them."""
    contradictions: tuple[Relation, ...]
    """Predicted too, but the built-in ontology forbids them."""
    hints: tuple[WeakDetection, ...]
    tags: Tensor
    """The tagger's probability for each of `label_ids().classes`."""
    embedding: Tensor
    pooled: Tensor
    """The ResNet's mean, (2048,)."""
    thing_features: Tensor
    """(things, REGION_FEATURES). A thing without a box has the whole photo's."""
    relation_features: Tensor
    """(relations, REGION_FEATURES), over the union of subject and object."""
