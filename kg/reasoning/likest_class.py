"""Adds the class that a photo clearly looks like, where the scene graph lacks it.

The tagger knows best what its training captions name, so it calls a tram a train, and a toddler a child.
"""

from __future__ import annotations

import math

import numpy as np

from kg.model.references import class_cosine, likest_class
from kg.reasoning.corrected_scene import CorrectedScene, SceneThing
from ontology.forward_chaining import Reason

_EVEN_ODDS = -0.25
"""Being the likest of all classes is evidence too."""


def add_likest_class(scene: CorrectedScene) -> None:
    analysis, knowledge = scene.record.analysis, scene.knowledge
    likest = likest_class(np.frombuffer(analysis.embedding, "<f2"), analysis.embedder)
    if not likest or likest.log_odds < _EVEN_ODDS:
        return
    term = knowledge.vocabulary.classes.get(likest.name)
    # Of its own classes the detector is the better judge.
    if not term or term.boxed or any(scene.is_a(thing, term.name) for thing in scene.things):
        return
    score = 1 / (1 + math.exp(_EVEN_ODDS - likest.log_odds))
    wider = [thing for thing in scene.things if _may_be(scene, thing, term.name)]
    if thing := max(wider, key=lambda thing: _likeness(thing, term.name), default=None):
        thing.classes[term.name] = Reason("model", analysis.embedder, score=round(min(score, thing.score), 4))
    elif not any(knowledge.vocabulary.classes[name].boxed for name in term.ancestors):
        scene.include(scene.new_thing("l0", term.name, None, Reason("model", analysis.embedder, score=round(score, 4))))


def _may_be(scene: CorrectedScene, thing: SceneThing, kind: str) -> bool:
    knowledge = scene.knowledge
    return knowledge.implies(kind, thing.kind) and not any(knowledge.are_disjoint(own, kind) for own in thing.classes)


def _likeness(thing: SceneThing, kind: str) -> tuple[float, float]:
    """By its own region, and else by its score."""
    region = np.frombuffer(thing.region, np.int8).astype(np.float32)
    return class_cosine(kind, region / np.linalg.norm(region)) if region.any() else -1, thing.score
