import pytest

from tests.scenes import photo_id

RIDE, TROT, CYCLE = map(photo_id, ["ride", "trot", "cycle"])
RATE = {"action": "set-rating", "rating": 5}


def test_every_match_but_some_is_corrected_listed_and_undone(own_client):
    tree = own_client.get("/api/search?q=person").json["tree"]
    answer = own_client.post("/api/corrections", json={**RATE, "search": tree, "except": [TROT], "count": 2})
    assert (answer.status_code, answer.json["photos"]) == (201, 2)
    assert {each["photo"] for each in own_client.get("/api/corrections").json["corrections"]} == {RIDE, CYCLE}
    assert [each["id"] for each in own_client.get("/api/batches").json["batches"]] == [answer.json["id"]]
    assert own_client.delete(f"/api/corrections/{answer.json['id']}").json["photos"] == 2
    assert own_client.get("/api/search?q=rating:5").json["total"] == 0


@pytest.mark.parametrize(
    ("selection", "status"),
    [
        ({}, 400),
        ({"photos": [RIDE], "search": ""}, 400),
        ({"photos": RIDE}, 400),
        ({"search": None}, 400),
        ({"search": "person", "sort": ["oldest"]}, 400),
        ({"search": "person wihtout horse"}, 400),
        ({"photos": [RIDE, "nothing"]}, 404),
        ({"search": "person", "count": 2}, 409),
    ],
)
def test_a_doubtful_selection_changes_nothing(client, selection, status):
    assert client.post("/api/corrections", json=RATE | selection).status_code == status
    assert client.get("/api/corrections").json["corrections"] == []


def test_a_review_asks_of_the_relation_that_was_searched_for_until_it_is_settled(own_client):
    def asked(sentence):
        found = own_client.get(f"/api/photos/{RIDE}/review", query_string={"q": sentence}).json["relations"]
        return [(each["subject"]["id"], each["name"], each["object"]["id"]) for each in found]

    assert asked("person on a horse") == [("t0", "on", "t1")]
    assert asked("horse") == []
    confirmation = {"action": "add-relation", "subject": "t0", "predicate": "rides", "object": "t1"}
    own_client.post(f"/api/photos/{RIDE}/corrections?wait=false", json=confirmation)
    assert asked("person on a horse") == asked("person riding a horse") == []
    order = own_client.post("/api/review", json={"search": "person riding a horse", "sort": "newest"}).json
    assert order == {"photos": [TROT, RIDE]}
