"""From a corrected scene to the triples that it states, each with its origin and score."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from urllib.parse import quote

from kg.model.analysis import Box
from kg.model.correction import Correction
from kg.model.dates import is_exact, span_of
from kg.model.fields import FIELDS
from kg.model.photo_graph import photo_iri
from kg.reasoning.corrected_scene import CorrectedScene, SceneThing, score_of
from kg.reasoning.individuals import name_statements
from kg.reasoning.places import place_term
from kg.reasoning.scene_text import passages_of
from ontology.forward_chaining import Reason
from ontology.namespaces import DCTERMS, GEO, PROV, RDF, RDFS, SCHEMA, TR, XSD
from ontology.ntriples import SUBCLASS_OF, TYPE, Triple, literal, named

Statement = tuple[Triple, Reason, float]

DEPICTS, TAKEN_IN, SCORE = str(TR.depicts), str(TR.takenIn), str(TR.score)
_ATTRIBUTED_TO, _USER, _RELATION = str(PROV.wasAttributedTo), str(TR.user), str(TR.Relation)
IMPLIED_BY, _ATTRIBUTE = str(TR.impliedBy), str(TR.Attribute)
_SUBJECT, _PREDICATE, _OBJECT = str(RDF.subject), str(RDF.predicate), str(RDF.object)
_REGION, _CENTRE_X, _DECIMAL = str(TR.region), str(TR.centreX), str(XSD.decimal)
_DATE_TYPES = {4: XSD.gYear, 7: XSD.gYearMonth, 10: XSD.date}
_DRIVE = re.compile(r"^[A-Za-z]:\\|^\\\\")


def statements(scene: CorrectedScene) -> list[Statement]:
    """Best first, as `Facts` wants them."""
    photo = scene.term
    of_photo = [((photo, str(p), o), reason, 1.0) for p, o, reason in _of_photo(scene)]
    of_things = [*_of_things(photo, scene), *_of_relations(scene), *_of_attributes(scene), *_of_text(scene)]
    # Names come first, since each has a reason of its own, and the first reason for a fact is the one that is kept.
    return sorted([*name_statements(scene), *of_photo, *of_things], key=lambda s: -s[2])


def decimal(value: float, places: int = 4) -> str:
    return f'"{_digits(value, places)}"^^{_DECIMAL}'


def correction_term(correction_id: str) -> str:
    return f"<{TR.iri}correction:{correction_id}>"


def correction_triples(correction: Correction) -> list[Triple]:
    node = correction_term(correction.id)
    return [
        (node, TYPE, str(TR.Correction)),
        (node, str(TR.corrects), f"<{photo_iri(correction.photo)}>"),
        (node, str(RDFS.comment), literal(correction.sentence)),
        (node, str(PROV.generatedAtTime), literal(correction.made, XSD.dateTime)),
    ]


def _of_photo(scene: CorrectedScene) -> Iterator[tuple[object, str, Reason]]:
    record, metadata = scene.record, scene.metadata

    def source(field: str, otherwise: str = "metadata") -> Reason:
        read_in = metadata.sources.get(field)
        return scene.corrected.get(field) or Reason("file", read_in.label if read_in else otherwise)

    content, location = Reason("file", "content"), Reason("file", "path")
    yield RDF.type, str(TR.Photo), content
    yield DCTERMS.identifier, literal(record.id), content
    yield SCHEMA.width, literal(metadata.width), content
    yield SCHEMA.height, literal(metadata.height), content
    if record.video:
        yield TR.duration, decimal(record.video.duration), content
    for file in record.files:
        yield TR.path, literal(file.path), location
        # By the path's own form, not this computer's: the library may have come from another.
        for folder in file.path.split("\\" if _DRIVE.match(file.path) else "/")[1:-1]:
            if folder:
                yield TR.folder, literal(unicodedata.normalize("NFC", folder)), location
    captioner = record.analysis.models.get("captioner", "captioner")
    if record.attributes and scene.caption != record.analysis.caption:
        captioner += f", revised by {record.attributes.model}"
    yield SCHEMA.caption, literal(scene.caption), scene.corrected.get("caption", Reason("model", captioner))
    if corrected := scene.corrected.get("caption"):
        yield TR.ownCaption, literal(scene.caption), corrected
    if record.attributes:
        yield TR.attributeModel, literal(record.attributes.model), Reason("model", record.attributes.model)
    yield from ((TR.rejectedTerm, literal(term), reason) for term, reason in scene.rejected.items())
    for field in FIELDS.values():
        for value in field.values_in(metadata):
            yield field.predicate, literal(value), scene.added_values.get((field.name, value)) or source(field.name)
    if metadata.taken:
        reason = source("taken")
        yield from ((predicate, value, reason) for predicate, value in _of_date(metadata.taken))
    if metadata.is_favourite:
        yield TR.favouriteInFile, literal(True), Reason("file", "Takeout favorited")
    if metadata.latitude is not None and metadata.longitude is not None:
        yield GEO.lat, decimal(metadata.latitude, 7), source("position")
        yield GEO.long, decimal(metadata.longitude, 7), source("position")
    elif hemisphere := next((place.hemisphere for place in metadata.places if place.hemisphere), None):
        yield TR.hemisphere, literal(hemisphere), source("places")
    if metadata.places:
        yield TR.takenIn, place_term(metadata.places[0]), source("places", "position")


def _of_date(taken: str) -> Iterator[tuple[object, str]]:
    span = span_of(taken)
    datatype = _DATE_TYPES.get(len(taken), XSD.dateTime)
    yield DCTERMS.created, literal(taken, datatype) if is_exact(taken) else literal(taken)
    yield from zip((TR.year, TR.month, TR.day, TR.hour, TR.minute), map(literal, span.parts), strict=False)
    for predicate, day in ((TR.earliestDay, span.first), (TR.latestDay, span.last)):
        if day:
            yield predicate, literal(day.isoformat(), XSD.date)
    if span.season:
        yield TR.season, literal(span.season)


def _of_things(photo: str, scene: CorrectedScene) -> Iterator[Statement]:
    for thing in scene.things:
        node, reason, score = thing.term, thing.classes[thing.kind], thing.score
        for kind, why in thing.classes.items():
            yield (node, TYPE, named(kind)), why, score_of(why)
        if scene.denied:
            yield from _past_denied_classes(scene, thing)
        yield (photo, DEPICTS, node), reason, score
        yield (node, SCORE, decimal(score)), reason, score
        if thing.box:
            yield (node, _REGION, _fragment(thing.box)), reason, score
            yield (node, _CENTRE_X, decimal(thing.box[0] + thing.box[2] / 2)), reason, score
        if reason.origin == "user":
            yield (node, _ATTRIBUTED_TO, _USER), reason, score


def _past_denied_classes(scene: CorrectedScene, thing: SceneThing) -> Iterator[Statement]:
    """Inference stops at a denied class, but a cat that is no pet is still an animal."""
    for kind, why in thing.classes.items():
        inherited = [(thing.term, TYPE, wider) for wider in sorted(scene.knowledge.ancestors(kind) - {named(kind)})]
        if not scene.denied.isdisjoint(inherited):
            for fact in inherited:
                axiom, premise = (named(kind), SUBCLASS_OF, fact[2]), (thing.term, TYPE, named(kind))
                yield fact, Reason("axiom", "", axiom, (premise,)), score_of(why)


def _of_relations(scene: CorrectedScene) -> Iterator[Statement]:
    for relation in scene.relations:
        yield from _reified(relation.triple, relation.reason, f"{scene.term[:-1]}:{relation.id}>", _RELATION)


def _of_attributes(scene: CorrectedScene) -> Iterator[Statement]:
    terms = scene.knowledge.vocabulary.attributes
    for subject, attributes in ((scene.term, scene.attributes), *((t.term, t.attributes) for t in scene.things)):
        for name, reason in attributes.stated.items():
            triple = subject, named(terms[name].group), named(name)
            if reason.origin == "file":
                yield triple, reason, 1.0
            else:
                yield from _reified(triple, reason, f"{subject[:-1]}:{quote(name, safe='')}>", _ATTRIBUTE)
    for relation in scene.relations:
        for doing in scene.knowledge.doings_implied(relation.subject.kind, relation.predicate):
            axiom = named(doing), IMPLIED_BY, named(relation.predicate)
            reason = Reason("axiom", "", axiom, (relation.triple,))
            yield (relation.subject.term, str(TR.doing), named(doing)), reason, score_of(relation.reason)


def _of_text(scene: CorrectedScene) -> Iterator[Statement]:
    """A passage is no `tr:Thing`: a sign that says "dog" depicts none."""
    for passage in passages_of(scene):
        node, reason = passage.term, passage.reason
        for triple in (
            passage.fact,
            (scene.term, str(TR.passage), node),
            (node, str(RDF.value), passage.fact[2]),
            (node, _REGION, _fragment(passage.box)),
            (node, SCORE, decimal(passage.score)),
            (node, _ATTRIBUTED_TO, _author(reason)),
        ):
            yield triple, reason, passage.score


def _reified(triple: Triple, reason: Reason, node: str, kind: str) -> Iterator[Statement]:
    """A fact, and a node beside it that carries its score and its author."""
    score = score_of(reason)
    yield triple, reason, score
    yield (node, TYPE, kind), reason, score
    for position, term in zip((_SUBJECT, _PREDICATE, _OBJECT), triple, strict=True):
        yield (node, position, term), reason, score
    yield (node, SCORE, decimal(score)), reason, score
    yield (node, _ATTRIBUTED_TO, _author(reason)), reason, score


def _author(reason: Reason) -> str:
    return _USER if reason.origin == "user" else f"<{TR.iri}model:{quote(reason.source, safe='/@')}>"


def _fragment(box: Box) -> str:
    return f'"xywh=percent:{",".join(_digits(100 * side, 2) for side in box)}"'


def _digits(value: float, places: int) -> str:
    return f"{value:z.{places}f}".rstrip("0").rstrip(".")
