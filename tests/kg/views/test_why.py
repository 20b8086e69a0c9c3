import pytest

from kg.corrections.actions import correction_for
from kg.corrections.request import CorrectionRequest
from kg.errors import NotFound
from kg.model.metadata import Place
from kg.model.sources import Source, SourceKind
from kg.views.fact_wording import Wording
from kg.views.photo_details import details_of
from kg.views.provenance import explain
from tests.scenes import ADDO, make_scene, reasoner_for

SCENE = make_scene(
    "safari",
    ["Person", "Zebra", "Bicycle"],
    [(0, "rides", 2), (0, "nextTo", 1)],
    taken="2013-11-26T15:53:55",
    latitude=-33.45,
    longitude=25.76,
    places=ADDO,
    keywords=("holiday",),
    sources={"taken": Source(SourceKind.EXIF, "DateTimeOriginal"), "position": Source(SourceKind.EXIF, "GPS")},
)


def why(fact, scene=SCENE, corrections=(), **config):
    with reasoner_for(**config) as reasoner:
        return explain(reasoner.derive(scene, corrections), corrections, fact)


def premises(answer):
    return {premise["statement"] for premise in answer["premises"]}


def leaves(answer):
    return [leaf for premise in answer["premises"] for leaf in leaves(premise)] or [answer]


def test_a_model_s_fact_names_the_model_and_its_score():
    assert (why("t1")["model"], why("t1")["score"]) == ("test-detector", 0.9)
    assert why("t0 rides t2")["because"] == "From the model test-predicates, with a score of 0.80."


def test_a_file_s_fact_names_the_field():
    assert (why("taken")["origin"], why("taken")["field"]) == ("file", "EXIF DateTimeOriginal")


def test_a_user_s_fact_names_the_correction():
    with reasoner_for() as reasoner:
        correction = correction_for(
            CorrectionRequest({"action": "set-date", "taken": "1999-01"}, reasoner.derive(SCENE))
        )
    assert {leaf["correction"] for leaf in leaves(why("season", corrections=[correction]))} == {correction.id, None}


def test_an_inference_names_the_axiom_and_its_premises():
    answer = why("t0 on t2")
    assert answer["axiom"] == ["tr:rides", "rdfs:subPropertyOf", "tr:on"]
    assert premises(answer) == {"person rides bicycle"}


@pytest.mark.parametrize("home", ["north", "south"])
def test_the_home_hemisphere_is_named_only_where_it_decided(home):
    assert premises(why("season", hemisphere=home)) == {"the photo's month is 11", "the photo's latitude is -33.45"}
    answer = why("season", make_scene(taken="2013-11-26"), hemisphere=home)
    assert answer["rule"] == "season.rq"
    assert premises(answer) == {"the photo's month is 11", f"the library's home hemisphere is {home}"}
    named = make_scene(taken="2013-11-26", places=(Place("country/AU", "country", "Australia", (), "south"),))
    assert premises(why("season", named, hemisphere=home)) == {
        "the photo's month is 11",
        "the photo's hemisphere is south",
    }


def test_a_user_s_rule_gives_just_the_facts_that_it_needed():
    rule = (
        'CONSTRUCT { ?p tr:tag "safari" } { ?p tr:depicts [ a tr:WildAnimal ] ; tr:takenIn [ rdfs:label "Africa"@en ] }'
    )
    answer = why("photo tag safari", rules={"safari": rule})
    assert answer["because"] == "By your rule safari.rq."
    assert premises(answer) == {
        "the photo depicts zebra",
        "zebra is a wild animal",
        "the photo was taken in Africa",
        "Africa's label is Africa",
    }


def test_a_definition_that_owlrl_applied_gives_its_premises():
    rider = """tr:Rider owl:equivalentClass
        [ owl:intersectionOf ( tr:Person [ owl:onProperty tr:rides ; owl:someValuesFrom tr:Vehicle ] ) ] ."""
    answer = why("t0 a Rider", ontology=rider)
    assert answer["because"] == "By your ontology's definition of rider."
    assert premises(answer) == {"there is a person", "person rides bicycle", "bicycle is a vehicle"}


def test_every_fact_goes_back_to_something_observed():
    with reasoner_for() as reasoner:
        derivation = reasoner.derive(SCENE)
    found = details_of(derivation, [])
    listed = [*found["facts"], *found["things"], *found["relations"], *found["inferred_relations"]]
    listed += [membership for thing in found["things"] for membership in thing["memberships"]]
    for item in listed:
        assert explain(derivation, (), item["fact"])["origin"] == item["origin"]
    for fact in map(Wording(derivation).id, derivation.triples):
        assert {leaf["origin"] for leaf in leaves(explain(derivation, (), fact))} <= {"model", "file", "ontology"}
    with pytest.raises(NotFound):
        explain(derivation, (), "t1 rides t0")


def test_a_place_of_one_s_own_gives_both_positions_and_the_radius():
    camp = 'tr:camp a owl:NamedIndividual ; rdfs:label "camp" ; geo:lat -33.451 ; geo:long 25.761 ; tr:radius 500 .'
    answer = why("photo takenIn camp", ontology=camp)
    assert answer["rule"] == "location.rq"
    assert {"camp's radius is 500", "the photo's latitude is -33.45"} < premises(answer)
    assert len(premises(answer)) == 5
