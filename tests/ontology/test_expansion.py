"""The fast expansion against full owlrl."""

import random

import owlrl
import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st

from ontology.closure import Ontology, builtin_ontology, worth_storing
from ontology.forward_chaining import Facts, Reason, TooManyFacts
from ontology.namespaces import OWL, RDFS, TR
from ontology.ntriples import SAME_AS, SUBCLASS_OF, SUBPROPERTY_OF, TYPE, as_triple, named
from ontology.owlrl_bridge import to_rdflib
from ontology.turtle import read_turtle

SEEN = Reason("model")


def full_owlrl(triples):
    graph = rdflib.Graph()
    for triple in triples:
        graph.add(tuple(map(to_rdflib, triple)))
    owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(graph)
    return {tuple(term.n3() for term in triple) for triple in graph}


def about_individuals(triples):
    """Trivial triples aside: that a thing is itself, or an owl:Thing."""
    return {t for t in triples if t[0].startswith("<x:") and worth_storing(t) and t[1:] != (SAME_AS, t[0])}


def expanded(ontology, scene):
    return about_individuals([*ontology.expand(scene, SEEN).reasons, *ontology.facts.reasons])


@pytest.fixture(scope="module")
def scenes_and_oracle():
    """One run of owlrl serves all the scenes, since they share no individual."""
    ontology, rng = builtin_ontology(), random.Random(5)
    classes, relations = list(ontology.vocabulary.classes), list(ontology.vocabulary.relations)
    scenes = []
    for number in range(30):
        photo, *places = (f"<x:{number}:{name}>" for name in ("photo", "town", "country", "continent"))
        things = [f"<x:{number}:t{n}>" for n in range(rng.randint(1, 6))]
        scene = [(photo, str(TR.takenIn), places[0]), *zip(places, [str(TR.partOf)] * 2, places[1:], strict=False)]
        scene += [(photo, str(TR.depicts), thing) for thing in things]
        scene += [(thing, TYPE, named(rng.choice(classes))) for thing in things]
        scene += [(rng.choice(things), named(rng.choice(relations)), rng.choice(things)) for _ in range(6)]
        rng.shuffle(scene)
        scenes.append(scene)
    # Labels, and classes that are neither used nor above another, cannot bear on the answer and cost owlrl a minute.
    used = {o for scene in scenes for _, _, o in scene} | {o for _, p, o in ontology.stated if p != TYPE}
    axioms = [
        t for t in ontology.stated if t[2][0] != '"' and (t[0] in used or t[0][14:15].islower() or t[0][0] == "_")
    ]
    return scenes, axioms, full_owlrl([*axioms, *(triple for scene in scenes for triple in scene)])


def test_random_scenes_expand_as_owlrl_has_it(scenes_and_oracle):
    scenes, _, oracle = scenes_and_oracle
    ours = set().union(*(expanded(builtin_ontology(), scene) for scene in scenes))
    assert ours == about_individuals(oracle)
    assert len(ours) > 2 * sum(map(len, scenes))


def test_the_closed_hierarchy_is_owlrl_s(scenes_and_oracle):
    _, axioms, oracle = scenes_and_oracle
    terms = {s for s, _, _ in axioms if s.startswith(f"<{TR.iri}")}

    def hierarchy(triples):
        return {t for t in triples if t[1] in (SUBCLASS_OF, SUBPROPERTY_OF) and t[0] != t[2] and terms >= {t[0], t[2]}}

    assert hierarchy(builtin_ontology().closure) == hierarchy(oracle)


AXIOMS = [
    "{C} rdfs:subClassOf {D}",
    "{C} owl:equivalentClass {D}",
    "{p} rdfs:subPropertyOf {q}",
    "{p} owl:equivalentProperty {q}",
    "{p} owl:inverseOf {q}",
    "{p} a owl:SymmetricProperty",
    "{p} a owl:TransitiveProperty",
    "{p} rdfs:domain {C}",
    "{p} rdfs:range {C}",
    "{p} owl:propertyChainAxiom ( {q} {r} )",
    "{p} owl:propertyChainAxiom ( {q} [ owl:inverseOf {r} ] {q} )",
    "[ owl:intersectionOf ( {C} {D} ) ] rdfs:subClassOf {E}",
    "{C} owl:equivalentClass [ owl:intersectionOf ( {D} [ owl:onProperty {p} ; owl:someValuesFrom {E} ] ) ]",
    "[ owl:unionOf ( {C} {D} ) ] rdfs:subClassOf {E}",
    "[ owl:onProperty {p} ; owl:someValuesFrom owl:Thing ] rdfs:subClassOf {C}",
    "{C} rdfs:subClassOf [ owl:onProperty {p} ; owl:allValuesFrom {D} ]",
    "{C} owl:equivalentClass [ owl:onProperty {p} ; owl:hasValue <x:0> ]",
    "[ owl:oneOf ( <x:0> <x:1> ) ] rdfs:subClassOf {C}",
    "{p} a owl:FunctionalProperty",
    "{p} a owl:InverseFunctionalProperty",
    "{C} rdfs:subClassOf [ owl:onProperty {p} ; owl:maxCardinality 1 ]",
    "<x:0> owl:sameAs <x:3>",
]
CLASSES, PROPERTIES = ["tr:A", "tr:B", "tr:C", "tr:D"], ["tr:p", "tr:q", "tr:r"]
individuals = st.sampled_from([f"<x:{n}>" for n in range(4)])
axioms = st.builds(
    lambda axiom, classes, properties: axiom.format(**dict(zip("CDE_pqr", classes + properties, strict=True))),
    st.sampled_from(AXIOMS),
    st.permutations(CLASSES),
    st.permutations(PROPERTIES),
)
facts = st.one_of(
    st.tuples(individuals, st.just("a"), st.sampled_from(CLASSES)),
    st.tuples(individuals, st.sampled_from(PROPERTIES), individuals),
).map(" ".join)


@settings(max_examples=50)
@given(st.lists(axioms, min_size=2, max_size=5), st.lists(facts, min_size=4, max_size=9))
def test_any_construct_of_the_profile_gives_owlrl_s_answer(axioms, facts):
    ontology = Ontology(read_turtle("mine.ttl", " .\n".join(axioms) + " ."))
    scene = list(map(as_triple, read_turtle("scene.ttl", " .\n".join(facts) + " .")))
    assert expanded(ontology, scene) == about_individuals(full_owlrl([*ontology.stated, *scene]))


def test_an_inferred_fact_has_the_score_of_its_best_support():
    facts = Facts(builtin_ontology().schema)
    facts.state(("<x:a>", named("rides"), "<x:b>"), SEEN, 0.9)
    facts.state(("<x:a>", named("sitsOn"), "<x:b>"), SEEN, 0.4)
    on = ("<x:a>", named("on"), "<x:b>")
    assert facts.scores[on] == 0.9
    assert facts.reasons[on].axiom == (named("rides"), str(RDFS.subPropertyOf), named("on"))


def test_runaway_inference_is_stopped():
    chain = [(f"<x:{n}>", str(TR.partOf), f"<x:{n + 1}>") for n in range(300)]
    with pytest.raises(TooManyFacts):
        builtin_ontology().expand(chain, SEEN)


def test_a_list_that_loops_ends():
    ontology = Ontology(
        read_turtle("mine.ttl", "tr:p owl:propertyChainAxiom _:l . _:l rdf:first tr:q ; rdf:rest _:l .")
    )
    assert ontology.schema.members(ontology.schema.stating(OWL.propertyChainAxiom)[0][2]) == [named("q")]
