import json
import signal
import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.request import urlopen

import pytest

from kg.writer import Writer
from ontology.errors import TriptychError
from tests.scenes import make_scene, photo_id
from tests.webapp.library import WordEncoder, open_library


def test_it_serves_on_loopback_by_default(server):
    assert server.announced.startswith("http://127.0.0.1:")


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "photos.example"])
def test_any_other_address_needs_a_token(tmp_path, host):
    with pytest.raises(TriptychError, match="needs a token"):
        open_library(tmp_path / "library").serve(host=host)
    assert not (tmp_path / "library").exists()


def test_a_token_that_could_be_guessed_is_refused(tmp_path):
    with pytest.raises(TriptychError, match="at least 12"):
        open_library(tmp_path).serve(token="1234")


def test_a_busy_port_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        with pytest.raises(TriptychError, match=f"Port {port} is in use.*--port"):
            open_library(tmp_path).serve(port=port)


def test_it_is_ready_while_the_text_encoder_still_loads(library):
    loading, loaded = threading.Event(), threading.Event()

    class SlowEncoder(WordEncoder):
        def encode(self, text):
            loading.set()
            loaded.wait(20)
            return super().encode(text)

    def on_ready(url):
        assert loading.wait(20)
        assert any(thread.name == "warm-up" for thread in threading.enumerate())
        loaded.set()
        raise SystemExit

    with pytest.raises(SystemExit), open_library(library, SlowEncoder()) as served:
        served.serve(port=0, on_ready=on_ready)


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
def test_sixteen_clients_get_no_error_during_an_ingest_and_ctrl_c_ends_it_cleanly(own_library, start_server):
    running, done = start_server(own_library), threading.Event()

    def browse(_):
        totals = []
        while not done.is_set() or not totals:
            with urlopen(f"{running.url}/api/search?q=dog&facets=true") as response:
                totals.append(json.load(response)["total"])
            urlopen(f"{running.url}/api/photos/{photo_id('ride')}").close()
        return totals

    with ThreadPoolExecutor(16) as pool:
        seen = pool.map(browse, range(16))
        try:
            with Writer(own_library) as writer:
                for number in range(8):
                    writer.put([make_scene(f"dog {number}", ["Dog"])])
                    writer.publish()
        finally:
            done.set()
        assert all(totals == sorted(totals) for totals in seen)
    assert browse(None) == [8]
    running.process.send_signal(signal.SIGINT)
    assert running.process.wait(20) == 0
