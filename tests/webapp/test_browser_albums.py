import re

from playwright.sync_api import expect

from kg.model.stacks import Duplicates, Quality
from kg.writer import Writer
from tests.scenes import photo_id
from tests.webapp.library import MARKUP


def tile(page, name):
    return page.locator(f'.tile[data-id="{photo_id(name)}"]')


def select(page, *names):
    page.get_by_role("button", name="Select", exact=True).click()
    for name in names:
        tile(page, name).click()


def act(page, label):
    page.get_by_role("region", name="Selection").get_by_role("button", name=label, exact=True).click()


def expect_matches(page, *names):
    matches = page.locator(".tile[data-match=true]")
    for at, name in enumerate(names):
        expect(matches.nth(at)).to_have_attribute("data-id", photo_id(name))
    expect(matches).to_have_count(len(names))


def test_an_album_is_made_ordered_given_a_cover_renamed_and_deleted(own_page):
    page = own_page
    page.goto("/")
    select(page, "zebra", "ride", "cycle")
    act(page, "Album")
    page.get_by_label("Name the album").fill(MARKUP)
    page.keyboard.press("Enter")
    page.get_by_role("status").get_by_role("button", name="Open").click()
    expect(page.locator(".album-head h2")).to_have_text(MARKUP)
    expect_matches(page, "zebra", "ride", "cycle")
    expect(page.locator(".tile")).to_have_count(3)
    tile(page, "cycle").click()
    expect(page.locator("#position")).to_have_text("3 of 3")
    expect(page.locator("#next")).to_be_disabled()
    page.go_back()

    tile(page, "cycle").drag_to(tile(page, "zebra"), target_position={"x": 10, "y": 60})
    expect_matches(page, "cycle", "zebra", "ride")
    select(page, "ride")
    act(page, "Move")
    page.get_by_role("dialog").get_by_role("button", name="Move").click()
    tile(page, "zebra").click()
    expect_matches(page, "cycle", "ride", "zebra")
    select(page, "zebra")
    act(page, "Cover")
    expect(page.locator("#selection")).to_be_hidden()

    page.get_by_role("button", name="Rename the album").click()
    page.get_by_label("Name", exact=True).fill("Trips/2019")
    page.keyboard.press("Enter")
    expect(page.locator(".album-head h2")).to_have_text("Trips/2019")
    page.get_by_role("navigation", name="Pages").get_by_role("link", name="Albums").click()
    expect(page.locator(".album img")).to_have_attribute("src", re.compile(photo_id("zebra")))
    page.get_by_role("link", name="Trips/2019 3 photos").click()
    page.get_by_role("button", name="Delete the album").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.locator("#no-albums")).to_be_visible()


def test_stacks_open_and_photos_are_favoured_hidden_and_saved_as_a_search(open_page, own_library, start_server):
    with Writer(own_library) as writer:
        qualities = {photo_id("ride"): Quality(2, True, 1), photo_id("trot"): Quality(1, True, 1)}
        writer.records.collections.put_duplicates(Duplicates((tuple(qualities),), qualities))
    page = open_page(start_server(own_library))
    page.goto("/?q=person&sort=newest")
    expect(page.locator("#count")).to_have_text("3 matches")
    expect_matches(page, "ride", "cycle")
    page.get_by_role("button", name="Save this search").click()
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Saved as “person”")

    page.locator(".tile-stack").click()
    expect_matches(page, "ride", "trot")
    select(page, "trot")
    page.keyboard.press("h")
    expect_matches(page, "ride")
    page.go_back()
    expect(page.locator("#count")).to_have_text("2 matches")

    tile(page, "cycle").click()
    expect(page.get_by_role("region", name="Albums")).to_contain_text("Hide")
    page.keyboard.press("f")
    expect(page.locator("#favourite")).to_have_attribute("aria-pressed", "true")
    page.goto("/albums")
    expect(page.get_by_role("link", name="Favourites 1")).to_be_visible()
    expect(page.get_by_role("link", name="person 2 photos")).to_be_visible()
    page.get_by_role("link", name="Hidden photos 1").click()
    select(page, "trot")
    act(page, "Unhide")
    expect(page.locator("#count")).to_have_text("0 photos")
    page.get_by_role("status").get_by_role("button", name="Undo").click()
    expect_matches(page, "trot")


def test_a_phone_has_one_row_of_tools_and_finds_photos_that_are_all_hidden(open_page, own_library, start_server):
    page = open_page(start_server(own_library), viewport={"width": 360, "height": 740}, has_touch=True, is_mobile=True)
    page.goto("/?q=person riding a horse")
    expect(page.locator(".tools .button:visible")).to_have_count(4)
    page.get_by_role("button", name="More", exact=True).tap()
    expect(page.get_by_role("link", name="Review")).to_be_visible()
    page.get_by_label("Order").select_option("oldest")
    expect(page).to_have_url(re.compile("sort=oldest"))
    expect(page.locator("#more-tools")).to_be_hidden()

    page.goto("/")
    select(page)
    page.get_by_role("button", name="Select all").tap()
    act(page, "Hide")
    expect(page.get_by_role("heading", level=1)).to_have_text("Every photo is hidden")
    page.get_by_role("link", name="Hidden photos").tap()
    expect(tile(page, "zebra")).to_be_visible()
