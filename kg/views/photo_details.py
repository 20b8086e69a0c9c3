"""Everything about one photo, as the JSON of /api/photos/ID."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypedDict, cast

from kg.model.attributes import Scores
from kg.model.fields import DETAIL_FIELDS
from kg.model.photo import PhotoRecord
from kg.model.photo_graph import GraphThing
from kg.model.picture_text import plain_text
from kg.reasoning.individuals import IDENTIFIED_AS, person_term
from kg.reasoning.reasoner import Derivation
from kg.views.corrections import CorrectionSummary
from kg.views.fact_wording import SINGLE_VALUES, Wording, origin_of
from kg.views.text_details import TextLineDetails, text_lines_of
from kg.views.video_details import VideoDetails, video_details
from ontology.namespaces import TR
from ontology.ntriples import TYPE, Triple, named


class FactDetails(TypedDict):
    """What every item that answers "why?" has."""

    fact: str
    origin: str


class Membership(FactDetails):
    """One class of a thing."""

    name: str
    label: str
    score: float


class AttributeDetails(Membership):
    """One colour or doing of a thing, or one kind of the photo."""

    group: str
    """One of "colour", "doing" and "photoKind"."""


class ThingDetails(FactDetails):
    """One thing in the photo."""

    id: str
    iri: str
    name: str | None
    """That of the named individual that it is."""
    naming: FactDetails | None
    """Where the name comes from."""
    kind: str
    label: str
    numbered: str
    """The label, with a number where the photo has or had several of its kind."""
    classes: list[str]
    score: float
    box: list[float] | None
    memberships: list[Membership]
    attributes: list[AttributeDetails]


class RelationDetails(FactDetails):
    """One relation, by its labels and then by its ids."""

    subject: str
    predicate: str
    object: str
    score: float
    subject_id: str
    name: str
    object_id: str
    stated: bool
    """False where it merely restates another, as "on" does "rides"."""


class RejectedRelation(TypedDict):
    """A predicted relation that the ontology rules out."""

    subject: str
    predicate: str
    object: str
    score: float | None
    reason: str


class PhotoFact(FactDetails):
    """One value of the photo itself."""

    field: str | None
    """The key under which the details give it, where there is one."""
    property: str
    value: str


class FileDetails(TypedDict):
    """One of the photo's files."""

    path: str
    size: int
    missing: bool


class _Structure(VideoDetails):
    id: str
    path: str | None
    missing: bool
    files: list[FileDetails]
    width: int
    height: int
    caption_corrected: bool
    latitude: float | None
    longitude: float | None
    country: str | None
    places: list[str]
    attributes: list[AttributeDetails]
    things: list[ThingDetails]
    relations: list[RelationDetails]
    inferred_relations: list[RelationDetails]
    rejected_relations: list[RejectedRelation]
    text: str | None
    """The words in the picture, a row to a line. None if it has not been read."""
    text_lines: list[TextLineDetails]
    facts: list[PhotoFact]
    sources: dict[str, str]
    models: dict[str, str]
    corrections: list[CorrectionSummary]


class PhotoDetails(_Structure):
    """A photo's details. They hold a key for each of `DETAIL_FIELDS`, whether or not it is declared here."""

    caption: str
    title: str | None
    description: str | None
    taken: str | None
    season: str | None
    time_of_day: str | None
    people: list[str]
    keywords: list[str]
    tags: list[str]
    camera: str | None
    rating: int | None


def details_of(derivation: Derivation, corrections: list[CorrectionSummary]) -> PhotoDetails:
    graph, scene, wording = derivation.graph, derivation.scene, Wording(derivation)
    metadata, label = graph.metadata, scene.knowledge.label
    relations = _relations(derivation, wording)
    sources = {field: source.label for field, source in metadata.sources.items()}
    details: _Structure = {
        "id": graph.id,
        **video_details(scene.record),
        "path": graph.files[0].path if graph.files else None,
        "missing": all(file.missing for file in graph.files),
        "files": [{"path": file.path, "size": file.size, "missing": file.missing} for file in graph.files],
        "width": metadata.width,
        "height": metadata.height,
        "caption_corrected": "caption" in scene.corrected,
        "latitude": metadata.latitude,
        "longitude": metadata.longitude,
        "country": next((place.label for place in graph.places if place.kind == "country"), None),
        "places": list(dict.fromkeys(place.label for place in graph.places)),
        "attributes": _attributes(derivation, wording, derivation.photo, graph.attributes),
        "things": [_thing(derivation, wording, thing) for thing in graph.things],
        "relations": [relation for relation in relations if relation["stated"]],
        "inferred_relations": [relation for relation in relations if not relation["stated"]],
        "rejected_relations": [
            {
                "subject": label(relation.subject.kind),
                "predicate": label(relation.predicate),
                "object": label(relation.object.kind),
                "score": relation.reason.score,
                "reason": wording.clash(clash),
            }
            for relation, clash in scene.contradicted
        ],
        "text": plain_text(scene.text_lines) if scene.record.text else None,
        "text_lines": text_lines_of(scene),
        "facts": _photo_facts(derivation, wording),
        "sources": sources | dict.fromkeys(scene.corrected, "your correction"),
        "models": _models(scene.record),
        "corrections": corrections,
    }
    return cast(PhotoDetails, {"id": graph.id, **{f.name: graph.value_of(f) for f in DETAIL_FIELDS}, **details})


def details_across(frames: Sequence[Derivation], corrections: list[CorrectionSummary]) -> PhotoDetails:
    """Those of the first frame, with what the others add to each list."""
    if len(frames) == 1:
        return details_of(frames[0], corrections)
    each = [cast(dict[str, Any], details_of(frame, corrections)) for frame in frames]
    whole = {**each[0], "frame": None}
    for key in (key for key, value in each[0].items() if isinstance(value, list)):
        # A fact of the whole video is in every frame, perhaps with another score.
        items = {_identity(item): item for details in reversed(each) for item in details[key]}
        whole[key] = [items[one] for one in dict.fromkeys(_identity(item) for d in each for item in d[key])]
    whole["text"] = (
        "\n".join(dict.fromkeys(line for details in each for line in (details["text"] or "").splitlines())) or None
    )
    return cast(PhotoDetails, whole)


def _identity(item: Any) -> str:
    return item["fact"] if isinstance(item, dict) and "fact" in item and "box" not in item else repr(item)


def _models(record: PhotoRecord) -> dict[str, str]:
    later = {"attributes": record.attributes, "text": record.text}
    return dict(record.analysis.models) | {stage: result.model for stage, result in later.items() if result}


def _fact(derivation: Derivation, wording: Wording, triple: Triple) -> FactDetails:
    reason = derivation.facts.reason(triple)
    assert reason
    return {"fact": wording.id(triple), "origin": origin_of(reason)}


def _thing(derivation: Derivation, wording: Wording, thing: GraphThing) -> ThingDetails:
    knowledge, node = derivation.scene.knowledge, f"<{thing.iri}>"
    memberships: list[Membership] = [
        {
            "name": kind,
            "label": knowledge.label(kind),
            "score": round(thing.classes.get(kind, 1.0), 4),
            **_fact(derivation, wording, (node, TYPE, named(kind))),
        }
        for kind in sorted({thing.kind, *thing.classes})
        if kind != "Thing" or kind == thing.kind
    ]
    # Its own kind, what the user said, then from the most particular to the most general.
    memberships.sort(key=lambda m: (m["name"] != thing.kind, m["origin"] != "user", -knowledge.depth(m["name"])))
    detector_labels = knowledge.described(named(thing.kind), str(TR.detectorLabel))
    return {
        "id": thing.id,
        "iri": thing.iri,
        "name": thing.name,
        "naming": _fact(derivation, wording, (node, IDENTIFIED_AS, person_term(thing.name))) if thing.name else None,
        "kind": thing.kind,
        "label": knowledge.label(thing.kind),
        "numbered": derivation.names[thing.id],
        "classes": list(dict.fromkeys([*(m["label"] for m in memberships), *map(wording.name, detector_labels)])),
        "score": round(thing.score, 4),
        "box": list(thing.box) if thing.box else None,
        "fact": thing.id,
        "origin": memberships[0]["origin"],
        "memberships": memberships,
        "attributes": _attributes(derivation, wording, node, thing.attributes),
    }


def _attributes(derivation: Derivation, wording: Wording, node: str, scores: Scores) -> list[AttributeDetails]:
    """Colours before doings, and the likeliest first."""
    terms = [derivation.scene.knowledge.vocabulary.attributes[name] for name in scores]
    return [
        {
            "name": term.name,
            "label": term.label,
            "group": term.group,
            "score": round(scores[term.name], 4),
            **_fact(derivation, wording, (node, named(term.group), named(term.name))),
        }
        for term in sorted(terms, key=lambda term: (term.group, -scores[term.name]))
    ]


def _relations(derivation: Derivation, wording: Wording) -> list[RelationDetails]:
    label, things = derivation.scene.knowledge.label, {thing.id: thing for thing in derivation.graph.things}
    relations: list[RelationDetails] = []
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
                **_fact(derivation, wording, triple),
            }
        )
    return relations


def _photo_facts(derivation: Derivation, wording: Wording) -> list[PhotoFact]:
    fields = {predicate: field for field, predicate in SINGLE_VALUES.items()}
    fields |= {str(field.predicate): field.name for field in DETAIL_FIELDS}
    return [
        {
            "field": fields.get(p),
            "property": wording.name(p),
            "value": wording.name(o),
            **_fact(derivation, wording, (s, p, o)),
        }
        for s, p, o in derivation.triples
        if s == derivation.photo
        and p != str(TR.photoKind)
        and (p in fields or derivation.facts.reasons[s, p, o].origin == "rule")
    ]
