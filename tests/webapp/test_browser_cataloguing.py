from playwright.sync_api import expect

from tests.scenes import photo_id
from tests.webapp.library import MARKUP
from tests.webapp.test_browser_search import PHONE


def sentences(page):
    return [each["sentence"] for each in page.request.get("/api/corrections").json()["corrections"]]


def test_a_selection_is_edited_as_one_batch_and_a_photo_by_itself(own_page):
    page = own_page
    page.goto("/?q=person")
    expect(page.locator("#count")).to_have_text("3 matches")
    page.keyboard.press("Control+a")
    page.keyboard.press("e")
    page.get_by_role("combobox", name="Change").select_option("Set the place")
    page.get_by_role("textbox", name="Place").fill("Lisbon")
    page.keyboard.press("Enter")
    expect(page.get_by_role("radio")).to_have_count(2)
    page.get_by_role("combobox", name="Change").select_option("Set the date")
    page.get_by_role("textbox", name="Date").fill("about May 1925")
    page.keyboard.press("Enter")
    expect(page.locator(".toast")).to_contain_text("3 photos: Set the date to c. 1925-05.")
    expect(page.locator(".tile small").first).to_have_text("c. May 1925")
    page.locator(".toast button").click()
    expect(page.locator(".toast")).to_have_text("Undone on 3 photos.")
    assert sentences(page) == []

    page.goto(f"/photos/{photo_id('ride')}")
    catalogue = page.get_by_role("region", name="Catalogue")
    catalogue.get_by_role("button", name="4 stars").click()
    expect(catalogue.locator(".star.filled")).to_have_count(4)
    catalogue.get_by_role("button", name="Correct the title").click()
    page.get_by_role("textbox", name="Title").fill(MARKUP)
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text(MARKUP)
    catalogue.get_by_role("button", name="Add a keyword").click()
    page.get_by_role("textbox", name="Keyword").fill("Box 12")
    page.keyboard.press("Enter")
    catalogue.get_by_role("button", name="Remove the keyword Box 12").click()
    expect(catalogue).not_to_contain_text("Box 12")


def test_relations_are_reviewed_by_key_and_by_touch(open_page, own_library, start_server):
    running = start_server(own_library)
    page = open_page(running)
    page.goto("/?q=person+riding+horse&sort=newest")
    page.locator("#review").click()
    expect(page.locator("#question")).to_have_text("Person rides horse?93%")
    expect(page.locator(".box")).to_have_count(2)
    for key, shown in (("n", "60%"), ("u", "93%"), ("y", "60%")):
        page.keyboard.press(key)
        expect(page.locator("#question")).to_contain_text(shown)
    assert sentences(page) == ["Added the relation “person rides horse”."]

    phone = open_page(running, **PHONE)
    phone.goto("/review?q=person+riding+horse&sort=newest")
    expect(phone.locator("#question")).to_contain_text("60%")
    phone.locator("#reject").tap()
    expect(phone.locator("#easel")).to_contain_text("0 confirmed, 1 rejected, 0 skipped.")
    phone.get_by_role("link", name="Back to the results").tap()
    expect(phone.locator("#count")).to_have_text("1 match")
