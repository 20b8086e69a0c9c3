import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kg.storage.progress import Progress
from kg.writer import Writer
from tests.scenes import make_scene, photo_id

RIDE = photo_id("ride")
SAFARI = 'CONSTRUCT { ?photo tr:tag "safari" } WHERE { ?photo tr:depicts [ a tr:Zebra ] }'


def matches(client, text):
    found = client.get("/api/search", query_string={"q": text}).json
    return [hit["id"] for hit in found["results"] if hit["match"]]


def test_search_gives_matches_then_look_alikes(client, library):
    found = client.get("/api/search?q=person riding a horse&limit=4&sort=newest").json
    assert (found["understood"], found["total"]) == ("person rides horse", 2)
    assert [hit["match"] for hit in found["results"]] == [True, True, False, False]
    best = found["results"][0]
    assert (best["id"], best["path"], best["caption"]) == (
        RIDE,
        str(library.parent / "ride.jpg"),
        "a person rides a horse",
    )
    assert 0 < best["score"] <= 1


def test_a_query_tree_is_searched_like_its_sentence(client):
    typed = client.get("/api/search?q=person riding a horse&facets=true").json
    posted = client.post("/api/search?facets=true", json=typed["tree"]).json
    assert (posted["results"], posted["query"]) == (typed["results"], "a person riding a horse")
    assert client.post(f"/api/photos/{RIDE}/evidence", json=typed["tree"]).json["match"]
    refused = client.post("/api/search", json={"where": {"type": "shows", "thing": {"kinds": ["Unicorn"]}}})
    assert refused.status_code == 400 and "Unicorn" in refused.json["error"]


def test_the_sparql_of_a_search_returns_its_matches(client):
    sparql = client.get("/api/search?q=person riding a horse").json["sparql"]
    rows = client.get("/sparql", query_string={"query": sparql}).json["results"]["bindings"]
    assert {row["photo"]["value"] for row in rows} == {f"urn:triptych:photo:{photo_id(n)}" for n in ("ride", "trot")}


def test_an_empty_search_pages_through_every_photo(client):
    pages = [client.get(f"/api/search?q=&limit=4&offset={offset}").json for offset in (0, 4, 8)]
    assert [(page["total"], len(page["results"])) for page in pages] == [(6, 4), (6, 2), (6, 0)]
    assert len({hit["id"] for page in pages for hit in page["results"]}) == 6


def test_photo_details(client):
    photo = client.get(f"/api/photos/{RIDE}").json
    expected = {
        "taken": "2021-07-04T10:15:00",
        "latitude": 37.57,
        "longitude": 126.98,
        "country": "South Korea",
        "places": ["Seoul", "South Korea", "Asia"],
        "season": "summer",
        "time_of_day": "morning",
        "keywords": [],
    }
    assert {key: photo[key] for key in expected} == expected
    horse = photo["things"][1]
    assert (horse["label"], horse["score"], horse["box"]) == ("horse", 0.99, [0.1, 0.4, 0.6, 0.5])
    assert {"horse", "animal"} <= set(horse["classes"])
    assert [(r["subject"], r["predicate"], r["object"], r["score"]) for r in photo["relations"]] == [
        ("person", "rides", "horse", 0.93)
    ]


def test_what_is_unknown_is_null(client):
    photo = client.get(f"/api/photos/{photo_id('lighthouse')}").json
    assert {photo[key] for key in ("taken", "latitude", "longitude", "country", "season", "time_of_day")} == {None}


def test_every_fact_answers_why(client):
    photo = client.get(f"/api/photos/{RIDE}").json
    classes = [kind for thing in photo["things"] for kind in thing["memberships"]]
    items = photo["things"] + photo["relations"] + photo["inferred_relations"] + photo["facts"] + classes
    answers = [client.get(f"/api/photos/{RIDE}/why", query_string={"fact": item["fact"]}).json for item in items]
    assert [answer["origin"] for answer in answers] == [item["origin"] for item in items]
    assert {"model", "file", "inferred"} == {answer["origin"] for answer in answers}


@pytest.mark.parametrize(
    ("method", "address", "body", "status", "says"),
    [
        ("GET", "/api/search?limit=1001", None, 400, "1,000"),
        ("GET", "/api/search?limit=ten", None, 400, "limit"),
        ("GET", "/api/search?offset=-1", None, 400, "offset"),
        ("GET", "/api/search?sort=size", None, 400, "newest"),
        ("GET", "/api/builder?subject=Nonesuch", None, 400, "Nonesuch"),
        ("GET", "/api/photos/0000000000000000", None, 404, "no photo"),
        ("GET", f"/api/photos/{RIDE}/why", None, 400, "fact"),
        ("GET", f"/api/photos/{RIDE}/why?fact=t99", None, 404, "no fact"),
        ("GET", "/console?example=none", None, 404, "no example"),
        ("GET", "/api/nothing", None, 404, "nothing at this address"),
        ("DELETE", "/api/search", None, 405, "not allowed"),
        ("DELETE", "/api/corrections/none", None, 404, "no correction"),
        ("POST", f"/api/photos/{RIDE}/corrections", [], 400, "JSON object"),
        ("POST", f"/api/photos/{RIDE}/corrections", {"action": "set-date", "taken": "1/2/24"}, 400, "year first"),
        ("POST", f"/api/photos/{RIDE}/corrections", {"action": "set-caption", "caption": "\ud800"}, 400, "character"),
        ("POST", "/api/rules", {"name": "Season", "text": SAFARI}, 409, "already"),
        ("POST", "/api/rules", {"name": "../up", "text": SAFARI}, 400, "name"),
        ("POST", "/api/classes", {"label": "x", "synonyms": "abc"}, 400, "list"),
        ("POST", "/api/places", {"label": "Home", "latitude": 91, "longitude": 0}, 400, "latitude"),
        ("PUT", "/api/settings", {"home_hemisphere": "east"}, 400, "north"),
    ],
)
def test_errors_are_json_that_names_the_cause(client, method, address, body, status, says):
    response = client.open(address, method=method, json=body)
    assert response.status_code == status
    assert says in response.json["error"]


_JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.sampled_from(["", " ", "t0", "?", "\x00"]),
    lambda inner: st.lists(inner, max_size=4),
    max_leaves=4,
)
_FIELDS = ["thing", "kind", "box", "subject", "predicate", "object", "label", "name", "text", "latitude", "synonyms"]


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from([f"/api/photos/{RIDE}/corrections", "/api/rules", "/api/places", "/api/rule-preview"]),
    st.sampled_from(["add-thing", "add-class", "add-relation", "reject-relation", "set-date", None, []]),
    st.dictionaries(st.sampled_from(_FIELDS), _JSON),
)
def test_a_nonsensical_edit_is_refused_and_never_a_fault(client, address, action, fields):
    assert client.post(address, json={"action": action, **fields}).status_code in (400, 404)


def test_a_correction_feeds_search_and_can_be_undone(own_client):
    request = {"action": "reject-relation", "subject": "t0", "predicate": "rides", "object": "t1"}
    made = own_client.post(f"/api/photos/{RIDE}/corrections", json=request)
    assert (made.status_code, made.json["applied"]) == (201, True)
    assert matches(own_client, "person riding horse") == [photo_id("trot")]
    assert [listed["id"] for listed in own_client.get("/api/corrections").json["corrections"]] == [made.json["id"]]
    own_client.delete(f"/api/corrections/{made.json['id']}")
    assert RIDE in matches(own_client, "person riding horse")


def test_a_faulty_rule_gets_its_line_and_is_not_saved(own_client):
    refused = own_client.post("/api/rules", json={"name": "bad", "text": "CONSTRUCT { ?a ?b ?c }\nWHERE { ?a ?b }"})
    assert (refused.status_code, refused.json["line"]) == (400, 2)
    assert "bad" not in [rule["name"] for rule in own_client.get("/api/rules").json["rules"]]


def test_only_a_few_rules_are_tried_at_once(client):
    def preview(_):
        return client.application.test_client().post("/api/rule-preview", json={"text": SAFARI}).status_code

    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(preview, range(6))) == {200, 429}


def test_a_rule_file_edited_by_hand_is_noticed_and_applied(own_client, own_library):
    (own_library / "rules" / "safari.rq").write_text(SAFARI)
    assert own_client.get("/api/progress").json["needs_reason"]
    assert own_client.post("/api/reason").json["applied"]
    assert matches(own_client, "safari") == [photo_id("zebra")]


def test_progress_and_new_photos_show_while_another_writer_works(own_client, own_library):
    before = own_client.get("/api/progress").json
    with Writer(own_library) as writer:
        writer.put([make_scene("new", ["Giraffe"])])
        writer.publish()
        writer.report_progress(Progress("ingest", 1, 4, 2.0))
        during = own_client.get("/api/progress").json
        assert matches(own_client, "giraffe") == [photo_id("new")]
    assert before["progress"] is None
    assert during["progress"] == {"task": "ingest", "done": 1, "total": 4, "rate": 2.0, "stages": []}
    assert during["revision"] != before["revision"]
    assert own_client.get("/api/status").json["photos"] == 7


def test_the_ontology_counts_photos_up_the_hierarchy(client):
    ontology = client.get("/api/ontology").json
    classes, relations = ({term["name"]: term for term in ontology[kind]} for kind in ("classes", "relations"))
    assert [classes[name]["count"] for name in ("Horse", "Animal", "Pizza")] == [2, 4, 0]
    assert (relations["rides"]["count"], relations["nextTo"]["symmetric"]) == (3, True)
    assert relations["wears"]["axioms"]["range"] == ["wearable"]


def test_every_route_is_documented(library, open_client):
    client = open_client(library, token="so that signing in is a route")
    manual = (Path(__file__).parents[2] / "docs" / "api.md").read_text("utf-8")
    documented = set(re.findall(r"`(GET|POST|PUT|DELETE) (/[^`?]*)", manual))
    routes = {
        (method, re.sub(r"<(\w+_|[^>]*:)?(\w+)>", lambda part: part[2].upper(), rule.rule))
        for rule in client.application.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
        if not rule.endpoint.startswith(("pages.", "static"))
    }
    assert routes == documented
