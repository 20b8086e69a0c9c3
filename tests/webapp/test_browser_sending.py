import zipfile
from urllib.parse import parse_qs, urlsplit

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.scenes import make_scene, photo_id, write_library
from tests.webapp.test_browser_search import PHONE

POSITIONS = {"suva": (-18.14, 178.44), "nadi": (-17.8, 177.4), "apia": (-13.83, -171.76), "hut": (-18.14, 178.44)}
GIVE_FILE = """(kind) => {
  const transfer = new DataTransfer();
  transfer.items.add(new File(["some words"], `${kind}.txt`));
  document.body.dispatchEvent(kind === "drop"
    ? new DragEvent(kind, { dataTransfer: transfer, bubbles: true })
    : new ClipboardEvent(kind, { clipboardData: transfer, bubbles: true }));
}"""


@pytest.fixture
def pacific(tmp_path, start_server):
    scenes = [make_scene(name, ["Dog"], latitude=at[0], longitude=at[1]) for name, at in POSITIONS.items()]
    return start_server(write_library(tmp_path / "pacific", [*scenes, make_scene("nowhere", ["Dog"])]))


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def marker_of(page, name):
    return page.locator(f'.marker:has([src*="{photo_id(name)}"])')


def test_an_area_dragged_across_the_180th_meridian_becomes_a_chip(open_page, pacific):
    page = open_page(pacific)
    page.goto("/?q=dog")
    page.get_by_role("button", name="Map").click()
    expect(page.locator("#map-note")).to_have_text("1 without a position")
    (x, y), (left, bottom) = centre(marker_of(page, "apia")), centre(page.locator("button.marker"))
    page.keyboard.down("Shift")
    page.mouse.move(left + 60, bottom)
    page.mouse.down()
    page.mouse.move(x + 30, y - 30, steps=3)
    page.mouse.up()
    page.keyboard.up("Shift")
    expect(page.locator("#count")).to_have_text("1 match")
    expect(page.locator(".marker")).to_have_count(1)
    assert 'dog, area:"' in parse_qs(urlsplit(page.url).query)["q"][0]

    marker_of(page, "apia").click()
    page.wait_for_url(f"**/photos/{photo_id('apia')}*")
    page.go_back()
    assert centre(marker_of(page, "apia")) == pytest.approx((x, y), abs=30)
    page.get_by_role("link", name="Remove around").click()
    expect(page.locator("#count")).to_have_text("5 matches")


def test_the_map_is_steered_by_keyboard_and_by_touch(open_page, pacific):
    page = open_page(pacific, **PHONE, reduced_motion="reduce")
    page.goto("/")
    expect(page.locator("#count")).to_have_text("5 photos")
    page.keyboard.press("m")
    x, y = centre(fiji := page.get_by_role("button", name="3 photos"))
    page.keyboard.press("ArrowLeft")
    page.evaluate("new Promise(requestAnimationFrame)")
    assert centre(fiji) == pytest.approx((x + 100, y), abs=1)

    touch = page.context.new_cdp_session(page)
    for kind, reach in [("touchStart", 8), ("touchMove", 30), ("touchMove", 80), ("touchEnd", None)]:
        fingers = [{"x": x + 100 + way * reach, "y": y, "id": way + 1} for way in (-1, 1) if reach]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    expect(fiji).to_have_count(0)
    page.get_by_role("button", name="2 photos").focus()
    page.keyboard.press("Enter")
    expect(page.locator("#count")).to_have_text("2 matches")


def test_a_selection_is_downloaded_after_a_word_on_what_is_missing(own_page, tmp_path):
    (tmp_path / "trot.jpg").unlink()
    own_page.goto("/?q=horse")
    own_page.click("#select")
    own_page.click("#select-all")
    own_page.get_by_role("button", name="Download").click()
    own_page.get_by_label("Longer side").select_option("1280")
    own_page.get_by_role("dialog").get_by_role("button", name="Download").click()
    expect(own_page.get_by_role("dialog", name="1 file will be left out")).to_contain_text("trot.jpg")
    with own_page.expect_download() as download:
        own_page.get_by_role("button", name="Download 1 photo").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        assert archive.namelist() == ["ride.jpg", "Left out.txt"]
        assert archive.read("ride.jpg") != (tmp_path / "ride.jpg").read_bytes()
        assert Image.open(archive.open("ride.jpg")).size == (512, 512)


def test_a_picture_is_chosen_dropped_or_pasted(page, sample_photos):
    page.goto("/rules")
    for kind in ("drop", "paste"):
        page.evaluate(GIVE_FILE, kind)
        expect(page.get_by_role("dialog")).to_contain_text(f"{kind}.txt")
        expect(page.get_by_role("dialog")).to_contain_text("cannot be searched by: not a photo")
    page.set_input_files("#picture-file", sample_photos / "cat.jpg")
    results = page.locator(".picture-results a")
    expect(results).to_have_count(6, timeout=90_000)
    results.first.click()
    page.wait_for_url("**/photos/*")
    page.go_back()
    expect(results).to_have_count(6)
