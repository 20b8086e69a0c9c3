import pytest
from playwright.sync_api import expect

from tests.scenes import make_scene, write_library
from tests.webapp.library import MARKUP

LINES = ["Corner Shop", MARKUP, *(f"Item {number}" for number in range(7)), "Grand total"]


@pytest.fixture
def page(open_page, own_library, start_server):
    write_library(own_library, [make_scene("receipt", says=["\n".join(LINES[:2]), *LINES[2:]])])
    page = open_page(start_server(own_library), permissions=["clipboard-read", "clipboard-write"])
    page.goto("/?q=sign that says grand total")
    page.locator(".tile").first.click()
    return page


def test_words_are_lit_copied_explained_and_rejected(page):
    text = page.get_by_role("region", name="Text", exact=True)
    expect(page.locator(".text-line.matched")).to_have_text(["Grand total"])
    expect(text.locator(".fact:visible .fact-text")).to_have_text(["Grand total"])
    picture, lit = (page.locator(name).bounding_box() for name in (".picture", ".text-line.matched span"))
    placed = [(lit["x"] - picture["x"]) / picture["width"], (lit["y"] - picture["y"]) / picture["height"]]
    assert [*placed, lit["width"] / picture["width"]] == pytest.approx([0.1, 0.45, 0.5], abs=0.02)

    text.get_by_role("button", name="Show all 10 lines").click()
    text.get_by_text("Item 3").hover()
    expect(page.locator(".text-line.lit")).to_have_text(["Item 3"])
    text.get_by_role("button", name="Why? Item 3").click()
    expect(text.locator(".why:visible")).to_contain_text("The photo has the words “Item 3”. From the model test-ocr")

    page.locator(".text-line").first.click(click_count=3)
    assert page.evaluate("getSelection().toString()").strip() == "Corner Shop"
    text.get_by_role("button", name="Copy the text").click()
    expect(page.locator(".toast")).to_contain_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()").split("\n") == LINES

    text.get_by_role("button", name="Reject the reading Grand total").click()
    expect(page.get_by_role("region", name="A look-alike, not a match")).to_be_visible()
    expect(page.locator(".text-line")).to_have_count(9)


def test_they_are_copied_where_the_browser_has_no_clipboard_api(page):
    page.evaluate("window.real = navigator.clipboard; Object.defineProperty(navigator, 'clipboard', {}); 0")
    page.get_by_role("button", name="Copy the text").click()
    expect(page.locator(".toast")).to_contain_text("Copied")
    assert page.evaluate("real.readText()").split("\n") == LINES
