"""The relations of a photo that the user has yet to confirm or reject."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypedDict

from kg.model.analysis import Box
from kg.reasoning.corrected_scene import SceneThing
from kg.reasoning.reasoner import Derivation
from ontology.ntriples import Triple


class ReviewedThing(TypedDict):
    """One end of a relation under review."""

    id: str
    label: str
    box: Box | None


class OpenRelation(TypedDict):
    """A relation that only the models vouch for, with what it takes to draw its photo."""

    photo: str
    frame: int | None
    width: int
    height: int
    subject: ReviewedThing
    predicate: str
    name: str
    object: ReviewedThing
    score: float


def open_relations(derivation: Derivation, matched: Iterable[tuple[str, str, str]]) -> list[OpenRelation]:
    """Of those that a search `matched`, given by IRIs. One that follows from another of them is left out."""
    scene, scores = derivation.scene, derivation.facts.scores
    things = {thing.term: thing for thing in scene.things}

    def implied(triple: Triple) -> set[Triple]:
        return scene.implied(things[triple[0]], derivation.id_of(triple[1]), things[triple[2]])

    def end(thing: SceneThing) -> ReviewedThing:
        return {"id": thing.id, "label": derivation.names[thing.id], "box": thing.box}

    # The search saw the published graph, which may be a moment behind the record.
    triples = [(f"<{s}>", f"<{p}>", f"<{o}>") for s, p, o in matched]
    holding = [triple for triple in triples if triple in scores and triple[0] in things and triple[2] in things]
    settled = {fact for r in scene.relations if r.reason.origin == "user" for fact in implied(r.triple)}
    found: list[OpenRelation] = []
    for triple in sorted(holding, key=lambda triple: (-len(implied(triple)), -scores[triple])):
        if triple not in settled:
            settled |= implied(triple)
            name = derivation.id_of(triple[1])
            found.append(
                {
                    "photo": scene.record.id,
                    "frame": scene.record.frame,
                    "width": scene.metadata.width,
                    "height": scene.metadata.height,
                    "subject": end(things[triple[0]]),
                    "predicate": scene.knowledge.label(name),
                    "name": name,
                    "object": end(things[triple[2]]),
                    "score": round(scores[triple], 4),
                }
            )
    return found
