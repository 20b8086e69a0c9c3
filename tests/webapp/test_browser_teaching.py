import re

from playwright.sync_api import expect

TAG = 'CONSTRUCT { ?photo tr:tag "%s" } WHERE { ?photo tr:depicts [ a tr:Lighthouse ] }'


def own_rules(page):
    return {r["name"]: r["text"] for r in page.request.get("/api/rules").json()["rules"] if r["origin"] == "own"}


def test_a_rule_shows_its_losses_and_no_text_is_lost(own_page):
    page = own_page
    page.goto("/rules?rule=season")
    editor, save = page.get_by_label("Rule", exact=True), page.get_by_role("button", name="Save and apply")
    editor.fill('CONSTRUCT { ?photo tr:season "summer" } WHERE { ?photo tr:month 7, ?any }')
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("#outcome")).to_contain_text(re.compile("3 of 6 photos.*3 would lose facts.*− season is"))
    editor.fill(editor.evaluate("area => area.defaultValue"))

    page.request.post("/api/rules", data={"name": "coast", "text": TAG % "first"})
    page.goto("/rules?rule=coast")
    page.request.put("/api/rules/coast", data={"text": TAG % "newer"})
    editor.fill(TAG % "mine")
    page.get_by_label("Name").fill("समुद्री किनारा")
    save.click()
    expect(page.get_by_role("dialog")).to_contain_text(TAG % "newer")
    assert own_rules(page) == {"coast": TAG % "newer"}

    def type_meanwhile(route):
        editor.evaluate("area => { area.value += ' # more' }")
        route.continue_()

    page.route("**/api/rules/coast", type_meanwhile)
    page.get_by_role("button", name="Replace it with mine").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("समुद्री किनारा.rq")
    expect(editor).to_have_value(TAG % "mine" + " # more")
    assert own_rules(page) == {"समुद्री किनारा": TAG % "mine"}


def test_classes_and_places_are_edited_and_forgetting_says_what_it_touches(own_page):
    page = own_page
    page.request.post("/api/classes", data={"label": "lighthouse", "parent": "vehicle"})
    page.request.post("/api/rules", data={"name": "coast", "text": TAG % "coast"})
    page.goto("/ontology?class=Lighthouse")
    page.get_by_role("button", name="Edit this class").click()
    page.locator("dialog [name=label]").fill("dogs")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("already has the class “dog”")
    page.locator("dialog [name=parent]").fill("building")
    page.locator("dialog [name=label]").fill("pharos")
    page.keyboard.press("Enter")
    expect(page.locator("#term")).to_contain_text(re.compile("building.*pharos, pharoses"))
    page.get_by_role("button", name="Forget this class").click()
    expect(page.get_by_role("dialog")).to_contain_text("used in coast.rq")
    assert page.request.delete("/api/classes/Lighthouse").status == 409
    page.get_by_role("button", name="Forget anyway").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Ontology")

    page.request.post("/api/places", data={"label": "Stabels", "latitude": 37.57, "longitude": 126.98})
    page.goto("/rules/places")
    page.get_by_role("button", name="Edit Stabels").click()
    page.get_by_label("Name").fill("Stables")
    page.get_by_label("Within, in metres").fill("50")
    page.keyboard.press("Enter")
    expect(page.locator(".places")).to_contain_text(re.compile(r"Stables\s+within 50 m of 37.57000"))
