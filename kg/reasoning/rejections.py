"""What the user has said is not in a photo. The graph states it, so that search never takes it for merely missed."""

from __future__ import annotations

from kg.reasoning.corrected_scene import CorrectedScene
from ontology.forward_chaining import Reason
from ontology.ntriples import TYPE, name


def note_rejections(scene: CorrectedScene, reason: Reason) -> None:
    """Call it after each correction, with that correction as the reason for whatever is newly rejected."""
    vocabulary = scene.knowledge.vocabulary
    gone = [thing for thing in scene.all_things if thing.rejected]
    rejected = {term for thing in gone for term in (thing.kind, *thing.attributes.stated)}
    rejected |= {
        relation.predicate for relation in scene.relations if relation.subject in gone or relation.object in gone
    }
    for _, predicate, value in scene.denied:
        if predicate == TYPE or name(value) in vocabulary.attributes:
            rejected.add(name(value))
        elif name(predicate) in vocabulary.relations:
            rejected.add(name(predicate))
    scene.rejected = {term: scene.rejected.get(term, reason) for term in sorted(rejected)}
