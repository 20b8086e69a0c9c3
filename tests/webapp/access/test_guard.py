import pytest

from tests.scenes import photo_id
from tests.webapp.library import MARKUP
from webapp.app import MAX_REQUEST_BYTES

RIDE = photo_id("ride")
PAGES = ["/", f"/photos/{RIDE}", "/console", "/ontology", "/rules", "/rules/places"]
PRIVATE = [*PAGES, "/api/search", f"/photos/{RIDE}/thumbnail", f"/photos/{RIDE}/original", "/sparql?query=ASK{}"]
HTML = {"Accept": "text/html"}


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:8747", "127.0.0.1:8747", "[::1]:8747"])
def test_loopback_names_are_answered(client, host):
    assert client.get("/api/search", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize(
    "host", ["photos.example", "localhost.example", "127.0.0.1.example:8747", "localhost:1@photos.example", "192.0.2.1"]
)
def test_a_foreign_host_header_is_refused(client, host):
    assert {client.get(address, headers={"Host": host}).status_code for address in PRIVATE} == {403}


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://other.example"},
        {"Origin": "http://localhost:9"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_every_write_from_another_site_is_refused(client, headers):
    writes = [
        (method, rule.build(dict.fromkeys(rule.arguments, RIDE))[1])
        for rule in client.application.url_map.iter_rules()
        for method in rule.methods - {"GET", "HEAD", "OPTIONS"}
    ]
    assert len(writes) > 10
    body = {"action": "reject-thing", "thing": "t0"}
    assert {client.open(path, method=method, json=body, headers=headers).status_code for method, path in writes} == {
        403
    }
    assert client.get("/api/corrections").json == {"corrections": []}


@pytest.mark.parametrize("kind", ["text/plain", "application/x-www-form-urlencoded"])
def test_a_form_cannot_write(client, kind):
    body = '{"action": "reject-thing", "thing": "t0"}'
    assert client.post(f"/api/photos/{RIDE}/corrections", data=body, content_type=kind).status_code == 415


def test_another_site_may_link_to_a_page_but_load_nothing(client):
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"}
    assert {client.get(address, headers=link).status_code for address in PAGES} == {200}
    load = link | {"Sec-Fetch-Mode": "no-cors"}
    assert {client.get(address, headers=load).status_code for address in PRIVATE} == {403}
    assert "data-at-once" not in client.get("/console?query=ASK{}", headers=link).text
    assert "data-at-once" in client.get("/console?query=ASK{}", headers={"Sec-Fetch-Site": "none"}).text


@pytest.mark.parametrize("address", ["/", "/api/search", "/nothing", f"/photos/{RIDE}/thumbnail"])
def test_every_answer_forbids_other_hosts_and_inline_code(client, address):
    headers = client.get(address).headers
    policy = dict(rule.split(" ", 1) for rule in headers["Content-Security-Policy"].split("; "))
    assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
    assert policy.pop("media-src") == "'self' blob:"  # The page itself joins a converted video's segments.
    assert set(policy.values()) == {"'none'", "'self'", "'script'"}
    assert headers["X-Content-Type-Options"] == "nosniff"


@pytest.mark.parametrize(
    "address", ["/?q=", "/console?query=</textarea>", "/console?search=", "/rules?rule=", "/photos/"]
)
def test_what_is_in_the_address_stays_text_in_the_page(client, address):
    page = client.get(address + MARKUP.rstrip("#"), headers=HTML).text
    assert "<img" not in page
    assert "&lt;img" in page or "search=" in address


def test_large_requests_are_refused_with_the_limit(client):
    for address, kind in [("/api/rule-preview", "application/json"), ("/sparql", "application/sparql-query")]:
        response = client.post(address, data=b" " * (MAX_REQUEST_BYTES + 1), content_type=kind)
        assert (response.status_code, "1,048,576" in response.json["error"]) == (413, True)
    assert client.post("/api/rule-preview", data="[" * 100_000, content_type="application/json").status_code == 400
    assert client.get("/api/search", query_string={"q": "dog " * 10_000}).status_code == 400
