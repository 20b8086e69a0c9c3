"""The user's classes that are looked for by sight, each with a linear probe on the photo's embedding."""

from __future__ import annotations

import base64
from collections.abc import Sequence

import numpy as np

from kg.config.user_config import ClassProbe
from kg.model.analysis import Analysis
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
    """Reuses the `known` probes that are still current. Without an encoder a new class waits, until one is given."""
    have = {(p.kind, p.label): p for p in known if not encoder or (p.embedder, p.version) == _origin(encoder)}
    probes = []
    for term in classes:
        if (term.name, term.label) in have:
            probes.append(have[term.name, term.label])
        elif encoder:
            weights, bias = encoder.class_detector(term.label)
            packed = base64.b64encode(np.asarray(weights, "<f4").tobytes()).decode()
            probes.append(ClassProbe(term.name, term.label, packed, float(bias), *_origin(encoder)))
    return tuple(probes)


def _origin(encoder: TextEncoder) -> tuple[str, str]:
    return encoder.embedder, encoder.probe_version


class ProbeClassifier:
    """Runs a library's probes on a photo's embedding: those that were made for its embedder."""

    def __init__(self, probes: Sequence[ClassProbe]) -> None:
        self._probes = [(probe, np.frombuffer(base64.b64decode(probe.weights), "<f4")) for probe in probes]

    def recognise(self, analysis: Analysis) -> list[tuple[str, float]]:
        """The taught classes that a photo shows, with their scores."""
        embedding = np.frombuffer(analysis.embedding, "<f2").astype(np.float32)
        scores = (
            (probe.kind, float(0.5 + 0.5 * np.tanh((weights @ embedding + probe.bias) / 2)))
            for probe, weights in self._probes
            if probe.embedder == analysis.embedder
        )
        return [(kind, score) for kind, score in scores if score >= THRESHOLD]
