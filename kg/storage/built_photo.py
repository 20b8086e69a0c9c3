"""What the graph and the index get of one photo, as plain values that another process can make."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from typing import NamedTuple

from kg.model.correction import Correction
from kg.model.photo_graph import PhotoGraph
from kg.reasoning.reasoner import Derivation
from kg.reasoning.whole_photo import graph_name, whole_triples
from ontology.ntriples import Triple, readable


class BuiltPhoto(NamedTuple):
    """A photo that is ready to be stored."""

    name: str
    """The term of its named graph."""
    triples: list[Triple]
    graphs: list[PhotoGraph]
    """One for each frame."""
    digests: tuple[bytes, bytes, bytes]
    """As in `PhotoRow`: of the photo, its things and its index."""
    models: str
    rejections: list[str]
    """The relations that the ontology ruled out, in words."""
    people: tuple[str, ...]
    denied_people: set[str]
    corrections: Sequence[Correction]
    unapplied: dict[str, str]


def built_photo(frames: Sequence[Derivation], corrections: Sequence[Correction]) -> BuiltPhoto:
    scenes, graphs = [frame.scene for frame in frames], [frame.graph for frame in frames]
    name, triples, label = graph_name(frames), whole_triples(frames), scenes[0].knowledge.label
    return BuiltPhoto(
        name,
        triples,
        graphs,
        (
            digest_of([triple for triple in triples if triple[0] == name]),
            digest_of([triple for triple in triples if triple[0] != name]),
            _digest(repr([([t.classes for t in g.things], g.relations, g.places, len(g.hints)) for g in graphs])),
        ),
        json.dumps(dict(scenes[0].record.analysis.models)),
        [
            readable(" ".join(map(label, (relation.subject.kind, relation.predicate, relation.object.kind))))
            for scene in scenes
            for relation, _ in scene.contradicted
        ],
        tuple(dict.fromkeys(person for scene in scenes for person in scene.metadata.people)),
        scenes[0].absent.union(*(thing.refused_names for scene in scenes for thing in scene.all_things)),
        corrections,
        {correction_id: why for scene in scenes for correction_id, why in scene.unapplied.items()},
    )


def digest_of(triples: list[Triple]) -> bytes:
    return _digest("\n".join(sorted(map(" ".join, triples))))


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).digest()[:16]
