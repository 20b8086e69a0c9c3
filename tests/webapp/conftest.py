import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.webapp.library import build, open_library
from webapp.access.sign_in import AccessPolicy
from webapp.app import create_app

BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="session")
def library(tmp_path_factory, sample_photos):
    """Shared by the tests that change nothing."""
    return build(tmp_path_factory.mktemp("photos"), sample_photos)


@pytest.fixture
def own_library(tmp_path, sample_photos):
    return build(tmp_path, sample_photos)


@pytest.fixture
def open_client():
    with ExitStack() as opened:

        def client_of(root, token=None, **parts):
            """A test client has no connection, so without a token it is taken for the owner."""
            services = replace(opened.enter_context(open_library(root))._services(), **parts)
            policy = AccessPolicy(token) if token else AccessPolicy("never sent", is_owner=lambda client: True)
            return create_app(services, policy).test_client()

        yield client_of


@pytest.fixture
def client(library, open_client):
    return open_client(library)


@pytest.fixture
def own_client(own_library, open_client):
    return open_client(own_library)


@contextmanager
def _served(root, token="", host="127.0.0.1", port=0, stderr=None):
    command = [sys.executable, "-m", "tests.webapp.library", str(root), token, host, str(port)]
    project = Path(__file__).parents[2]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=stderr, text=True, cwd=project) as process:
        try:
            announced = process.stdout.readline().strip()
            assert announced, "the server did not start"
            yield SimpleNamespace(announced=announced, url=announced.rpartition("/")[0], process=process)
        finally:
            process.terminate()


@pytest.fixture(scope="session")
def server(library):
    with _served(library) as running:
        yield running


@pytest.fixture
def start_server():
    with ExitStack() as running:
        yield lambda *arguments, **options: running.enter_context(_served(*arguments, **options))


# Playwright keeps an event loop running while it is open, so it must not outlast a module.
@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if not program:
        pytest.skip("needs Chromium on PATH (on Debian: apt install chromium-headless-shell)")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


@pytest.fixture
def open_page(browser):
    """Any script error, alert, breach of the page's policy or request to another host fails the test."""
    faults, contexts = [], []

    def page_of(running, **options):
        contexts.append(browser.new_context(base_url=running.url, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on(
            "request",
            lambda request: request.url.removeprefix("blob:").startswith(running.url) or faults.append(request.url),
        )
        return page

    yield page_of
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(open_page, server):
    return open_page(server)


@pytest.fixture
def own_page(open_page, own_library, start_server):
    return open_page(start_server(own_library))
