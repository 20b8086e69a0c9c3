from playwright.sync_api import expect

from tests.webapp.test_browser_search import PHONE

BODY = "async () => (await import('/static/js/search/selection.js')).selection.body"


def selected(page, *positions):
    expect(page.locator("#selection-count")).to_have_text(f"{len(positions)} selected")
    ticked = page.locator(".tile[aria-checked=true]")
    assert ticked.evaluate_all("tiles => tiles.map((tile) => Number(tile.dataset.index))") == list(positions)


def test_photos_are_selected_by_click_shift_click_and_keyboard(page):
    page.goto("/")
    tiles = page.locator(".tile")
    tiles.nth(1).hover()
    tiles.nth(1).locator(".tick").click()
    tiles.nth(4).click(modifiers=["Shift"])
    selected(page, 1, 2, 3, 4)
    tiles.nth(2).click(modifiers=["Shift"])
    tiles.nth(5).click()
    selected(page, 1, 2, 5)
    assert page.evaluate(BODY) == {"photos": [tiles.nth(at).get_attribute("data-id") for at in (1, 2, 5)]}

    page.keyboard.press("Enter")
    expect(page.locator("#position")).to_contain_text("6")
    page.keyboard.press("Escape")
    selected(page, 1, 2, 5)
    page.keyboard.press("Escape")
    expect(page.locator("#selection")).to_be_hidden()

    tiles.first.focus()
    page.keyboard.press("Space")
    page.keyboard.press("Shift+ArrowRight")
    selected(page, 0, 1)


def test_every_match_takes_exceptions_and_no_look_alike(page):
    page.goto("/?q=person")
    expect(page.locator("#count")).to_have_text("3 matches")
    page.keyboard.press("Control+a")
    selected(page, 0, 1, 2)
    page.locator(".tile").nth(1).click()
    page.locator(".tile").nth(4).click()
    selected(page, 0, 2)
    body = page.evaluate(BODY)
    assert (body["except"], body["count"]) == ([page.locator(".tile").nth(1).get_attribute("data-id")], 2)

    page.get_by_role("link", name="Triptych, all photos").click()
    expect(page.locator("#selection")).to_be_hidden()


def test_a_long_press_starts_selecting_and_another_takes_the_run(open_page, server):
    page = open_page(server, **PHONE)
    page.goto("/")
    tiles, screen = page.locator(".tile"), page.context.new_cdp_session(page)

    def hold(position, count):
        tiles.nth(position).scroll_into_view_if_needed()
        box = tiles.nth(position).bounding_box()
        point = {"x": box["x"] + box["width"] / 2, "y": box["y"] + 10}
        screen.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [point]})
        expect(page.locator("#selection-count")).to_have_text(f"{count} selected")
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    hold(0, 1)
    hold(2, 3)
    tiles.nth(1).tap()
    selected(page, 0, 2)
    page.get_by_role("button", name="Select all 6").tap()
    selected(page, *range(6))
