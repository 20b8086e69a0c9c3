"""Named individuals in the graph. A thing points to its individual, so one photo's facts never reach another's."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from kg.model.people import Individual, person_iri
from kg.reasoning.corrected_scene import CorrectedScene
from ontology.forward_chaining import Facts, Reason
from ontology.namespaces import SKOS, TR
from ontology.ntriples import LABEL, TYPE, Triple, literal

IDENTIFIED_AS, FEATURES = str(TR.identifiedAs), str(TR.features)


def person_term(name: str) -> str:
    return f"<{person_iri(name)}>"


def individual_triples(individuals: Iterable[Individual]) -> Iterator[Triple]:
    """What the shared graph of people says of them."""
    for individual in individuals:
        node = person_term(individual.name)
        yield node, TYPE, str(TR.Individual)
        yield node, LABEL, literal(individual.name)
        yield from ((node, str(SKOS.altLabel), literal(other)) for other in individual.other_names)


def with_individuals(shared: Facts, scene: CorrectedScene) -> Facts:
    """The shared facts that a photo's rules see, with those of the individuals in it."""
    if not scene.people:
        return shared
    facts = Facts(shared.schema, shared)
    for triple in individual_triples(map(scene.directory.individual, scene.metadata.people)):
        facts.state(triple, Reason("ontology", "people"))
    return facts


def name_statements(scene: CorrectedScene) -> Iterator[tuple[Triple, Reason, float]]:
    for name, reason in scene.people.values():
        yield (scene.term, str(TR.personName), literal(name)), reason, 1.0
        yield (scene.term, FEATURES, person_term(name)), reason, 1.0
    for thing in scene.things:
        if thing.naming:
            yield (thing.term, IDENTIFIED_AS, person_term(thing.naming.name)), thing.naming.reason, 1.0
