"""The examples in docs/rules.md and docs/vocabulary.md, run as they are printed."""

import re
from pathlib import Path

import pytest

from kg.corrections.actions import ACTIONS
from ontology.closure import builtin_ontology
from ontology.namespaces import TR
from ontology.ntriples import prefixed
from tests.scenes import ADDO, SEOUL, WordEncoder, details, make_scene, unit_vector

DOCS = Path(__file__).parents[2] / "docs"


def examples(page, language):
    """By their headings, up to any colon."""
    pattern = rf"^### ([^:\n]+)(?:(?!^#).)*?^```{language}\n(.*?)^```"
    return dict(re.findall(pattern, (DOCS / page).read_text("utf-8"), re.MULTILINE | re.DOTALL))


def scene(*things, relations=(), **fields):
    return make_scene("example", things, relations, **fields)


def words(found):
    classes = [label for thing in found["things"] for label in thing["classes"]]
    rejected = [f"not {relation['predicate']}" for relation in found["rejected_relations"]]
    return {*found["tags"], *found["places"], found["season"], *classes, *rejected}


CYCLING = [(0, "rides", 1), (0, "wears", 2)]
# What each example must conclude, of a photo that it is meant for, and not of a near miss.
RULES = {
    "safari.rq": ("safari", scene("Zebra", places=ADDO), scene("Zebra", places=SEOUL)),
    "group.rq": ("group shot", scene("Man", "Woman", "Boy", "Girl"), scene("Man", "Woman", "Boy", "Dog")),
    "scenery.rq": ("scenery", scene("Mountain"), scene("Mountain", "Hiker")),
    "birthday.rq": ("Ann turns 6", scene(taken="2021-07-04"), scene(taken="2021-04-07")),
    "cyclist.rq": (
        "athlete",
        scene("Person", "Bicycle", "Helmet", relations=CYCLING),
        scene("Person", "Bicycle", "Hat", relations=CYCLING),
    ),
    "party.rq": ("birthday party", scene("Cupcake", "Candle"), scene("Cake")),
    "bill.rq": ("bill", scene(says=["Café", "TOTAL 20,80"]), scene(says=["Totally free"], title="Total")),
    "away.rq": ("far from home", scene(latitude=35.2, longitude=129.1), scene(latitude=37.5, longitude=126.7)),
    "season.rq": ("monsoon", scene(taken="2021-07"), scene(taken="2021-01")),
}
ONTOLOGIES = {
    "A class to look for": ("lighthouse", scene(embedding=unit_vector("lighthouse")), scene("House")),
    "A class by definition": (
        "equestrian",
        scene("Girl", "Horse", relations=CYCLING[:1]),
        scene("Girl", "Bicycle", relations=CYCLING[:1]),
    ),
    "A place": ("home", scene(latitude=37.571, longitude=126.98), scene(latitude=37.58, longitude=126.98)),
    "A contradiction": (
        "not chases",
        scene("Dog", "Chair", relations=[(0, "chases", 1)]),
        scene("Dog", "Cat", relations=[(0, "chases", 1)]),
    ),
}


def test_every_example_has_a_case():
    for page, language, cases in (("rules.md", "sparql", RULES), ("vocabulary.md", "turtle", ONTOLOGIES)):
        assert examples(page, language).keys() == cases.keys()
        assert (DOCS / page).read_text("utf-8").count(f"```{language}") == len(cases)


@pytest.mark.parametrize("file", RULES)
def test_a_cookbook_rule(file):
    word, hit, miss = RULES[file]
    rules = {file.removesuffix(".rq"): examples("rules.md", "sparql")[file]}
    assert word in words(details(hit, rules=rules)) - words(details(miss, rules=rules))


@pytest.mark.parametrize("heading", ONTOLOGIES)
def test_an_addition_to_the_ontology(heading):
    word, hit, miss = ONTOLOGIES[heading]
    taught = {"ontology": examples("vocabulary.md", "turtle")[heading], "encoder": WordEncoder()}
    assert word in words(details(hit, **taught)) - words(details(miss, **taught))


def test_every_property_of_the_schema_and_every_correction_is_documented():
    structural = {prefixed(s) for s, _, _ in builtin_ontology().schema.stating(TR.structural)}
    properties = {term for term in structural if term.split(":")[1][0].islower()}
    text = (DOCS / "vocabulary.md").read_text("utf-8")
    assert {term for term in properties if term not in text} == set()
    assert all(f"`{action}`" in (DOCS / "corrections.md").read_text("utf-8") for action in ACTIONS)
