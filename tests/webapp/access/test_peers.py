"""Whose a connection is, with real sockets and, where this process may become one, a real second account."""

import json
import os
import re
import socket
import subprocess
import sys
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from tests.scenes import photo_id
from tests.webapp.library import open_library
from webapp import server as serving
from webapp.access import peers

RIDE = photo_id("ride")
OTHER_UID = 54321
# Linux can answer in all three ways, so there the ways of macOS and Windows are tried too.
WAYS = [peers.is_own_connection]
if sys.platform == "linux":
    WAYS += [peers.by_own_processes, peers.by_connection_table]

CLIENT = f"""
import encodings.idna, http.client, json, os, socket, sys
os.setuid({OTHER_UID})
host, port, requests = json.loads(sys.argv[1])
connection = http.client.HTTPConnection(host, port)
connection.connect()
for request in requests:
    connection.request(*request)
    response = connection.getresponse()
    response.read()
    print(response.status, flush=True)
sys.stdin.read()
"""


@pytest.fixture
def other_account():
    """Connects as another account and makes the requests. The connection lasts as long as the `with`."""
    if subprocess.run([sys.executable, "-c", f"import os; os.setuid({OTHER_UID})"], capture_output=True).returncode:
        pytest.skip("needs the right to change uid")

    @contextmanager
    def connect(host, port, requests=()):
        command = [sys.executable, "-S", "-c", CLIENT, json.dumps([host, port, requests])]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as client:
            yield [int(client.stdout.readline()) for _ in requests]

    return connect


@pytest.fixture(params=["127.0.0.1", "::1"])
def listener(request):
    try:
        family = socket.AF_INET6 if ":" in request.param else socket.AF_INET
        listening = socket.create_server((request.param, 0), family=family)
    except OSError:
        pytest.skip(f"needs {request.param}")
    with listening:
        yield listening


def status(url, path="/api/search", **headers):
    with closing(HTTPConnection(urlsplit(url).netloc)) as connection:
        connection.request("GET", path, headers=headers)
        return connection.getresponse().status


@pytest.mark.parametrize("is_own", WAYS)
def test_an_own_connection_is_known_until_it_closes(listener, is_own):
    server = listener.getsockname()[:2]
    with socket.create_connection(server) as connection:
        client = connection.getsockname()[:2]
        assert is_own(client, server)
        assert not is_own(server, server)  # The kernel offers the listener in place of a connection that it lacks.
    assert not is_own(client, server)


@pytest.mark.parametrize("is_own", WAYS)
def test_another_accounts_connection_is_never_taken_for_ones_own(listener, other_account, is_own):
    server = listener.getsockname()[:2]
    with other_account(*server):
        accepted, client = listener.accept()
        assert not is_own(client[:2], server)
    with accepted:  # What is left of a closed socket is listed as root's.
        assert not is_own(client[:2], server)


@pytest.mark.parametrize("is_own", WAYS)
@pytest.mark.parametrize("listener", ["::1"], indirect=True)
def test_an_ipv6_socket_may_reach_an_ipv4_server(listener, is_own):
    with socket.create_server(("127.0.0.1", 0)) as old, socket.socket(socket.AF_INET6) as connection:
        connection.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, False)
        connection.connect(("::ffff:127.0.0.1", old.getsockname()[1]))
        assert is_own(("127.0.0.1", connection.getsockname()[1]), old.getsockname())


def test_by_default_another_account_gets_401_and_the_owner_needs_no_token(
    listener, own_library, start_server, other_account, tmp_path
):
    host = listener.getsockname()[0]
    with (tmp_path / "log").open("w") as log:
        running = start_server(own_library, host=host, stderr=log)
    assert "token" not in running.announced
    reads = ["/", "/api/search", f"/photos/{RIDE}/original", f"/photos/{RIDE}/thumbnail", "/sparql?query=ASK{}"]
    correction = json.dumps({"action": "reject-thing", "thing": "t0"})
    requests = [
        *(["GET", path] for path in reads),
        ["GET", "/?token=", None, {"Accept": "text/html", "Authorization": "Bearer "}],
        ["POST", "/sign-in", "token=", {"Content-Type": "application/x-www-form-urlencoded"}],
        ["POST", f"/api/photos/{RIDE}/corrections", correction, {"Content-Type": "application/json"}],
    ]
    with other_account(host, urlsplit(running.url).port, requests) as statuses:
        assert statuses == [401] * len(requests)
    assert {status(running.url, path) for path in reads} == {200}
    assert open_library(own_library).corrections() == []
    logged = (tmp_path / "log").read_text()
    assert "TRIPTYCH_TOKEN" in logged and "token=" not in logged


@pytest.mark.parametrize("header", ["X-Forwarded-For", "Forwarded", "Via"])
def test_a_proxy_of_the_owners_does_not_make_its_users_the_owner(server, header):
    assert status(server.url, **{header: "192.0.2.1"}) == 401


def test_an_owner_behind_a_relay_is_shown_the_way_in_on_the_terminal(library, start_server, other_account):
    """WSL's relay and an SSH tunnel of another login both connect as another account."""
    terminal, server_side = os.openpty()
    with os.fdopen(terminal) as screen, os.fdopen(server_side, "w") as stderr:
        port = urlsplit(start_server(library, stderr=stderr).url).port
        with other_account("127.0.0.1", port, [["GET", "/", None, {"Accept": "text/html"}]]) as statuses:
            assert statuses == [401]
        token = re.search(rf"http://127.0.0.1:{port}/\?token=(\S+)", screen.readline())[1]
        requests = [["GET", f"/?token={token}"], ["GET", "/api/search", None, {"Authorization": f"Bearer {token}"}]]
        with other_account("127.0.0.1", port, requests) as statuses:
            assert statuses == [303, 200]


def test_where_the_system_cannot_tell_the_address_holds_a_token(library, monkeypatch):
    def on_ready(address):
        raise SystemExit(address)

    monkeypatch.setattr(serving, "is_own_connection", lambda client, server: False)
    with pytest.raises(SystemExit, match=r"/\?token=\S{40}"), open_library(library) as served:
        served.serve(port=0, on_ready=on_ready)
