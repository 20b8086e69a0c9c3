import re
import time

import psutil
from playwright.sync_api import expect

from tests.scenes import photo_id

ENDLESS = "SELECT (COUNT(*) AS ?n) WHERE { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"


def found(page, text):
    results = page.request.get("/api/search", params={"q": text}).json()["results"]
    return [hit["id"] for hit in results if hit["match"]]


def test_the_console_completes_colours_and_runs(page):
    page.goto("/console")
    expect(page.locator("#answer .squares a")).to_have_count(3)
    editor = page.get_by_label("Query")
    editor.fill("SELECT ?photo WHERE { ?photo tr:depicts [ a ")
    page.keyboard.type("tr:Hor")
    expect(page.get_by_role("option").first).to_contain_text("tr:Horse")
    page.keyboard.press("Tab")
    page.keyboard.type(" ] }")
    expect(page.locator(".editor .keyword")).to_have_text(["SELECT", "WHERE", "a"])
    page.keyboard.press("Control+Enter")
    expect(page.locator("#answer .squares a")).to_have_count(2)
    page.get_by_role("button", name="Table").click()
    expect(page.get_by_role("row")).to_have_count(3)

    editor.fill("SELECT ?a\nWHERE { ?a ?b }")
    page.get_by_role("button", name="Run").click()
    expect(page.get_by_role("alert")).to_contain_text("Line 2, column")
    expect(page.locator(".editor .wrong")).to_have_text("WHERE { ?a ?b }")

    page.get_by_role("link", name="Is there any animal").click()
    expect(page.locator("#outcome")).to_have_text("No")
    page.go_back()
    expect(editor).to_have_value("SELECT ?a\nWHERE { ?a ?b }")


def test_cancel_ends_the_querys_process(page, server):
    page.goto("/console")
    expect(page.get_by_role("heading", name="3 rows")).to_be_visible()
    serving = psutil.Process(server.process.pid)
    before = set(serving.children())
    page.get_by_label("Query").fill(ENDLESS)
    page.get_by_role("button", name="Run").click()
    deadline = time.monotonic() + 10
    while not (started := set(serving.children()) - before):
        assert time.monotonic() < deadline
        page.wait_for_timeout(50)
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#status")).to_have_text("Cancelled")
    _, still_running = psutil.wait_procs(started, timeout=10)
    assert still_running == []


def test_the_ontology_is_browsed_and_taught_a_class(own_page):
    page = own_page
    page.goto("/ontology")
    page.locator("#tree").get_by_role("link", name="animal 4").click()
    expect(page.locator("#term .squares a")).to_have_count(4)
    page.get_by_label("Find a word").fill("lighthouse")
    expect(page.locator("#tree")).to_contain_text("No such word yet")
    page.get_by_role("button", name="Teach a class").click()
    page.locator("dialog [name=parent]").fill("building")
    page.locator("dialog[open] form").evaluate("form => form.requestSubmit()")
    expect(page.get_by_role("heading", level=1)).to_have_text("Lighthouse")
    expect(page.get_by_role("heading", name="1 photo")).to_be_visible()
    assert found(page, "buildings") == [photo_id("lighthouse")]
    page.get_by_role("button", name="Forget this class").click()
    page.get_by_role("button", name="Forget", exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Ontology")
    assert found(page, "buildings") == []


def test_rules_places_and_the_hemisphere_are_edited(own_page):
    page = own_page
    page.goto("/rules")
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("#outcome")).to_contain_text(re.compile("1 of 6 photos.*safari"))
    assert found(page, "safari") == []
    page.get_by_label("Name").fill("safari")
    page.get_by_role("button", name="Save and apply").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("safari.rq")
    assert found(page, "safari") == [photo_id("zebra")]
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("New rule")
    assert found(page, "safari") == []

    page.goto(f"/photos/{photo_id('ride')}")
    page.get_by_role("button", name="Name this spot").click()
    page.keyboard.type("The stables")
    page.keyboard.press("Enter")
    expect(page.get_by_role("region", name="Time and place")).to_contain_text("The stables")

    page.goto("/rules/places")
    page.get_by_role("button", name="South").click()
    expect(page.get_by_role("button", name="South")).to_have_attribute("aria-pressed", "true")
    assert found(page, "in autumn") == [photo_id("cycle")]
    page.get_by_role("link", name="The stables").click()
    expect(page.locator("#count")).to_have_text("1 match")


def test_a_cancelled_query_leaves_no_rows_and_back_does_not_start_it_again(page):
    page.goto("/console")
    expect(page.get_by_role("heading", name="3 rows")).to_be_visible()
    page.get_by_label("Query").fill(ENDLESS)
    page.get_by_role("button", name="Run").click()
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#outcome *, #answer *")).to_have_count(0)

    page.get_by_role("link", name="Is there any animal").click()
    expect(page.locator("#outcome")).to_have_text("No")
    asked = []
    page.on("request", lambda request: request.method == "POST" and asked.append(request.post_data))
    for move in (page.go_back, page.reload):
        move()
        expect(page.get_by_label("Query")).to_have_value(ENDLESS)
    page.go_back()
    expect(page.get_by_role("heading", name="3 rows")).to_be_visible()
    assert ENDLESS not in asked


def test_a_download_holds_the_rows_shown_and_a_misspelling_gets_a_hint(page):
    page.goto("/console?query=SELECT (STRUUID() AS ?once) { OPTIONAL { ?x a tr:Zebras } }")
    expect(page.locator("#hints")).to_contain_text("Did you mean tr:Zebra?")
    with page.expect_download() as download:
        page.get_by_role("button", name="Spreadsheet").click()
    assert download.value.suggested_filename == "results.csv"
    assert page.get_by_role("cell").inner_text() in download.value.path().read_text("utf-8-sig")


def test_an_unrun_query_outlasts_links_and_enter_keeps_what_was_typed(page):
    page.goto("/console")
    expect(page.locator("#answer .squares a")).to_have_count(3)
    editor, typed = page.get_by_label("Query"), "SELECT ?photo ?p\n?photo"
    editor.fill("SELECT ?photo ")
    page.keyboard.type("?p")
    expect(page.get_by_role("option")).to_have_text(["?photo"])
    for key in ("Enter", "?", "p", "h", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(editor).to_have_value(typed)

    page.locator("#answer .squares a").first.click()
    expect(page.get_by_role("heading", level=1)).not_to_have_text("SPARQL console")
    page.keyboard.press("Escape")
    expect(editor).to_have_value(typed)
    expect(page.locator("#answer .squares a")).to_have_count(3)
    page.get_by_role("link", name="Is there any animal").click()
    page.go_back()
    expect(editor).to_have_value(typed)
    page.get_by_role("link", name="Rules").click()
    page.get_by_role("link", name="Console").click()
    expect(editor).to_have_value(typed)
