"""The main pages in an ordinary Firefox, through Mozilla's own driver. Playwright needs a Firefox of its own."""

import shutil
import socket

import pytest
from marionette_driver import By, Wait
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from tests.scenes import photo_id

TOKEN = "correct-horse-battery"


class FirefoxTab:
    """Each step waits for the element that it names."""

    def __init__(self, driver):
        self.driver = driver

    def find(self, selector, text=""):
        script = """return [...document.querySelectorAll(arguments[0])]
            .find((element) => element.checkVisibility() && element.textContent.includes(arguments[1]))"""
        return Wait(self.driver, timeout=30).until(
            lambda driver: driver.execute_script(script, [selector, text]), message=f"no {selector} with {text!r}"
        )

    def type(self, selector, *keys):
        self.find(selector).send_keys(*keys)


@pytest.fixture
def tab(tmp_path):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program:
        pytest.skip("needs Firefox on PATH (on Debian: apt install firefox-esr)")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    driver = Marionette(bin=program, port=port, headless=True, gecko_log=str(tmp_path / "firefox.log"))
    try:
        driver.start_session()
        yield FirefoxTab(driver)
    finally:
        driver.cleanup()


def test_the_main_pages_work(own_library, start_server, tab):
    tab.driver.navigate(f"{start_server(own_library, TOKEN).url}/?sort=newest")
    tab.type("[name=token]", TOKEN, Keys.ENTER)
    tab.find("#count", "6 photos")

    tab.type("#search", "person riding a hor")
    tab.find("[role=option]", "person riding a horse").click()
    tab.find("#count", "2 matches")
    tile = f'.tile[data-id="{photo_id("ride")}"]'
    tab.find(tile).click()
    tab.find(".box.matched", "horse")
    preview = tab.find(".picture img[src$=preview]")
    Wait(tab.driver, timeout=30).until(lambda _: preview.get_property("naturalWidth") == 512)
    tab.find('[aria-label="Why? Summer"]').click()
    tab.find(".why", "season.rq")
    tab.find('[aria-label="Reject car"]').click()
    tab.find(".toast", "Undo")
    assert [box.text for box in tab.driver.find_elements(By.CSS_SELECTOR, ".box")] == ["horse", "person"]
    tab.type("#main", Keys.ESCAPE)
    tab.find(tile)

    tab.find("#to-console").click()
    tab.find("#outcome", "2 rows")
    tab.find("#query").clear()
    tab.type("#query", "ASK { ?x a tr:Zeb")
    tab.find("[role=option]", "tr:Zebra")
    tab.type("#query", Keys.TAB, Keys.ENTER, "}", Keys.CONTROL, Keys.ENTER)
    tab.find("#outcome", "Yes")
    assert tab.find("#query").get_property("value") == "ASK { ?x a tr:Zebra\n}"

    tab.find(".pages a", "Ontology").click()
    tab.find("#tree a", "animal").click()
    tab.find("#term .squares a:nth-child(4)")

    tab.find(".pages a", "Rules").click()
    tab.find(".editor .keyword", "CONSTRUCT")
    tab.find("#preview").click()
    tab.find("#outcome", "safari")
