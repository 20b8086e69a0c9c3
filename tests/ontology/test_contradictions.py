import pytest

from ontology.closure import Ontology, builtin_ontology
from ontology.contradictions import Contradictions, allows
from ontology.namespaces import TR
from ontology.ntriples import named
from ontology.turtle import builtin_statements, read_turtle
from tests.scenes import details, make_scene

NONSENSE = """Person wears Horse, Person wears Banana, Person eats Shirt, Chair touches DiningTable, Hat wears Person,
Bicycle rides Person, Person rides Pizza, Person drinks Laptop, Pizza eats Person, Person holds Sky, Couch hugs Dog,
Person swimsIn Couch, Person reads Dog, Person wears Car, Dog eats Bicycle, Laptop looksAt Cat"""

TRUE = """Dog wears Hat, Person wears Backpack, Person wears Glasses, Person wears Skis, Dog holds Stick,
Bird sitsOn Rope, Cat looksAt Laptop, Person in Water, Snowman wears Scarf, TeddyBear wears Shirt, Woman wears Flower,
Child rides Man, Surfer rides Wave, Bird eats Fish, Cow eats Grass, Dog bites Shoe, Dog drinks Toilet, Hand holds Cup,
Statue holds Sword, Vase holds Flower, Truck pulls Boat, Person wears Headphones, Horse wears Blanket,
Cyclist rides Street, Child rides Carousel, Person drinks Fountain, Person carries Canoe, Chair nextTo DiningTable,
Person wears Tattoo, Dog wears Leash, Person reads Sign, Fish swimsIn Aquarium, Person touches DiningTable"""


def triples(text):
    return [tuple(triple.split()) for triple in text.split(",")]


@pytest.mark.parametrize(("subject", "predicate", "target"), triples(NONSENSE))
def test_nonsense_is_rejected(subject, predicate, target):
    assert not allows([subject], predicate, [target])


@pytest.mark.parametrize(("subject", "predicate", "target"), triples(TRUE))
def test_what_can_be_true_is_kept(subject, predicate, target):
    vocabulary = builtin_ontology().vocabulary
    assert {subject, target} <= vocabulary.classes.keys()
    assert predicate in vocabulary.relations
    assert allows([subject], predicate, [target])


def test_no_class_is_impossible():
    ontology = builtin_ontology()
    for name in ontology.vocabulary.classes:
        ancestors = set(ontology.ancestors(named(name)))
        assert all(ancestors.isdisjoint(ontology.schema.disjoint.get(kind, ())) for kind in ancestors), name


def test_every_term_that_the_axioms_name_is_declared():
    ontology = builtin_ontology()
    labelled = {s for s, p, _ in ontology.stated if p.endswith("#label>")}
    assert {term for triple in ontology.stated for term in triple if term.startswith(f"<{TR.iri}")} <= labelled


def test_an_animal_is_never_a_person():
    vocabulary = builtin_ontology().vocabulary
    assert vocabulary.is_a("Dog", "Animal")
    assert not vocabulary.is_a("Person", "Animal")


@pytest.mark.parametrize(
    "axioms",
    [
        "tr:chases rdfs:range tr:Quarry . tr:Quarry owl:disjointWith tr:Vehicle .",
        "tr:chases rdfs:range [ owl:complementOf tr:Vehicle ] .",
        "tr:chases rdfs:range tr:Quarry . [] a owl:AllDisjointClasses ; owl:members ( tr:Sky tr:Vehicle tr:Quarry ) .",
        "tr:flees owl:inverseOf tr:chases ; rdfs:domain tr:Animal . tr:Animal owl:disjointWith tr:Vehicle .",
        "tr:Dog rdfs:subClassOf [ owl:onProperty tr:chases ; owl:allValuesFrom [ owl:complementOf tr:Vehicle ] ] .",
    ],
)
def test_a_user_s_axioms_reject_too(axioms):
    contradictions = Contradictions(Ontology([*builtin_statements(), *read_turtle("mine.ttl", axioms)]))
    assert contradictions.find(("Dog",), "chases", ("Car",))
    assert not contradictions.find(("Dog",), "chases", ("Cat",))


@pytest.mark.parametrize(
    ("axioms", "weaker", "reason"),
    [
        ("tr:on a owl:AsymmetricProperty .", (1, "sitsOn", 0), "“on” cannot hold both ways."),
        ("tr:on a owl:IrreflexiveProperty, owl:TransitiveProperty .", (1, "on", 0), "from a thing to itself."),
        ("tr:on owl:propertyDisjointWith tr:behind .", (0, "behind", 1), "“on” and “behind” are disjoint."),
        ("[] a owl:AllDisjointProperties ; owl:members ( tr:behind tr:on ) .", (0, "behind", 1), "are disjoint."),
    ],
)
def test_of_two_relations_that_cannot_both_hold_the_weaker_goes(axioms, weaker, reason):
    photo = make_scene("pets", ["Cat", "Dog"], [(*weaker, 0.6), (0, "liesOn", 1, 0.9)])
    assert not details(photo)["rejected_relations"]
    found = details(photo, ontology=axioms)
    assert [relation["name"] for relation in found["relations"]] == ["liesOn"]
    assert [rejected["reason"].endswith(reason) for rejected in found["rejected_relations"]] == [True]
