"""Finding, checking and downloading a pinned file, against a stand-in for the hub on loopback."""

import errno
import hashlib
import random
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import huggingface_hub
import pytest
import requests
from huggingface_hub import constants, try_to_load_from_cache

from ingest.models import checksums, download, pretrained
from ingest.models.pretrained import DETR, REVISIONS, ModelStore, ModelUnavailable, PinnedFile

CONTENT = random.Random(0).randbytes(1 << 20)
SHA256 = hashlib.sha256(CONTENT).hexdigest()
QUARTER = len(CONTENT) // 4


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if hub.ranges else 0
        hub.asked.append((self.path, start))
        self.send_response(hub.status or (206 if start else 200))
        self.send_header("Content-Length", str(len(hub.content) - start))
        self.end_headers()
        self.wfile.write(hub.content[start:][: hub.breaks_after.pop(0) if hub.breaks_after else None])

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    server = HTTPServer(("127.0.0.1", 0), Hub)
    vars(server).update(content=CONTENT, status=None, ranges=True, breaks_after=[], asked=[])
    server.address = f"http://127.0.0.1:{server.server_port}"
    server.repository = tmp_path / "hub" / "models--facebook--detr-resnet-50"
    monkeypatch.setattr(huggingface_hub, "hf_hub_url", partial(huggingface_hub.hf_hub_url, endpoint=server.address))
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setattr(pretrained, "PINNED_FILES", (PinnedFile(DETR, "model.safetensors", len(CONTENT), SHA256),))
    monkeypatch.setattr(checksums, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    monkeypatch.setattr(download, "_PAUSE_SECONDS", 0)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    assert pretrained.PINNED_FILES[0].url.startswith(server.address)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def fetch():
    return ModelStore(None).file(DETR)


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def files_of(hub):
    return [path for path in hub.repository.rglob("*") if path.is_file()]


def test_the_pinned_revision_is_fetched_once_to_where_the_hubs_client_looks(hub):
    assert fetch().read_bytes() == CONTENT
    assert (
        files_of(hub)
        == [fetch()]
        == [Path(try_to_load_from_cache(DETR, "model.safetensors", revision=REVISIONS[DETR]))]
    )
    assert hub.asked == [(f"/{DETR}/resolve/{REVISIONS[DETR]}/model.safetensors", 0)]


def test_a_broken_connection_is_resumed(hub):
    hub.breaks_after = [QUARTER, 0, QUARTER]
    assert fetch().read_bytes() == CONTENT
    assert [start for _, start in hub.asked] == [0, QUARTER, QUARTER, 2 * QUARTER]


@pytest.mark.parametrize("ranges", [True, False])
def test_the_next_run_carries_on_after_ctrl_c_and_leaves_no_partial_file(hub, monkeypatch, ranges):
    def interrupted(response, size):
        yield response.raw.read(QUARTER)
        raise KeyboardInterrupt

    put(hub.repository / "blobs" / f"{SHA256}.0123abcd.incomplete", b"left by the hub's client")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(requests.Response, "iter_content", interrupted)
        fetch()
    hub.ranges = ranges
    assert fetch().read_bytes() == CONTENT
    assert hub.asked[-1][1] == QUARTER * ranges
    assert files_of(hub) == [fetch()]


def test_a_spoilt_partial_file_is_fetched_again(hub):
    put(hub.repository / "blobs" / f"{SHA256}.incomplete", bytes(QUARTER))
    assert fetch().read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"status": 403}, "answered 403 Forbidden"),
        ({"content": b"<html>Sign in to the Wi-Fi"}, "sent something else"),
        ({"content": CONTENT[::-1]}, "sent something else"),
        ({"content": CONTENT * 2}, "sent something else"),
        ({"breaks_after": [0, 0, 0]}, "the connection failed"),
    ],
    ids=["refused", "short", "other", "long", "broken"],
)
def test_a_failure_names_its_cause_and_keeps_nothing(hub, fault, cause):
    vars(hub).update(fault)
    with pytest.raises(ModelUnavailable, match=cause):
        fetch()
    assert files_of(hub) == []


def test_a_full_disk_is_not_blamed_on_the_network(hub, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "replace", full)
    with pytest.raises(ModelUnavailable, match=r"the disk that holds .* is full"):
        fetch()
    assert files_of(hub) == []


def test_offline_mode_makes_no_request(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(ModelUnavailable, match="HF_HUB_OFFLINE is set"):
        fetch()
    assert hub.asked == []


def test_a_cache_filled_from_another_revision_serves_if_the_file_is_the_same(hub):
    put(hub.repository / "snapshots" / ("0" * 40) / "model.safetensors", CONTENT[::-1])
    same = put(hub.repository / "snapshots" / ("f" * 40) / "model.safetensors", CONTENT)
    assert (fetch(), hub.asked) == (same, [])


def test_a_file_damaged_in_the_cache_is_replaced(hub):
    fetch().write_bytes(CONTENT[:-1])
    assert fetch().read_bytes() == CONTENT


def test_a_models_folder_is_hashed_once_and_again_after_a_change(hub, tmp_path, monkeypatch):
    hashed, real = [], checksums.sha256_of
    monkeypatch.setattr(checksums, "sha256_of", lambda path: hashed.append(path) or real(path))
    store = ModelStore(tmp_path / "models")
    with pytest.raises(ModelUnavailable, match=r"detr-resnet-50.model\.safetensors is missing"):
        store.file(DETR)
    path = put(tmp_path / "models" / "detr-resnet-50" / "model.safetensors", CONTENT)
    for _ in range(2):
        checksums._verified.cache_clear()  # As in a new process.
        assert store.file(DETR) == path
    assert hashed == [path]
    path.write_bytes(CONTENT[::-1])
    with pytest.raises(ModelUnavailable, match="another revision"):
        store.file(DETR)
    assert hub.asked == []
