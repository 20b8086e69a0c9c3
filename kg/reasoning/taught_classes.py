"""The user's classes that are looked for by sight, each with a linear probe on the photo's embedding."""

from __future__ import annotations

import base64
from collections.abc import Sequence

import numpy as np

from kg.config.user_config import ClassProbe
from kg.protocols import TextEncoder
from ontology.closure import Ontology, builtin_ontology
from ontology.namespaces import OWL, TR
from ontology.ntriples import is_blank, name, named
from ontology.rule import Rule
from ontology.vocabulary import Term

THRESHOLD = 0.5


def taught_classes(ontology: Ontology, rules: Sequence[Rule]) -> list[Term]:
    """The user's classes that neither the ontology nor a rule says how to find."""
    schema, builtin = ontology.schema, builtin_ontology().vocabulary.classes
    inferred = {s for s, _, o in schema.stating(TR.abstract) if o.startswith('"true"')}
    for kind, parents in schema.superclasses.items():
        if is_blank(kind) or name(kind) in builtin:
            inferred.update(ontology.ancestors(kind)[1:] if parents else ())
    for predicate in (OWL.intersectionOf, OWL.oneOf, OWL.onProperty):
        inferred.update(s for s, _, _ in schema.stating(predicate))
    inferred.update(kind for table in (schema.domains, schema.ranges) for of in table.values() for kind, _ in of)
    return [
        term
        for term in ontology.vocabulary.classes.values()
        if term.name not in builtin
        and named(term.name) not in inferred
        and not any(rule.concludes(term.iri) for rule in rules)
    ]


def probes_for(
    classes: Sequence[Term], encoder: TextEncoder | None, known: Sequence[ClassProbe]
) -> tuple[ClassProbe, ...]:
    """The `known` probes are reused. Without an encoder a new class waits, until a writer that has one comes."""
    have = {(probe.kind, probe.label): probe for probe in known}
    probes = []
    for term in classes:
        if (term.name, term.label) in have:
            probes.append(have[term.name, term.label])
        elif encoder:
            weights, bias = encoder.class_detector(term.label)
            packed = base64.b64encode(np.asarray(weights, "<f4").tobytes()).decode()
            probes.append(ClassProbe(term.name, term.label, packed, float(bias)))
    return tuple(probes)


class ProbeClassifier:
    """Runs all of a library's probes on an embedding."""

    def __init__(self, probes: Sequence[ClassProbe]) -> None:
        self._kinds = [probe.kind for probe in probes]
        self._weights = np.array([np.frombuffer(base64.b64decode(probe.weights), "<f4") for probe in probes])
        self._biases = np.array([probe.bias for probe in probes], np.float32)

    def recognise(self, embedding: bytes) -> list[tuple[str, float]]:
        """The taught classes that a photo shows, with their scores."""
        if not self._kinds:
            return []
        logits = self._weights @ np.frombuffer(embedding, "<f2").astype(np.float32) + self._biases
        scores = 0.5 + 0.5 * np.tanh(logits / 2)
        return [(kind, float(score)) for kind, score in zip(self._kinds, scores, strict=True) if score >= THRESHOLD]
