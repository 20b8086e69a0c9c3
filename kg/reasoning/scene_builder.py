"""Builds a photo's scene: the models' findings, the taught classes, the corrections, then the contradiction filter."""

from __future__ import annotations

from collections.abc import Iterable

from kg.model.people import NO_EDITS, PeopleDirectory
from kg.model.photo import PhotoRecord
from kg.reasoning.corrected_scene import CorrectedScene, SceneEdit, SceneRelation, Unapplied, score_of
from kg.reasoning.knowledge_base import KnowledgeBase
from kg.reasoning.likest_class import add_likest_class
from kg.reasoning.photo_kinds import add_photo_kinds
from kg.reasoning.rejections import note_rejections
from kg.reasoning.scene_attributes import add_attributes, drop_unworn
from kg.reasoning.scene_names import add_names, settle_names
from kg.reasoning.written_tags import drop_written_tags
from ontology.forward_chaining import Reason
from ontology.ntriples import Triple


def build_scene(
    record: PhotoRecord, corrections: Iterable[SceneEdit], knowledge: KnowledgeBase, people: PeopleDirectory = NO_EDITS
) -> CorrectedScene:
    """Of a whole video, that of its first frame."""
    record = record.frames[0]
    scene = CorrectedScene(record, knowledge, people)
    _add_analysis(scene)
    add_attributes(scene)
    add_photo_kinds(scene)
    add_likest_class(scene)
    _add_taught_classes(scene)
    drop_written_tags(scene)
    add_names(scene)
    _apply(scene, corrections)
    drop_unworn(scene)
    settle_names(scene)
    _drop_contradictions(scene)
    return scene


def scene_without_things(
    record: PhotoRecord, corrections: Iterable[SceneEdit], knowledge: KnowledgeBase
) -> CorrectedScene:
    """Only the metadata, for corrections that need no more."""
    scene = CorrectedScene(record.frames[0], knowledge)
    _apply(scene, corrections)
    return scene


def _apply(scene: CorrectedScene, corrections: Iterable[SceneEdit]) -> None:
    for correction in (one for one in corrections if scene.record.stands_for(one.moment)):
        try:
            correction.apply(scene, Reason("user", correction.id))
        except Unapplied as why:
            scene.unapplied[correction.id] = str(why)
        note_rejections(scene, Reason("user", correction.id))


def _add_analysis(scene: CorrectedScene) -> None:
    analysis, things = scene.record.analysis, scene.all_things

    def by(model: str, score: float) -> Reason:
        return Reason("model", analysis.models.get(model, model), score=score)

    for number, seen in enumerate(analysis.things):
        thing = scene.new_thing(f"t{number}", seen.kind, seen.box, by("detector" if seen.box else "tagger", seen.score))
        for kind, score in seen.finer:
            thing.classes.setdefault(kind, by("tagger", score))
        things.append(thing)
    scene.relations = [
        SceneRelation(f"r{number}", things[r.subject], r.predicate, things[r.object], by("predicates", r.score))
        for number, r in enumerate(analysis.relations)
    ]


def _add_taught_classes(scene: CorrectedScene) -> None:
    """A labrador is the dog that was found already, and not a second one."""
    analysis, knowledge = scene.record.analysis, scene.knowledge
    source = f"{analysis.embedder}, for a class that you taught"
    found = sorted(knowledge.classifier.recognise(analysis), key=lambda taught: knowledge.depth(taught[0]))
    for number, (kind, score) in enumerate(found):
        reason = Reason("model", source, score=score)
        if wider := [thing for thing in scene.things if knowledge.implies(kind, thing.kind)]:
            max(wider, key=lambda thing: (knowledge.depth(thing.kind), thing.score)).classes.setdefault(kind, reason)
        else:
            scene.include(scene.new_thing(f"k{number}", kind, None, reason))


def _drop_contradictions(scene: CorrectedScene) -> None:
    """Ingest checked against the built-in ontology, for the caption's sake. This pass adds the user's axioms.

    The user's word stands, however odd: somebody may well wear a banana.
    """
    check = scene.knowledge.contradictions
    kept: dict[Triple, SceneRelation] = {}
    for relation in sorted(scene.relations, key=lambda r: (r.reason.origin != "user", -score_of(r.reason))):
        if relation.subject.rejected or relation.object.rejected:
            continue
        ends = tuple(relation.subject.classes), relation.predicate, tuple(relation.object.classes)
        if relation.reason.origin == "model" and (clash := check.find(*ends) or check.beside(kept, relation.triple)):
            scene.contradicted.append((relation, clash))
        else:
            kept.setdefault(relation.triple, relation)
    scene.relations = list(kept.values())
