"""Teachings made ready for use: the closed ontology, the rules in force, and the detectors of taught classes."""

from __future__ import annotations

import base64
import re
from dataclasses import replace
from functools import cached_property, lru_cache
from urllib.parse import quote

import numpy as np
from pyoxigraph import Literal, Quad

from kg.config.user_config import ClassProbe, UserConfig
from kg.model.metadata import Place
from kg.protocols import TextEncoder, Vector
from ontology.closure import Ontology, builtin_ontology
from ontology.contradictions import Contradictions
from ontology.errors import SourceError
from ontology.forward_chaining import Facts, Reason, TooManyFacts
from ontology.namespaces import OWL, SKOS, TR
from ontology.ntriples import LABEL, TYPE, Triple, is_blank, literal, name, named, readable, text_of
from ontology.rule import Rule, builtin_rules
from ontology.turtle import builtin_statements, read_turtle
from ontology.vocabulary import Term, Vocabulary, spelled_out

TAUGHT_THRESHOLD = 0.5
MAX_ANCESTORS = 100


class KnowledgeBase:
    def __init__(self, config: UserConfig) -> None:
        self.config = config
        own = [quad for source in config.ontology for quad in read_turtle(*source)]
        home = Quad(TR.library, TR.homeHemisphere, Literal(config.settings.home_hemisphere))
        self.ontology = Ontology([*builtin_statements(), *own, home])
        if own:
            self._refuse_excess()
        self.contradictions = Contradictions(self.ontology)
        self.own_rules = tuple(Rule(*rule) for rule in config.rules if re.sub("#.*", "", rule.text).strip())
        replaced = {rule.file.lower() for rule in config.rules}
        self.builtin_rules = tuple(rule for rule in builtin_rules() if rule.file not in replaced)
        self.place_facts = lru_cache(maxsize=1024)(self._place_facts)
        self.ancestors = lru_cache(maxsize=None)(self._ancestors)
        self.tag_for = lru_cache(maxsize=4096)(self._tag_for)
        self.implied_links = lru_cache(maxsize=None)(self._implied_links)

    @property
    def vocabulary(self) -> Vocabulary:
        return self.ontology.vocabulary

    def label(self, term_name: str) -> str:
        term = self.vocabulary.classes.get(term_name) or self.vocabulary.relations.get(term_name)
        return term.label if term else spelled_out(term_name)

    def _tag_for(self, kind: str) -> str | None:
        """Search knows only kinds of thing. Any other class of the user's, such as a kind of photo, becomes a tag."""
        if is_blank(kind) or name(kind) in self.vocabulary.classes or "www.w3.org" in kind:
            return None
        if self.described(kind, str(TR.structural)):
            return None
        return literal(next(map(text_of, self.described(kind, LABEL)), spelled_out(kind[1:-1])))

    def described(self, term: str, predicate: str) -> list[str]:
        """The ontology's values for one of its terms."""
        return self._descriptions.get((term, predicate), [])

    @cached_property
    def _descriptions(self) -> dict[tuple[str, str], list[str]]:
        found: dict[tuple[str, str], list[str]] = {}
        for s, p, o in self.ontology.facts.reasons:
            found.setdefault((s, p), []).append(o)
        return found

    def taught_classes(self) -> list[Term]:
        """The user's classes that are looked for by sight: those that nothing else says how to find."""
        if not self.config.ontology:
            return []
        schema, builtin = self.ontology.schema, builtin_ontology().vocabulary.classes
        inferred = {s for s, _, o in schema.stating(TR.abstract) if o.startswith('"true"')}
        for kind, parents in schema.superclasses.items():
            if is_blank(kind) or name(kind) in builtin:
                inferred.update(self.ontology.ancestors(kind)[1:] if parents else ())
        for predicate in (OWL.intersectionOf, OWL.oneOf, OWL.onProperty):
            inferred.update(s for s, _, _ in schema.stating(predicate))
        inferred.update(kind for table in (schema.domains, schema.ranges) for of in table.values() for kind, _ in of)
        templates = " ".join(_template(rule) for rule in self.own_rules)
        return [
            term
            for term in self.vocabulary.classes.values()
            if term.name not in builtin
            and named(term.name) not in inferred
            and not re.search(rf"[:/#]{re.escape(re.split('[:/#]', term.iri)[-1])}(?![\w-])", templates)
        ]

    def with_detectors(self, encoder: TextEncoder | None, known: tuple[ClassProbe, ...]) -> UserConfig:
        """Without an encoder a new class waits, until a writer that has one comes."""
        have = {(detector.kind, detector.label): detector for detector in known}
        detectors = []
        for term in self.taught_classes():
            if (term.name, term.label) in have:
                detectors.append(have[term.name, term.label])
            elif encoder:
                weights, bias = encoder.class_detector(term.label)
                packed = base64.b64encode(np.asarray(weights, "<f4").tobytes()).decode()
                detectors.append(ClassProbe(term.name, term.label, packed, float(bias)))
        return replace(self.config, detectors=tuple(detectors))

    def recognise(self, embedding: bytes) -> list[tuple[str, float]]:
        """The taught classes that a photo shows, with their scores."""
        if not (detectors := self.config.detectors):
            return []
        weights, biases = self._detector_matrix
        scores = 0.5 + 0.5 * np.tanh((weights @ np.frombuffer(embedding, "<f2").astype(np.float32) + biases) / 2)
        return [(d.kind, float(score)) for d, score in zip(detectors, scores, strict=True) if score >= TAUGHT_THRESHOLD]

    @cached_property
    def _detector_matrix(self) -> tuple[Vector, Vector]:
        detectors = self.config.detectors
        weights = np.stack([np.frombuffer(base64.b64decode(detector.weights), "<f4") for detector in detectors])
        return weights, np.array([detector.bias for detector in detectors], np.float32)

    def _place_facts(self, places: tuple[Place, ...]) -> Facts:
        triples: list[Triple] = []
        for position, place in enumerate(places):
            node = place_term(place)
            triples += [(node, TYPE, named(place.kind.title())), (node, LABEL, literal(place.name, language="en"))]
            triples += [(node, str(SKOS.altLabel), literal(other, language="en")) for other in place.other_names]
            triples += [(node, str(TR.partOf), place_term(larger)) for larger in places[position + 1 : position + 2]]
        return self.ontology.expand(triples, Reason("ontology", "gazetteer"))

    def _ancestors(self, kind: str) -> frozenset[str]:
        """As terms, for a class's name."""
        return frozenset(self.ontology.ancestors(named(kind)))

    def _implied_links(self, predicate: str) -> tuple[frozenset[str], frozenset[str]]:
        """The properties that a relation implies from its subject to its object, and from its object back."""
        one, other = "<urn:probe:subject>", "<urn:probe:object>"
        facts = Facts(self.ontology.schema)
        facts.state((one, named(predicate), other), Reason("model"))
        return (
            frozenset(p for s, p, o in facts.reasons if (s, o) == (one, other)),
            frozenset(p for s, p, o in facts.reasons if (s, o) == (other, one)),
        )

    def _refuse_excess(self) -> None:
        files = ", ".join(source.file for source in self.config.ontology)
        if (term := self.ontology.deeper_than(MAX_ANCESTORS)) is not None:
            raise SourceError(files, f"{term} is a kind of more than {MAX_ANCESTORS} others, which is the limit.")
        try:
            _ = self.ontology.facts
        except TooManyFacts as error:
            raise SourceError(files, str(error)) from error


@lru_cache(maxsize=4)
def knowledge_of(config: UserConfig) -> KnowledgeBase:
    return KnowledgeBase(config)


def place_term(place: Place) -> str:
    return f"<{TR.iri}place:{quote(readable(place.id), safe='')}>"


def _template(rule: Rule) -> str:
    found = re.search(r"\bCONSTRUCT\s*\{([^}]*)", rule.text, re.IGNORECASE)
    return found[1] if found else ""
