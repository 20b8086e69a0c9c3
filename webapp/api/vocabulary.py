"""The ontology: its classes and relations with photo counts, its names for the editor, and the user's own classes."""

from __future__ import annotations

from typing import Any

from flask import Blueprint
from werkzeug.exceptions import BadRequest

from kg.reasoning.knowledge_base import KnowledgeBase
from ontology.namespaces import OWL, PREFIXES, RDFS, SKOS, TR
from ontology.ntriples import LABEL, TYPE, is_blank, named, prefixed, text_of
from ontology.vocabulary import Term
from webapp.api.parameters import body, flag, text_field
from webapp.services import services

_AXIOMS = {
    "inverse_of": OWL.inverseOf,
    "domain": RDFS.domain,
    "range": RDFS.range,
    "disjoint_with": OWL.disjointWith,
}
_STANDARD_TERMS = [TYPE, *map(str, (RDFS.label, RDFS.comment, RDFS.subClassOf, RDFS.subPropertyOf, SKOS.altLabel))]

routes = Blueprint("vocabulary", __name__, url_prefix="/api")


@routes.get("/ontology")
def ontology() -> dict[str, Any]:
    library = services()
    class_counts, relation_counts = library.searcher.class_counts(), library.searcher.relation_counts()
    own = {taught["name"]: taught["removable"] for taught in library.editor.classes()}
    with library.reader.view() as view:
        knowledge = view.knowledge
    return {
        "classes": [
            _described(knowledge, term, class_counts)
            | {"boxed": term.boxed, "own": name in own, "removable": own.get(name, False)}
            for name, term in knowledge.vocabulary.classes.items()
        ],
        "relations": [
            _described(knowledge, term, relation_counts)
            | {"symmetric": str(OWL.SymmetricProperty) in knowledge.described(named(name), TYPE)}
            for name, term in knowledge.vocabulary.relations.items()
        ],
        "attributes": [
            {"name": name, "label": term.label, "words": list(term.words), "group": term.group}
            for name, term in knowledge.vocabulary.attributes.items()
        ],
    }


def _described(knowledge: KnowledgeBase, term: Term, counts: dict[str, int]) -> dict[str, Any]:
    node = named(term.name)
    axioms = {
        key: [_label(knowledge, other) for other in knowledge.described(node, str(predicate)) if not is_blank(other)]
        for key, predicate in _AXIOMS.items()
    }
    return {
        "name": term.name,
        "term": prefixed(node),
        "label": term.label,
        "words": [*term.words, *term.passives],
        "parents": term.parents,
        "count": counts.get(term.name, 0),
        "axioms": {key: labels for key, labels in axioms.items() if labels},
    }


def _label(knowledge: KnowledgeBase, node: str) -> str:
    return next(map(text_of, knowledge.described(node, LABEL)), prefixed(node))


@routes.get("/sparql/terms")
def sparql_terms() -> dict[str, Any]:
    """The graph's own terms first, then the classes and relations by how many photos hold them."""
    counts = services().searcher.class_counts() | services().searcher.relation_counts()
    with services().reader.view() as view:
        knowledge = view.knowledge
    structural = [node for node, _, _ in knowledge.ontology.schema.stating(TR.structural)]
    terms: list[dict[str, Any]] = [{"label": prefixed(node)} for node in structural + _STANDARD_TERMS]
    for name in [*knowledge.vocabulary.classes, *knowledge.vocabulary.relations, *knowledge.vocabulary.attributes]:
        terms.append({"label": prefixed(named(name)), "count": counts.get(name, 0)})
    terms.sort(key=lambda term: ("count" in term, -term.get("count", 0)))
    return {"prefixes": PREFIXES, "terms": terms}


@routes.get("/classes")
def classes() -> dict[str, Any]:
    return {"classes": services().editor.classes()}


@routes.post("/classes")
def add_class() -> tuple[dict[str, Any], int]:
    fields = body()
    label, parent = text_field(fields, "label"), text_field(fields, "parent", "Thing")
    return services().editor.add_class(label, parent, text_field(fields, "plural", ""), _synonyms(fields) or ()), 201


@routes.put("/classes/<name>")
def edit_class(name: str) -> dict[str, Any]:
    fields = body()
    changes = {key: text_field(fields, key) for key in ("label", "parent", "plural") if key in fields}
    return services().editor.edit_class(name, synonyms=_synonyms(fields), **changes)


@routes.get("/classes/<name>/uses")
def class_uses(name: str) -> dict[str, list[str]]:
    return services().editor.class_uses(name)


@routes.delete("/classes/<name>")
def remove_class(name: str) -> dict[str, Any]:
    return services().editor.remove_class(name, force=flag("force"))


def _synonyms(fields: dict[str, Any]) -> list[str] | None:
    synonyms = fields.get("synonyms")
    if synonyms is not None and (not isinstance(synonyms, list) or len(synonyms) > 20):
        raise BadRequest("“synonyms” must be a list of at most 20 words.")
    return synonyms
