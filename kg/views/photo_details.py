"""Everything about one photo, as the JSON of /api/photos/ID."""

from __future__ import annotations

from typing import Any

from kg.model.fields import DETAIL_FIELDS
from kg.model.photo import in_order_shown
from kg.model.photo_graph import GraphThing
from kg.reasoning.reasoner import Derivation
from kg.views.fact_wording import SINGLE_VALUES, Wording, origin_of
from ontology.namespaces import TR
from ontology.ntriples import TYPE, Triple, named


def details_of(derivation: Derivation, corrections: list[dict[str, Any]]) -> dict[str, Any]:
    graph, observation, wording = derivation.graph, derivation.observation, Wording(derivation)
    scene, metadata, label = graph.scene, graph.scene.metadata, observation.knowledge.label
    files = in_order_shown(scene.files)
    relations = _relations(derivation, wording)

    return {
        "id": scene.id,
        "path": files[0].path if files else None,
        "missing": all(file.missing for file in files),
        "files": [{"path": file.path, "size": file.size, "missing": file.missing} for file in files],
        "width": metadata.width,
        "height": metadata.height,
        **{field.name: graph.value_of(field) for field in DETAIL_FIELDS},
        "caption_corrected": "caption" in observation.corrected,
        "latitude": metadata.latitude,
        "longitude": metadata.longitude,
        "country": next((place.label for place in graph.places if place.kind == "country"), None),
        "places": list(dict.fromkeys(place.label for place in graph.places)),
        "things": [_thing(derivation, wording, thing) for thing in graph.things],
        "relations": [relation for relation in relations if relation["stated"]],
        "inferred_relations": [relation for relation in relations if not relation["stated"]],
        "rejected_relations": [
            {
                "subject": label(link.subject.kind),
                "predicate": label(link.predicate),
                "object": label(link.object.kind),
                "score": link.reason.score,
                "reason": wording.clash(clash),
            }
            for link, clash in observation.contradicted
        ],
        "facts": _photo_facts(derivation, wording),
        "sources": dict(metadata.sources) | dict.fromkeys(observation.corrected, "your correction"),
        "models": dict(scene.analysis.models),
        "corrections": corrections,
    }


def _fact(derivation: Derivation, wording: Wording, triple: Triple) -> dict[str, Any]:
    reason = derivation.facts.reason(triple)
    assert reason
    return {"fact": wording.id(triple), "origin": origin_of(reason)}


def _thing(derivation: Derivation, wording: Wording, thing: GraphThing) -> dict[str, Any]:
    knowledge, node = derivation.observation.knowledge, f"<{thing.iri}>"
    seen = next((seen for seen in derivation.observation.things if seen.id == thing.id), None)
    # Its own kind, then from the most particular to the most general.
    kinds = sorted({thing.kind, *thing.classes}, key=lambda k: (k != thing.kind, -len(knowledge.ancestors(k)), k))
    memberships = [
        {"name": kind, "label": knowledge.label(kind), "score": round(thing.classes.get(kind, 1.0), 4)}
        | _fact(derivation, wording, (node, TYPE, named(kind)))
        for kind in kinds
        if kind != "Thing" or kind == thing.kind
    ]
    detector_labels = knowledge.described(named(thing.kind), str(TR.detectorLabel))
    return {
        "id": thing.id,
        "iri": thing.iri,
        "name": thing.kind,
        "label": knowledge.label(thing.kind),
        "classes": list(dict.fromkeys([*(m["label"] for m in memberships), *map(wording.name, detector_labels)])),
        "score": round(seen.score, 4) if seen else 1.0,
        "box": list(thing.box) if thing.box else None,
        "fact": thing.id,
        "origin": memberships[0]["origin"],
        "memberships": memberships,
    }


def _relations(derivation: Derivation, wording: Wording) -> list[dict[str, Any]]:
    """One is `stated` unless it merely restates another, as "on" does "rides"."""
    label, things = derivation.observation.knowledge.label, {thing.id: thing for thing in derivation.graph.things}
    relations = []
    for (s, p, o), score in sorted(derivation.graph.relations.items(), key=lambda relation: -relation[1]):
        triple = (f"<{things[s].iri}>", named(p), f"<{things[o].iri}>")
        reason = derivation.facts.reasons[triple]
        relations.append(
            {
                "subject": label(things[s].kind),
                "predicate": label(p),
                "object": label(things[o].kind),
                "score": round(score if reason.score is None else reason.score, 4),
                "subject_id": s,
                "name": p,
                "object_id": o,
                "stated": reason.origin != "axiom" or len(reason.premises) > 1,
            }
            | _fact(derivation, wording, triple)
        )
    return relations


def _photo_facts(derivation: Derivation, wording: Wording) -> list[dict[str, Any]]:
    """What holds of the photo itself. `field` is the key under which the details give it, where there is one."""
    fields = {predicate: field for field, predicate in SINGLE_VALUES.items()}
    fields |= {str(field.predicate): field.name for field in DETAIL_FIELDS}
    return [
        {"field": fields.get(p), "property": wording.name(p), "value": wording.name(o)}
        | _fact(derivation, wording, (s, p, o))
        for s, p, o in derivation.triples
        if s == derivation.photo and (p in fields or derivation.facts.reasons[s, p, o].origin == "rule")
    ]
