import threading
import time
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from werkzeug.exceptions import NotFound
from werkzeug.middleware.http_proxy import ProxyMiddleware
from werkzeug.serving import make_server

from tests.scenes import photo_id
from tests.webapp.access.test_guard import HTML, PRIVATE

TOKEN = "correct-horse-battery"
DAY = 24 * 3600


@pytest.fixture
def locked(library, open_client):
    return open_client(library, token=TOKEN)


def enter(page, token, button="Open the library"):
    page.get_by_label("Token").fill(token)
    page.get_by_role("button", name=button, exact=True).click()


@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer é"}, HTML])
def test_with_a_token_nothing_is_served_without_it(locked, headers):
    assert {locked.get(address, headers=headers).status_code for address in [*PRIVATE, "/?token=wrong"]} == {401}


@pytest.mark.parametrize("token", [TOKEN, "c2VjcmV0IHRva2Vucw==", "key=value,more=yes", '"quoted":+/&#%41;\\'])
def test_a_program_sends_any_token_under_any_host_name(library, open_client, token):
    locked = open_client(library, token=token)
    assert locked.get("/api/search", headers={"Authorization": f"Bearer {token}", "Host": "nas"}).status_code == 200
    assert locked.get("/api/search", auth=("anyone", token)).status_code == 200
    assert locked.get("/", query_string={"token": token}).status_code == 303


def test_a_browser_trades_the_token_for_a_cookie(locked):
    response = locked.get(f"/?q=horse&token={TOKEN}")
    assert (response.status_code, response.location) == (303, "/?q=horse")
    cookie = response.headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=Lax" in cookie and TOKEN not in cookie and "Secure" not in cookie
    assert locked.get("/api/search").status_code == 200
    assert locked.post("/api/reason", headers={"Origin": "http://other.example"}).status_code == 403


def test_a_cookie_is_refused_after_thirty_days_even_if_it_is_kept(library, open_client, locked, monkeypatch):
    cookie, now = locked.get(f"/?token={TOKEN}").headers["Set-Cookie"], time.time()
    assert f"Max-Age={30 * DAY}" in cookie
    restarted = open_client(library, token=TOKEN).application.test_client(use_cookies=False)
    for days, status in [(29.9, 200), (30.1, 401)]:
        monkeypatch.setattr(time, "time", lambda days=days: now + days * DAY)
        assert restarted.get("/api/corrections", headers={"Cookie": cookie.split(";")[0]}).status_code == status


@pytest.mark.parametrize("wanted", ["//other.example", "/\\other.example", "/\t/other.example", "http://other.example"])
def test_signing_in_leads_to_no_other_site(locked, wanted):
    assert locked.post("/sign-in", data={"token": TOKEN, "next": wanted}).location == "/"


def test_a_tab_signs_in_to_its_link_again_after_a_new_token_and_out(library, start_server, open_page):
    running = start_server(library, TOKEN)
    assert running.announced.endswith(f"/?token={TOKEN}")
    page = open_page(running)
    page.goto("/console?search=horse")
    enter(page, "wrong")
    expect(page.get_by_role("alert")).to_have_text("That is not the token.")
    enter(page, TOKEN)
    expect(page.get_by_role("heading", name="2 rows")).to_be_visible()

    page.get_by_label("Query").fill("ASK { ?zebra a tr:Zebra }")
    running.process.terminate()
    running.process.wait()
    start_server(library, "another-token==", port=urlsplit(running.url).port)
    expect(page.locator("#activity")).to_contain_text("signed out")
    page.get_by_role("button", name="Run").click()
    enter(page, TOKEN, "Sign in")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_have_text("That is not the token.")
    enter(page, "another-token==", "Sign in")
    expect(page.locator("#outcome")).to_have_text("Yes")
    expect(page.locator("#activity")).to_be_hidden()

    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading")).to_have_text("This library is private")
    assert page.request.get("/api/search").status == 401


def test_signing_in_and_correcting_behind_a_tls_proxy(own_library, start_server, open_page):
    """Like nginx as it comes, the proxy puts the app's address in Host and does not say that it took TLS."""
    forward = ProxyMiddleware(NotFound(), {"/": {"target": start_server(own_library, TOKEN).url}}, timeout=60)
    forward.targets = {"/": forward.targets.popitem()[1]}  # It spells the root as "//".
    proxy = make_server("127.0.0.1", 0, forward, threaded=True, ssl_context="adhoc")
    threading.Thread(target=proxy.serve_forever, daemon=True).start()
    try:
        address = f"https://localhost:{proxy.port}"
        page = open_page(SimpleNamespace(url=address), ignore_https_errors=True)
        page.goto(f"/photos/{photo_id('ride')}?q=horse")
        enter(page, TOKEN)
        expect(page).to_have_url(f"{address}/photos/{photo_id('ride')}?q=horse")
        assert [(cookie["secure"], cookie["httpOnly"]) for cookie in page.context.cookies()] == [(True, True)]
        page.get_by_role("button", name="Reject car").click()
        expect(page.locator(".box")).to_have_count(2)
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_role("heading")).to_have_text("This library is private")
    finally:
        proxy.shutdown()
