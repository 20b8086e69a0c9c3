import contextlib
import os
import socket
import subprocess
import sys
import time

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import Store

from kg.sparql.errors import LimitExceeded, QueryError, QueryForbidden, QueryTooLarge
from kg.sparql.guard import MAX_CHARACTERS, MAX_NESTING, guard
from kg.sparql.sandbox import Limits, Sandbox


@pytest.fixture
def mock_endpoint():
    """A listener of our own, on loopback, that should never be called."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/"
        with pytest.raises(BlockingIOError):
            listener.accept()


def rows_of(query):
    return len(list(query.run(Store())))


@pytest.mark.parametrize(
    "query",
    [
        "SELECT * { SERVICE <URL> { ?s ?p ?o } }",
        "SELECT * { sErViCeSILENT<URL>{ ?s ?p ?o } }",
        "SELECT * { OPTIONAL { ?a ?b 1SERVICE <URL> { ?s ?p ?o } } }",
        "PREFIX x: <URL> SELECT * { SERVICEx:q { ?s ?p ?o } }",
        "PREFIX : <URL> SELECT * { SERVICE:q { ?s ?p ?o } }",
        "PREFIX : <URL> SELECT * { FILTER(1<2)SERVICE:q#>\n{ ?s ?p ?o } }",
        "SELECT * { FILTER(1<'>'||true) SERVICE <URL> { ?s ?p ?o } #'\n}",
        r"SELECT * { \u0053ERVICE <URL> { ?s ?p ?o } }",
        r"SELECT * { SERV\u0049CE <URL> { ?s ?p ?o } }",
        "LOAD <URL>",
        "SELECT * {} ; LOAD <URL>",
    ],
)
def test_no_query_makes_a_request(mock_endpoint, query):
    with Sandbox(Limits(seconds=10)) as sandbox, pytest.raises(QueryError) as raised:
        sandbox.call(rows_of, guard(query.replace("URL", mock_endpoint)))
    assert not isinstance(raised.value, LimitExceeded)


def test_from_fetches_nothing(mock_endpoint):
    assert rows_of(guard(f"SELECT * FROM <{mock_endpoint}> {{ ?s ?p ?o }}")) == 0


@given(
    st.lists(st.sampled_from(["service", "SERV", "ICE", "s", "ervice", *"\"'<>#\n\\:?{} .", '"""', "tr:", "PREFIX "]))
)
def test_the_engine_is_never_given_the_keyword(pieces):
    with contextlib.suppress(QueryForbidden):
        assert "service" not in guard("".join(pieces)).text.lower()


def test_the_word_is_still_free_for_text_and_names():
    query = """PREFIX service: <urn:service:>  # a service
        SELECT ?service { VALUES ?service {
            "room Service" 'a\\\\service' service:desk tr:ServiceDog <urn:service> } }"""
    assert [row[0].value for row in guard(query).run(Store())] == [
        *("room Service", "a\\service"),
        *("urn:service:desk", "urn:triptych:ServiceDog", "urn:service"),
    ]


@pytest.mark.parametrize("update", ["insert data { tr:a tr:b tr:c }", "PREFIX a: <urn:a>\nDELETE WHERE {}", "DROP ALL"])
def test_an_update_is_named_as_one(update):
    with pytest.raises(QueryForbidden, match="Only queries"):
        guard(update)


def test_no_break_spaces_are_spaces_outside_strings():
    assert [row[0].value for row in guard('SELECT\xa0*\xa0{ BIND("a\xa0b" AS\xa0?x) }').run(Store())] == ["a\xa0b"]


def test_size_and_nesting_are_limited():
    assert rows_of(guard("\ufeffSELECT * " + "{" * MAX_NESTING + "}" * MAX_NESTING + " # " + "(" * 999)) == 1
    with pytest.raises(QueryTooLarge, match="nests"):
        guard("SELECT * " + "{" * 5000 + "}" * 5000)
    with pytest.raises(QueryTooLarge, match="limit"):
        guard(" " * (MAX_CHARACTERS + 1))


def test_one_child_serves_until_it_fails_and_is_then_replaced():
    with Sandbox() as sandbox:
        first = sandbox.call(os.getpid)
        with pytest.raises(ValueError, match="invalid literal"):
            sandbox.call(int, "x")
        assert sandbox.call(os.getpid) == first != os.getpid()
        with pytest.raises(QueryTooLarge, match="crashed"):
            sandbox.call(os._exit, 1)
        second = sandbox.call(os.getpid)
    assert second != first
    assert not psutil.pid_exists(second)


def test_a_busy_child_ends_with_its_parent():
    script = """if True:
        import os, time
        from kg.sparql.sandbox import Limits, Sandbox
        sandbox = Sandbox(Limits(seconds=60))
        child = sandbox.call(os.getpid)
        sandbox.call(time.sleep, 60, cancel=lambda: print(child, flush=True))"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        child = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    with contextlib.suppress(psutil.NoSuchProcess):
        deadline = time.monotonic() + 20
        while child.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.05)
