import pytest

from tests.scenes import photo_id

RIDE, TROT, CYCLE = map(photo_id, ("ride", "trot", "cycle"))


def test_every_match_but_some_goes_into_an_album_in_its_order(own_client):
    made = own_client.post("/api/albums", json={"name": "Riders", "search": "person", "except": [TROT]}).json
    assert (made["photos"], made["applied"]) == (2, True)
    own_client.post(f"/api/albums/{made['id']}/move", json={"photos": [CYCLE], "after": RIDE})
    own_client.post("/api/marks/favourite", json={"photos": [CYCLE]})
    query = own_client.get(f"/api/albums/{made['id']}").json["query"]
    found = own_client.get("/api/search", query_string={"q": query, "limit": 2}).json
    assert [(hit["id"], hit["favourite"]) for hit in found["results"]] == [(RIDE, False), (CYCLE, True)]
    assert own_client.get(f"/api/photos/{CYCLE}/marks").json["albums"] == ["Riders"]


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("/api/albums", {"photos": [RIDE]}, 400),
        ("/api/albums", {"name": "a\0b", "photos": [RIDE]}, 400),
        ("/api/albums", {"name": "A", "photos": ["nobody"]}, 404),
        ("/api/albums/hidden/remove", {"photos": [RIDE]}, 404),
        ("/api/saved-searches", {"name": "A", "search": " "}, 400),
        ("/api/saved-searches", {"name": "A", "search": "album:a"}, 400),
        ("/api/marks/starred", {"photos": [RIDE]}, 404),
        ("/api/marks/hidden", {"photos": [RIDE], "on": "no"}, 400),
        ("/api/search", {"where": {"type": "collection", "kind": "stack", "name": "> }"}}, 400),
    ],
)
def test_a_bad_request_is_refused_and_changes_nothing(client, path, body, status):
    assert client.post(path, json=body).status_code == status
    listed = client.get("/api/albums").json
    assert (listed["albums"], [one["count"] for one in listed["built_in"]]) == ([], [0, 0, 0])
