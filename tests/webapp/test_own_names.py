"""The user's own places, tags and captions count in a search, whatever else their words mean."""

import pytest

from kg.model.analysis import Thing
from tests.scenes import make_scene, photo_id, write_library
from tests.webapp.library import open_library
from webapp.access.sign_in import AccessPolicy
from webapp.app import create_app

PLACES = {"Work": 10, "Garden": 20, "The beach": 30, "The bench": 40, "Lake house": 50}
TAG = 'CONSTRUCT { ?photo tr:tag "summer party" } WHERE { ?photo tr:month 11 }'


def at(place):
    return {"latitude": PLACES[place], "longitude": 0.0}


SCENES = {
    "desk": make_scene("desk", ["Cat"], taken="2016-02-01", **at("Work")),
    "lawn": make_scene("lawn", ["Cat"], taken="2016-02-01", **at("Garden")),
    "park": make_scene("park", ["Cat", Thing("Garden", 0.9)], taken="2017-02-01"),
    "sand": make_scene("sand", ["Dog", Thing("Beach", 0.9)]),
    "cove": make_scene("cove", ["Dog"], **at("The beach")),
    "seat": make_scene("seat", ["Dog", "Bench"], [(0, "on", 1)]),
    "near seat": make_scene("near seat", ["Dog", "Bench"]),
    "hill": make_scene("hill", ["Dog"], **at("The bench")),
    "cabin": make_scene("cabin", ["Horse"], **at("Lake house")),
    "tagged": make_scene("tagged", ["Cake"], taken="2016-11-05"),
    "tagged later": make_scene("tagged later", ["Horse"], taken="2018-11-05"),
    "vows": make_scene("vows", ["Person"], taken="2016-03-01"),
    "guessed": make_scene("guessed", ["Person"], caption="a wedding", taken="2016-03-01"),
    "keyword": make_scene("keyword", ["Horse"], keywords=("picnic", "horse show", "red car", "close up")),
}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with open_library(write_library(tmp_path_factory.mktemp("names"), list(SCENES.values()))) as library:
        client = create_app(library._services(), AccessPolicy("unused", is_owner=lambda client: True)).test_client()
        caption = {"action": "set-caption", "caption": "Our wedding, at last"}
        edits = [client.post("/api/places", json={"label": label, **at(label)}) for label in PLACES]
        edits.append(client.put("/api/rules/party", json={"text": TAG}))
        edits.append(client.post(f"/api/photos/{photo_id('vows')}/corrections", json=caption))
        assert all(edit.status_code < 300 for edit in edits)
        yield client


def search(client, sentence):
    return client.get("/api/search", query_string={"q": sentence}).json


def matches(found):
    return {name for hit in found["results"] for name in SCENES if hit["match"] and hit["id"] == photo_id(name)}


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("at work", {"desk"}),
        ("cat at work in 2016", {"desk"}),
        ("garden", {"lawn", "park"}),
        ("in the garden", {"lawn", "park"}),
        ("a cat in our garden in 2016", {"lawn"}),
        ("cat not in the garden", {"desk"}),
        ("dog on the beach", {"sand", "cove"}),
        ("dog at the beach", {"sand", "cove"}),
        ("beach", {"sand", "cove"}),
        ("dog on the bench", {"seat", "hill"}),
        ("dog on the beach or cat in the garden", {"sand", "cove", "lawn", "park"}),
        ("horse at the lake house", {"cabin"}),
        ("summer party", {"tagged", "tagged later"}),
        ("summer party in 2016", {"tagged"}),
        ("a cake at the summer party", {"tagged"}),
        ("horse, not summer party", {"cabin", "keyword"}),
        ("wedding", {"vows"}),
        ("wedding in 2016", {"vows"}),
        ("people at the wedding", {"vows"}),
        ("wedding in 2017", set()),
        ("red car, not in 2018", {"keyword"}),
        ("horse, close up", {"keyword"}),
        ("horse at the picnic", {"keyword"}),
        ("horse show, not in 2018", {"keyword", "cabin"}),
    ],
)
def test_an_own_name_counts_beside_the_usual_sense(client, sentence, expected):
    found = search(client, sentence)
    assert matches(found) == expected
    rows = client.get("/sparql", query_string={"query": found["sparql"]}).json["results"]["bindings"]
    assert {row["photo"]["value"].rpartition(":")[2] for row in rows} == set(map(photo_id, expected))
    from_tree = client.post("/api/search", json=found["tree"]).json
    assert matches(from_tree) == matches(search(client, from_tree["query"])) == expected
    for chip in found["chips"]:
        assert matches(search(client, chip["without"])) == matches(
            client.post("/api/search", json=chip["without_tree"]).json
        )


def test_a_typo_of_an_own_name_is_mended_unless_the_request_insists(client):
    found = search(client, "summer praty in 2016")
    assert (matches(found), found["respelling"]["words"]) == ({"tagged"}, {"praty": "party"})
    insisted = client.get("/api/search", query_string={"q": "summer praty in 2016", "as_typed": "true"}).json
    assert (insisted["query"], insisted["respelling"]) == (found["respelling"]["query"], None)


@pytest.mark.parametrize(
    ("sentence", "readings"),
    [
        ("in the garden", [{"lawn"}, {"park"}]),
        ("dog on the beach", [{"cove"}, {"sand"}]),
        ("dog on the bench", [{"hill"}, {"seat"}]),
        ("summer party in 2016", [{"tagged"}, set()]),
        ("at work", [set()]),
    ],
)
def test_each_sense_is_offered_by_itself(client, sentence, readings):
    offered = [reading["query"] for chip in search(client, sentence)["chips"] for reading in chip["readings"]]
    assert [matches(search(client, query)) for query in offered] == readings
