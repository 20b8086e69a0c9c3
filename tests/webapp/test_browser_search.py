import re
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from kg.storage.progress import Progress
from kg.writer import Writer
from tests.scenes import make_scene, photo_id
from tests.webapp.library import MARKUP, scenes

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


def headline(page):
    return page.locator("#count")


def test_a_typo_is_mended_and_can_be_insisted_on(page):
    page.goto("/?q=person+riding+a+hrose")
    expect(headline(page)).to_have_text("2 matches")
    expect(page.locator(".respelling")).to_contain_text("Showing results for person riding a horse.")
    page.get_by_role("link", name="person riding a hrose").click()
    expect(page.locator("#chips")).to_contain_text("hrose")
    expect(page.locator(".respelling")).to_have_count(0)


def test_a_sentence_is_completed_understood_narrowed_and_gone_back_from(page):
    page.goto("/")
    expect(headline(page)).to_have_text("6 photos")
    expect(page.get_by_role("region", name="Searches to try").get_by_role("link").first).to_be_visible()

    page.keyboard.press("/")
    page.keyboard.type("person riding a hor")
    expect(page.get_by_role("option").first).to_contain_text("person riding a horse")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(headline(page)).to_have_text("2 matches")
    expect(page).to_have_url(re.compile(r"/\?q=person\+riding\+a\+horse$"))
    expect(page.locator(".tile[data-match=true]")).to_have_count(2)
    expect(page.locator(".divider ~ * .tile[data-match=false]")).to_have_count(4)

    page.get_by_role("region", name="When").get_by_role("link", name="2021").click()
    expect(headline(page)).to_have_text("1 match")
    page.get_by_role("link", name=re.compile("Remove.*2021")).click()
    expect(headline(page)).to_have_text("2 matches")
    page.get_by_label("Order").select_option("oldest")
    expect(page.locator(".tile").first).to_have_attribute("data-id", photo_id("trot"))

    for expected in ("2 matches", "1 match", "2 matches", "6 photos"):
        page.go_back()
        expect(headline(page)).to_have_text(expected)


def test_an_empty_result_names_its_cause_and_a_reading_can_be_switched(page):
    page.goto("/?q=zebra in winter")
    expect(page.locator(".emptied")).to_contain_text("winter")
    page.get_by_role("link", name="Drop it and see 1 photo").click()
    expect(headline(page)).to_have_text("1 match")
    expect(page.locator(".divider h2")).to_have_text("Look-alikes")

    page.goto("/?q=in 1950 on a Sunday, without people, before 1940")
    expect(page.locator(".emptied a")).to_have_text("Drop it")
    page.goto("/?q=2021")
    expect(page.locator(".divider h2")).to_have_text("Other photos")

    page.goto("/?q=horse in turkey")
    expect(headline(page)).to_have_text("1 match")
    page.locator(".reading").first.click()
    expect(headline(page)).not_to_have_text("1 match")

    page.goto("/?q=cosy horse")
    expect(page.locator("#remarks")).to_contain_text("cosy")


def test_the_builder_offers_what_the_library_holds_and_opens_in_the_console(page):
    page.goto("/")
    page.get_by_role("button", name="Builder").click()
    page.get_by_role("option", name="person 3").click()
    page.get_by_role("option", name=re.compile("^rid")).click()
    expect(page.get_by_role("option", name="bicycle 1")).to_be_visible()
    expect(page.get_by_role("option", name="zebra")).to_have_count(0)
    page.get_by_role("option", name="horse 2").click()
    expect(headline(page)).to_have_text("2 matches")
    page.get_by_role("link", name="Open in the console").click()
    expect(page.get_by_role("heading", name="2 rows")).to_be_visible()


def test_the_grid_scrolls_through_a_hundred_thousand_photos(page):
    """The answers are made up here, since a real library of that size takes many minutes to write."""
    real, fetched = page.request.get("/api/search?facets=true").json(), []

    def answer(route):
        asked = {
            name: int(value) for name, [value] in parse_qs(urlsplit(route.request.url).query).items() if value.isdigit()
        }
        span = range(asked.get("offset", 0), min(asked.get("offset", 0) + asked["limit"], 100_000))
        fetched.extend(span)
        hits = [real["results"][0] | {"width": (480, 640, 900)[n * n % 7 % 3], "height": 600} for n in span]
        if asked["limit"] == 21:  # The photo page looks for itself among its neighbours, so they must differ from it.
            hits = [hit if at == 10 else hit | {"id": photo_id("trot")} for at, hit in enumerate(hits)]
        route.fulfill(json=real | {"total": 100_000, "photos": 100_000, "results": hits})

    page.route("**/api/search?*", answer)
    page.goto("/")
    expect(headline(page)).to_have_text("100,000 photos")
    page.locator(".tile").first.focus()
    page.keyboard.press("End")
    expect(page.locator('[data-index="99999"]')).to_be_focused()
    expect(page.locator('[data-index="99999"]')).to_be_in_viewport()

    middle = page.locator(".grid-block").nth(416)
    middle.evaluate("block => block.scrollIntoView()")
    expect(middle.locator(".tile")).to_have_count(120)
    shown = page.evaluate("""() => [...document.querySelectorAll(".tile")].filter((tile) => {
        const { top, bottom } = tile.getBoundingClientRect();
        return top > 100 && bottom < innerHeight;
    }).map((tile) => Number(tile.dataset.index))""")
    assert len(fetched) < 2000
    assert 49_000 < shown[0] < 51_000 and shown == list(range(shown[0], shown[-1] + 1))
    assert page.locator(".tile").count() <= 480

    tile = page.locator(f'[data-index="{shown[0]}"]')
    before = tile.bounding_box()
    tile.click()
    expect(page.get_by_role("link", name="Original")).to_be_visible()
    page.go_back()
    expect(tile).to_be_focused()
    assert abs(tile.bounding_box()["y"] - before["y"]) <= 1


def test_rows_fill_the_width_and_graph_nodes_never_collide(page):
    page.goto("/")
    faults = page.evaluate("""async () => {
        const { justify } = await import("/static/js/search/justify.js");
        const { layOut } = await import("/static/js/photo/graph-layout.js");
        const { pieces } = await import("/static/js/editor/highlight.js");
        let seed = 1;
        const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
        const some = (most, make) => Array.from({ length: 1 + below(most) }, make);
        const faults = [];
        for (let trial = 0; trial < 200; trial++) {
            const photos = some(120, () => ({ width: below(4000), height: below(4000) }));
            const width = 300 + below(2000);
            const { boxes } = justify(photos, { width, target: 200, gap: 4, raggedEnd: false });
            boxes.forEach((box, at) => {
                const edge = boxes[at + 1]?.top === box.top ? boxes[at + 1].left - 4 : width;
                if (box.left + box.width !== edge || !(box.height > 0)) faults.push(["row", trial, at]);
            });

            const { nodes, height } = layOut(some(30, () => ({ from: below(9), to: below(14) })), (id) => id % 2);
            for (const one of nodes.values()) {
                const covers = ({ side, y, above }) =>
                    side === one.side && y >= one.y && y - above < one.y + one.below - 0.1;
                const inside = one.y - one.above > -0.1 && one.y + one.below < height + 0.1;
                if ([...nodes.values()].filter(covers).length > 1 || !inside) faults.push(["node", trial]);
            }

            const text = some(60, () => [...`"'<>#?:a1 \\n\\\\é😀`][below(14)]).join("");
            if (pieces(text).map((piece) => piece.text).join("") !== text) faults.push(["highlight", text]);
        }
        return faults;
    }""")
    assert faults == []


def test_an_empty_library_says_what_to_do_and_fills_as_an_ingest_runs(tmp_path, start_server, open_page):
    root = tmp_path / "new library"
    page = open_page(start_server(root))
    page.goto("/")
    expect(page.locator("#welcome pre")).to_contain_text(str(root))
    with Writer(root) as writer:
        writer.report_progress(Progress("scan", 0, None))
        expect(page.locator("#activity")).to_have_text("Looking for photos")
        expect(page.locator("#welcome h1:visible")).to_have_text("Reading your photos")
        expect(page.locator("#welcome pre")).to_be_hidden()
        writer.put(list(scenes().values()))
        writer.publish()
        writer.report_progress(Progress("ingest", 6, 10, 2.0))
        expect(page.locator("#activity")).to_contain_text("6 of 10")
        expect(page.locator(".tile")).to_have_count(6)
        writer.put([make_scene("late")])
    expect(headline(page)).to_have_text("7 photos")
    expect(page.locator("#activity")).to_be_hidden()


def test_markup_in_a_search_or_a_photos_text_stays_text(page):
    page.goto("/")
    page.get_by_label("Search your photos").fill(MARKUP)
    page.keyboard.press("Enter")
    expect(page).to_have_title(f"{MARKUP} · Triptych")
    expect(page.locator(".chip").first).to_be_visible()
    page.goto(f"/photos/{photo_id('odd')}")
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    expect(page.locator(".path")).to_contain_text("#1 100%")
    expect(page.locator("img[src=x], b")).to_have_count(0)


def test_a_phone_shows_each_completion_to_its_end(open_page, server):
    page = open_page(server, **PHONE)
    page.goto("/")
    page.locator("#search").fill("show me the photos of a person riding a hor")
    sentence = page.get_by_role("option").first.locator("span").first
    expect(sentence).to_contain_text("horse")
    assert sentence.evaluate("span => span.scrollWidth <= span.clientWidth")


def test_every_page_fits_a_phone(open_page, server):
    page = open_page(server, **PHONE, color_scheme="dark")
    ready = {
        f"/photos/{photo_id('odd')}?q=cat&at=0": ".node",
        "/console?search=horse": ".squares",
        "/ontology?class=Animal": ".squares",
        "/rules?rule=season": ".keyword",
        "/rules/places": ".segments",
        "/?q=person riding a horse": ".tile",
    }
    for address, part in ready.items():
        page.goto(address)
        expect(page.locator(part).first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 360, address
    page.get_by_role("button", name="Filter").tap()
    page.get_by_role("link", name="South Korea").tap()
    expect(headline(page)).to_have_text("1 match")
    expect(page.locator("#sidebar")).to_be_hidden()


def test_the_theme_and_captions_are_remembered(open_page, server):
    page = open_page(server, color_scheme="dark")
    page.goto("/")
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 20, 19)")
    page.get_by_role("button", name="Switch between light and dark").click()
    page.get_by_role("button", name="Captions").click()
    page.reload()
    expect(page.locator(".tile-text", has_text="Our first lesson")).to_have_css("opacity", "1")
    expect(page.locator("body")).to_have_css("background-color", "rgb(250, 249, 246)")
