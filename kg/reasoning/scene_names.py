"""Puts the names that a photo's file gives on the things in its scene."""

from __future__ import annotations

from dataclasses import replace

from kg.model.analysis import Box
from kg.model.metadata import FaceRegion
from kg.model.people import person_key
from kg.reasoning.corrected_scene import CorrectedScene, Naming, SceneThing
from kg.reasoning.face_boxes import Body, place_faces
from ontology.forward_chaining import Reason
from ontology.namespaces import TR
from ontology.ntriples import TYPE, literal, named

ONLY_CANDIDATE = (str(TR.identifiedAs), str(TR.impliedBy), str(TR.personName))
"""The axiom by which a photo's one name goes to its one person."""


def add_names(scene: CorrectedScene) -> None:
    """Before any correction."""
    metadata = scene.metadata
    for name in map(scene.directory.name_now, metadata.people):
        if key := person_key(name):
            scene.people.setdefault(key, Naming(name, _from_file(scene, "people")))
    if not metadata.regions or scene.record.video:
        return
    able = [thing for thing in scene.things if thing.box and _is_animate(scene, thing)]
    bodies = [Body(thing.box, scene.is_a(thing, "Animal"), thing.score) for thing in able if thing.box]
    faces = place_faces(metadata.regions, bodies, metadata.width / max(metadata.height, 1))
    for number, (region, face) in enumerate(zip(metadata.regions, faces, strict=True)):
        if listed := scene.people.get(person_key(scene.directory.name_now(region.name))):
            thing = _from_region(scene, f"f{number}", region, face.box) if face.body is None else able[face.body]
            thing.naming = Naming(listed.name, _from_file(scene, "regions"))
            thing.face = face.box
            scene.placed.add(listed.key)


def settle_names(scene: CorrectedScene) -> None:
    """After the corrections. A name with no region goes to a box only where it is the one name and the one person."""
    scene.metadata = replace(scene.metadata, people=tuple(naming.name for naming in scene.people.values()))
    # The one person in a frame need not be the one whom the whole video is said to show.
    if scene.record.video or len(scene.people) != 1 or scene.placed & scene.people.keys():
        return
    (listed,), persons = scene.people.values(), [thing for thing in scene.things if scene.is_a(thing, "Person")]
    faces = sum(not region.pet for region in scene.metadata.regions)
    if len(persons) == 1 and faces < 2 and listed.key not in persons[0].refused_names:
        premises = (scene.term, str(TR.personName), literal(listed.name)), (persons[0].term, TYPE, named("Person"))
        persons[0].naming = Naming(listed.name, Reason("axiom", "", ONLY_CANDIDATE, premises))


def _from_region(scene: CorrectedScene, thing_id: str, region: FaceRegion, box: Box) -> SceneThing:
    """Where no box holds the face, the region is the individual: the one that was seen without a box, or a new one."""
    kind = "Animal" if region.pet else "Person"
    alike = [thing for thing in scene.things if scene.is_a(thing, kind)]
    alone = sum(other.pet == region.pet for other in scene.metadata.regions) == 1
    if alone and len(alike) == 1 and not alike[0].box:
        alike[0].box = box
        return alike[0]
    return scene.include(scene.new_thing(thing_id, "Pet" if region.pet else kind, box, _from_file(scene, "regions")))


def _is_animate(scene: CorrectedScene, thing: SceneThing) -> bool:
    return scene.is_a(thing, "Person") or scene.is_a(thing, "Animal")


def _from_file(scene: CorrectedScene, field: str) -> Reason:
    source = scene.metadata.sources.get(field)
    return Reason("file", source.label if source else "metadata")
