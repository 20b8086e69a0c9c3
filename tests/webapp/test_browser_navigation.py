"""The search page keeps the user's place: in the grid, and for the keyboard."""

import re

import pytest
from playwright.sync_api import expect

from tests.scenes import make_scene, write_library

NARROW = {"viewport": {"width": 320, "height": 640}}


def focus_is_in(page, selector):
    return page.locator(selector).evaluate("part => part.contains(document.activeElement)")


def test_typing_scrolls_nothing_and_a_reload_keeps_show_more(tmp_path, start_server, open_page):
    scenes = [make_scene("dog", ["Dog"]), *(make_scene(f"view {number}", []) for number in range(260))]
    page = open_page(start_server(write_library(tmp_path / "library", scenes)))
    page.goto("/?q=dog")
    expect(page.locator(".grid-block")).to_have_count(2)
    page.get_by_role("button", name="Show more").click()
    page.wait_for_function("() => history.state?.length === 241")
    page.reload()
    expect(page.locator(".grid-block")).to_have_count(3)

    page.evaluate("scrollTo(0, 1500)")
    page.keyboard.press("/")
    page.keyboard.type("a cat")
    expect(page.locator("#search")).to_have_value("a cat")
    assert page.evaluate("scrollY") == 1500


def test_the_keyboard_stays_among_the_facets_and_chips(page):
    page.goto("/")
    page.get_by_role("link", name="Skip to the filters").press("Enter")
    assert focus_is_in(page, "#sidebar")
    page.get_by_role("region", name="Things").get_by_role("link", name="person").press("Enter")
    expect(page.locator("#count")).to_have_text("3 matches")
    assert focus_is_in(page, "#sidebar [aria-label=Things]")
    page.get_by_role("link", name="2021").press("Enter")
    expect(page.locator("#count")).to_have_text("1 match")
    assert focus_is_in(page, "#sidebar")
    page.get_by_role("link", name="Remove person").press("Enter")
    expect(page.locator(".chip")).to_have_count(1)
    assert focus_is_in(page, "#chips")


@pytest.mark.parametrize("key", ["Tab", "Shift+Tab"])
def test_the_keyboard_stays_in_a_phones_sheet(open_page, server, key):
    page = open_page(server, **NARROW)
    page.goto("/?q=horse")
    page.get_by_role("button", name="Filter").click()
    for _ in range(page.locator("#sidebar :is(a, button):visible").count() + 2):
        page.keyboard.press(key)
        assert focus_is_in(page, "#sidebar")
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Filter")).to_be_focused()
    expect(page.locator("[inert]")).to_have_count(0)


def test_the_count_keeps_to_one_line_on_the_narrowest_phone(open_page, server):
    page = open_page(server, **NARROW)
    page.goto("/?q=horse")
    expect(page.locator("#count")).to_have_text("2 matches")
    for text in ("2 matches", "100,000 matches", "By appearance"):
        page.locator("#count").evaluate("(count, text) => count.textContent = text", text)
        assert page.locator("#count").bounding_box()["height"] < 30
        assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_places_are_a_tree_that_stays_as_it_was_opened(page):
    page.goto("/")
    places = page.get_by_role("region", name="Places")
    expect(places.get_by_role("link")).to_have_text(["South Africa1", "South Korea1", "Turkey1"])
    places.get_by_role("button", name="Places in Turkey").press("Enter")
    expect(places.get_by_role("link", name="Izmir")).to_be_visible()
    page.reload()
    places.get_by_role("link", name="Izmir").press("Enter")
    expect(page.locator("#count")).to_have_text("1 match")
    expect(places.get_by_role("link", name="Izmir")).to_be_focused()
    places.get_by_role("button", name="Places in Turkey").click()
    expect(places.get_by_role("link")).to_have_text(["Turkey1"])


def test_the_builder_keeps_the_rest_of_the_search_and_the_users_words(page):
    page.goto("/?q=after 2016")
    page.get_by_role("button", name="Builder").click()
    slots = page.locator("#builder input").all()
    slots[0].fill("people")
    expect(page.get_by_role("option", name="person 2")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.locator("#count")).to_have_text("2 matches")
    slots[1].fill("rode")
    slots[2].fill("bikes")
    page.keyboard.press("Enter")
    expect(page.locator("#count")).to_have_text("No matches")
    expect(slots[2]).to_have_value("bicycle")

    slots[2].fill("wyvern")
    slots[2].blur()
    expect(page.locator("#builder").get_by_role("alert")).to_contain_text("wyvern")
    expect(slots[2]).to_have_value("wyvern")
    slots[2].fill("horse")
    slots[2].blur()
    expect(page.locator("#count")).to_have_text("2 matches")
    page.get_by_role("link", name="Turkey").click()
    expect(page.locator("#count")).to_have_text("1 match")
    for slot, word in zip(slots, ["person", "riding", "horse"], strict=True):
        expect(slot).to_have_value(word)
    slots[2].fill("")
    slots[2].blur()
    expect(page.locator("#search")).not_to_have_value(re.compile("horse"))
    expect(page.locator("#search")).to_have_value(re.compile("person riding.*2016.*Turkey"))
