"""The thirteen rules of the first paper's Table 1, as W3C's RDF Semantics states them."""

import pytest

from ontology.closure import Ontology, builtin_ontology
from ontology.namespaces import RDF, RDFS
from ontology.ntriples import TYPE, as_triple, is_literal
from ontology.turtle import read_turtle

RULES = {
    1: ("tr:x tr:a tr:y .", "tr:a a rdf:Property ."),
    2: ("tr:a rdfs:domain tr:X . tr:u tr:a tr:y .", "tr:u a tr:X ."),
    3: ("tr:a rdfs:range tr:X . tr:y tr:a tr:v .", "tr:v a tr:X ."),
    4: ("tr:u tr:a tr:b .", "tr:u a rdfs:Resource . tr:b a rdfs:Resource ."),
    5: ("tr:u rdfs:subPropertyOf tr:v . tr:v rdfs:subPropertyOf tr:x .", "tr:u rdfs:subPropertyOf tr:x ."),
    6: ("tr:u a rdf:Property .", "tr:u rdfs:subPropertyOf tr:u ."),
    7: ("tr:a rdfs:subPropertyOf tr:b . tr:u tr:a tr:y .", "tr:u tr:b tr:y ."),
    8: ("tr:U a rdfs:Class .", "tr:U rdfs:subClassOf rdfs:Resource ."),
    9: ("tr:U rdfs:subClassOf tr:X . tr:v a tr:U .", "tr:v a tr:X ."),
    10: ("tr:U a rdfs:Class .", "tr:U rdfs:subClassOf tr:U ."),
    11: ("tr:U rdfs:subClassOf tr:V . tr:V rdfs:subClassOf tr:X .", "tr:U rdfs:subClassOf tr:X ."),
    12: ("tr:u a rdfs:ContainerMembershipProperty .", "tr:u rdfs:subPropertyOf rdfs:member ."),
    13: ("tr:U a rdfs:Datatype .", "tr:U rdfs:subClassOf rdfs:Literal ."),
}


@pytest.mark.parametrize("number", RULES)
def test_rule_holds(number):
    given, entailed = (read_turtle("rule.ttl", text) for text in RULES[number])
    assert set(map(as_triple, entailed)) <= set(Ontology(given).closure)


def test_nothing_follows_backwards():
    ontology = Ontology(read_turtle("rule.ttl", "tr:U rdfs:subClassOf tr:X . tr:v a tr:X ."))
    unfounded = read_turtle("rule.ttl", "tr:v a tr:U . tr:X rdfs:subClassOf tr:U .")
    assert set(map(as_triple, unfounded)).isdisjoint(ontology.closure)


def test_the_rules_also_hold_of_what_was_entailed():
    closure = set(builtin_ontology().closure)
    terms = {term for s, _, o in closure for term in (s, o) if not is_literal(term)}
    assert {(term, TYPE, str(RDFS.Resource)) for term in terms} <= closure
    assert {(p, TYPE, str(RDF.Property)) for _, p, _ in closure} <= closure
