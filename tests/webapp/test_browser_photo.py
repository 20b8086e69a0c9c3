import re

import pytest
from playwright.sync_api import expect

from tests.scenes import photo_id

RIDE = photo_id("ride")


def section(page, name):
    return page.get_by_role("region", name=name, exact=True)


def correct(page, button, **fields):
    page.get_by_role("button", name=button).click()
    for name, value in fields.items():
        page.locator(f"dialog[open] [name={name}]").fill(value)
    page.locator("dialog[open] form").evaluate("form => form.requestSubmit()")


def test_the_photo_page_shows_why_it_matched_and_links_graph_to_boxes(page):
    page.goto("/?q=person on an animal&sort=newest")
    page.locator(".tile").first.click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Our first lesson")
    expect(section(page, "Caption")).to_contain_text(re.compile("A person rides a horse.*Generated caption"))
    expect(page.locator(".box.matched")).to_have_text(["horse", "person"])
    expect(page.locator("path.matched")).to_have_count(1)

    picture, box = page.locator(".picture").bounding_box(), page.locator(".box", has_text="horse").bounding_box()
    sides = [(box["x"] - picture["x"]) / picture["width"], box["height"] / picture["height"]]
    assert sides == pytest.approx([0.1, 0.5], abs=0.01)

    page.locator(".node", has_text="car").hover()
    expect(page.locator(".box.lit")).to_have_text(["car"])
    page.locator(".edge").click()
    expect(section(page, "Relations").locator(".why:visible")).to_contain_text("0.93")
    page.get_by_role("button", name="Why? Summer").click()
    expect(section(page, "Time and place").locator(".why:visible")).to_contain_text(re.compile("season.rq.*month is 7"))
    expect(section(page, "Similar photos").get_by_role("link")).to_have_count(5)


def test_the_keyboard_leads_through_the_results_and_back(page):
    page.goto("/?q=horse&sort=newest")
    expect(page.locator('.tile[tabindex="0"]')).to_have_count(1)
    page.locator('.tile[tabindex="0"]').press("Enter")
    expect(page.locator("#position")).to_have_text("1 of 2")
    page.keyboard.press("ArrowRight")
    expect(page.get_by_role("heading", level=1)).to_have_text("A rider")
    page.keyboard.press("Escape")
    expect(page.locator(f'.tile[data-id="{photo_id("trot")}"]')).to_be_focused()
    page.keyboard.press("ArrowLeft")
    expect(page.locator(f'.tile[data-id="{RIDE}"]')).to_be_focused()


def test_every_correction_shows_at_once_and_can_be_undone(own_page):
    page = own_page
    page.goto(f"/photos/{RIDE}")
    page.get_by_role("button", name="Reject person rides horse").click()
    expect(page.locator(".edge")).to_have_count(0)
    page.locator(".toast").get_by_role("button", name="Undo").click()
    expect(page.locator(".edge")).to_have_text(["rides"])

    page.get_by_role("button", name="Reject car").click()
    expect(page.locator(".box")).to_have_count(2)

    page.get_by_role("button", name="Add a thing").click()
    page.keyboard.type("hat")
    expect(page.get_by_role("option").first).to_have_text("hat")
    page.keyboard.press("Enter")
    sketch = page.locator(".sketch")
    sketch.drag_to(sketch, source_position={"x": 20, "y": 20}, target_position={"x": 90, "y": 70})
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.locator(".box", has_text="hat")).to_be_attached()

    page.get_by_role("button", name="Add a relation").click()
    page.get_by_label("To whom or what").select_option(label="hat")
    page.get_by_label("Does what").fill("wearing")
    page.locator("dialog[open] form").evaluate("form => form.requestSubmit()")
    expect(section(page, "Relations")).to_contain_text("person wears hat")

    page.get_by_role("button", name="Why? person", exact=True).click()
    correct(page, "Say more of it", kind="child")
    expect(section(page, "Things")).to_contain_text("person (child)")

    correct(page, "Correct the date", taken="31/01/1987")
    expect(page.locator("dialog[open]").get_by_role("alert")).to_contain_text("year first")
    page.locator("dialog[open] input").fill("1987-01")
    page.keyboard.press("Enter")
    expect(section(page, "Time and place")).to_contain_text(re.compile("January 1987.*Winter"))
    correct(page, "Correct the place", place="-33.868, 151.209")
    expect(section(page, "Time and place")).to_contain_text(re.compile("Summer.*Australia"))
    correct(page, "Correct the caption", caption="Pony club")
    expect(section(page, "Caption")).to_contain_text(re.compile("Pony club.*Your caption"))

    page.get_by_role("button", name="Undo: Rejected the thing").click()
    expect(page.locator(".box", has_text="car")).to_be_attached()
    expect(section(page, "Your corrections").get_by_role("button")).to_have_count(6)
    assert page.request.get("/api/search?q=child wearing a hat in Australia").json()["total"] == 1


def test_corrections_do_what_they_say(own_page):
    page = own_page
    corrections = f"/api/photos/{RIDE}/corrections"
    helmet = page.request.post(corrections, data={"action": "add-thing", "kind": "helmet"}).json()["id"]
    page.request.post(
        corrections, data={"action": "add-relation", "subject": "t0", "predicate": "wears", "object": f"u{helmet}"}
    )
    page.request.post(corrections, data={"action": "add-class", "thing": "t0", "kind": "man"})
    page.goto(f"/photos/{RIDE}")
    page.get_by_role("button", name="Undo: Added the thing").click()
    expect(section(page, "Your corrections")).to_contain_text(re.compile("wears helmet”.not applied You undid"))

    page.get_by_role("button", name="Why? horse", exact=True).click()
    page.get_by_role("button", name="The horse is no farm animal").click()
    expect(page.locator(".toast")).to_contain_text("The horse is not a farm animal.")
    expect(page.locator(".edge")).to_have_text(["rides"])

    page.get_by_role("button", name="Why? person (man)", exact=True).click()
    page.locator(".fact", has_text="person (man)").get_by_role("button", name="Say more of it").click()
    page.locator("dialog[open] [name=kind]").fill("woman")
    page.locator("dialog[open] form").evaluate("form => form.requestSubmit()")
    expect(section(page, "Things")).to_contain_text("person (woman)")
    while page.request.get("/api/status").json()["needs_reason"]:  # The page shows it before searches do.
        page.wait_for_timeout(100)
    totals = [
        page.request.get("/api/search", params={"q": f"{who} riding an animal"}).json()["total"]
        for who in ("man", "woman")
    ]
    assert totals == [0, 1]


def test_a_place_never_drops_the_position_or_itself_unasked(own_page):
    page = own_page
    page.goto(f"/photos/{RIDE}")
    correct(page, "Correct the place", place="Seoul")
    expect(section(page, "Your corrections")).to_contain_text("Set the place to Seoul")
    expect(section(page, "Time and place")).to_contain_text("37.57000")
    correct(page, "Correct the place", place="Europe")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("not in Europe")
    page.get_by_label("Drop the position").check()
    page.get_by_role("button", name="Save").click()
    expect(section(page, "Your corrections")).to_contain_text("Europe, and dropped the position")
    page.get_by_role("button", name="Correct the place").click()
    expect(page.locator("dialog[open] [name=place]")).to_have_value("Europe")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert page.request.get(f"/api/photos/{RIDE}").json()["places"] == ["Europe"]


def test_a_missing_file_is_explained_and_shown_once_it_returns(own_page, own_library):
    file = own_library.parent / "ride.jpg"
    away = file.rename(file.with_name("away"))
    own_page.goto(f"/photos/{RIDE}")
    expect(section(own_page, "Caption")).to_contain_text("The file is not where it was")
    expect(own_page.get_by_role("link", name="Original")).to_be_hidden()
    away.rename(file)
    expect(own_page.locator(".picture img[src$=preview]")).to_have_js_property("naturalWidth", 512)
    expect(own_page.get_by_role("link", name="Original")).to_be_visible()
    own_page.goto("/photos/0000000000000000")
    expect(own_page.get_by_role("heading", level=1)).to_have_text("Not found")


def test_escape_returns_to_the_results_past_similar_photos(open_page, server):
    page = open_page(server, viewport={"width": 500, "height": 300})
    page.goto("/?q=person&sort=oldest")
    tile = page.locator(f'.tile[data-id="{RIDE}"]')
    tile.scroll_into_view_if_needed()
    before = tile.bounding_box()
    tile.click()
    expect(page.locator("#position")).to_have_text("3 of 3")
    for title in ("a zebra", "a view"):
        section(page, "Similar photos").get_by_role("link", name=title).click()
        expect(page.get_by_role("heading", level=1)).to_have_text(title.capitalize())
    page.go_back()
    page.reload()
    expect(page.get_by_role("heading", level=1)).to_have_text("A zebra")
    page.keyboard.press("Escape")
    expect(tile).to_be_focused()
    assert tile.bounding_box() == before


def test_the_position_follows_a_correction(own_page):
    page = own_page
    page.goto(f"/photos/{RIDE}?q=horse&sort=newest&at=0")
    expect(page.locator("#position")).to_have_text("1 of 2")
    correct(page, "Correct the date", taken="1999")
    expect(page.locator("#position")).to_have_text("2 of 2")
    page.get_by_role("button", name="Reject horse", exact=True).click()
    expect(page.locator("#position")).to_have_text("1 match")
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#position")).to_have_text("1 of 1")


def test_a_failed_why_tries_again(page):
    page.goto(f"/photos/{RIDE}")
    page.route("**/why?*", lambda route: route.abort(), times=2)
    reasons, button = section(page, "Things").locator(".why:visible"), page.get_by_role("button", name="Why? car")
    button.click()
    expect(reasons).to_contain_text("not answering")
    with page.expect_request("**/why?*"):
        button.dblclick()
    reasons.get_by_role("button", name="Try again").click()
    expect(reasons).to_contain_text("0.70")


@pytest.mark.parametrize("size", [(1280, 720), (360, 740)])
def test_adding_a_relation_leaves_the_photo_in_view_and_lights_what_is_chosen(open_page, server, size):
    page = open_page(server, viewport=dict(zip(("width", "height"), size, strict=True)))
    page.goto(f"/photos/{RIDE}")
    page.get_by_role("button", name="Add a relation").click()
    page.get_by_label("Who or what").select_option(label="person")
    page.get_by_label("To whom or what").select_option(label="car")
    expect(page.locator(".box.lit")).to_have_text(["person", "car"])
    expect(page.locator(".picture")).to_be_in_viewport(ratio=1)
    photo, dialog = page.locator(".picture").bounding_box(), page.get_by_role("dialog").bounding_box()
    assert photo["x"] + photo["width"] <= dialog["x"] or photo["y"] + photo["height"] <= dialog["y"]


def test_labels_stay_inside_the_picture_and_apart(page):
    page.goto(f"/photos/{RIDE}")
    expect(page.locator(".box")).to_have_count(3)
    faults, shown, drawn = page.evaluate("""async () => {
        const { drawBoxes } = await import("/static/js/photo/picture.js");
        let [seed, shown, drawn] = [1, 0, 0];
        const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
        const [frame, faults] = [document.querySelector(".boxes").getBoundingClientRect(), []];
        for (let trial = 0; trial < 100; trial++) {
            const things = Array.from({ length: 1 + trial % 12 }, (_, at) => {
                const [x, y] = [random(), random()].map((along) => Math.max(0, along * 1.2 - 0.22));
                const box = [x, y, (1 - x) * random(), (1 - y) * random()];
                return { box, fact: at, shown: "person (woman) ".slice(0, 4 + random() * 11).repeat(trial ? 1 : 40) };
            });
            drawBoxes(things, () => {});
            const labels = [...document.querySelectorAll(".box:not(.crowded) span")];
            const places = labels.map((label) => label.getBoundingClientRect());
            [shown, drawn] = [shown + labels.length, drawn + things.length];
            for (const a of places) {
                const gaps = [a.left - frame.left, a.top - frame.top, frame.right - a.right, frame.bottom - a.bottom];
                const into = (b) => Math.min(a.right - b.left, b.right - a.left, a.bottom - b.top, b.bottom - a.top);
                if (Math.min(...gaps) < -0.1 || places.some((b) => b !== a && into(b) > 0.1)) faults.push(trial);
            }
        }
        return [faults, shown, drawn];
    }""")
    assert faults == [] and shown > 0.98 * drawn


def test_attributes_are_added_explained_and_rejected(own_page):
    page = own_page
    page.goto(f"/photos/{RIDE}")
    things = section(page, "Things")
    expect(things).to_contain_text("person · riding")
    things.get_by_role("button", name="Why? horse").click()
    correct(page, "Add a colour or doing", attribute="gray")
    expect(things).to_contain_text("horse · grey")
    correct(page, "Add a kind", attribute="blurred")
    section(page, "Details").get_by_role("button", name="Why? blurry").click()
    expect(section(page, "Details").locator(".why:visible")).to_contain_text("You said so")
    page.get_by_role("button", name="The photo is not blurry").click()
    expect(section(page, "Details")).not_to_contain_text("blurry")
