"""The People page, naming on a photo's page, and their API."""

import re

import pytest
from playwright.sync_api import expect

from kg.layout import Layout
from tests.ingest.pictures import quadrants
from tests.kg.editing.test_people import SCENES
from tests.kg.search.family import PAIR, named_scene
from tests.scenes import photo_id, write_library
from tests.webapp.library import MARKUP


@pytest.fixture
def family(tmp_path):
    scenes = [*SCENES, named_scene("odd", PAIR[:1], people=[f"{MARKUP}/../x"])]
    root = write_library(tmp_path / "library", scenes)
    for scene in scenes:
        (path := Layout(root).thumbnail(scene.id)).parent.mkdir(exist_ok=True)
        quadrants().save(path)
    return root


def test_a_wrong_request_is_refused_with_its_reason(family, open_client):
    client = open_client(family)
    for path, fields, status in [
        ("rename", {"name": "Rex", "new": "Twin"}, 409),
        ("rename", {"name": "Nobody", "new": "x"}, 404),
        ("merge", {"name": "Rex"}, 400),
        ("other-names", {"name": "Rex", "other_names": [1]}, 400),
        ("other-names", {"name": "Rex"}, 400),
        ("hide", {"name": "Rex", "hidden": "no"}, 400),
        ("confirm", {"name": "Rex", "things": ["t0"]}, 400),
        ("confirm", {"name": "Rex", "things": [{"photo": photo_id("close"), "thing": t} for t in ("t0", "t1")]}, 400),
        ("reject", {"name": "Rex", "things": [{"photo": p, "thing": "t0"} for p in (photo_id("close"), "gone")]}, 404),
    ]:
        answer = client.post(f"/api/people/{path}", json=fields)
        assert (answer.status_code, answer.json["error"][-1]) == (status, "."), fields
    assert client.get("/api/people/suggestions").status_code == 400
    assert client.get("/api/corrections").json["corrections"] == client.get("/api/people/edits").json["edits"] == []


def test_name_a_box_confirm_its_suggestions_and_rename(family, open_page, start_server):
    page = open_page(start_server(family))
    page.goto(f"/photos/{photo_id('stranger')}")
    page.get_by_role("button", name="Name the dog").click()
    page.get_by_role("combobox", name="Name").fill("Fido")
    page.keyboard.press("Enter")
    page.get_by_role("region", name="People and pets").get_by_role("link", name="Fido").click()
    page.get_by_role("button", name="Suggestion 1").click()
    page.get_by_role("button", name="Confirm").click()
    expect(page.get_by_role("link", name="2 photos")).to_be_visible()
    assert [t["name"] for t in page.request.get(f"/api/photos/{photo_id('pair')}").json()["things"]] == [None, "Fido"]

    page.get_by_role("button", name="Rename").click()
    page.get_by_role("textbox", name="Name").fill("Spot")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Spot")
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Fido")

    page.goto("/people?name=Rex")
    page.get_by_role("button", name="Suggestion 1").click()
    page.get_by_role("button", name="Suggestion 3").click(modifiers=["Shift"])
    page.get_by_role("button", name="Reject").click()
    expect(page.locator(".suggested li")).to_have_count(1)
    page.get_by_role("button", name="Merge").click()
    page.get_by_role("option", name="Twin").click()
    page.get_by_role("dialog").get_by_role("button", name="Merge").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Twin")
    page.get_by_role("button", name="Hide").click()
    expect(page.get_by_role("button", name="Unhide")).to_be_visible()

    page.goto("/people")
    expect(page.get_by_text("Hidden (1)")).to_be_visible()
    page.get_by_role("link", name=MARKUP).click()
    page.get_by_role("link", name="1 photo").click()
    expect(page.locator(".tile").first).to_have_attribute("href", re.compile(photo_id("odd")))
    page.goto("/")
    page.get_by_role("region", name="People").get_by_role("link", name="Fido").click()
    expect(page.locator("#search")).to_have_value("person:Fido")
