import csv
import io
import json
import socket
import subprocess
import sysconfig
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.error import URLError
from urllib.request import ProxyHandler, Request, build_opener
from xml.etree import ElementTree

import pytest
import rdflib
from pyoxigraph import QueryResultsFormat, parse_query_results

from kg.exchange.rdf_export import export_library
from kg.model.photo_graph import photo_iri
from kg.sparql.answers import BASE_IRI
from kg.sparql.console import Console, FormatNotAvailable, examples
from kg.sparql.errors import LimitExceeded, QueryCancelled, QueryError, QuerySyntaxError, QueryTooLarge, TooManyQueries
from kg.sparql.sandbox import Limits
from ontology.namespaces import PREFIXES
from tests.kg.search.album import SCENES

CROSS_JOIN = "{ ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"
ENDLESS = f"SELECT (COUNT(*) AS ?n) {CROSS_JOIN}"


@pytest.fixture(scope="module")
def snapshot(reader):
    with reader.view() as view:
        yield view.snapshot


def rows(answer):
    return [
        {name: term["value"] for name, term in row.items()} for row in json.loads(answer.body)["results"]["bindings"]
    ]


def test_counts_over_the_union_of_graphs_are_not_doubled(snapshot):
    query = "SELECT * { { SELECT (COUNT(*) AS ?all) { ?s ?p ?o } } { SELECT (COUNT(*) AS ?distinct) { %s } } }"
    [counts] = rows(Console().run(snapshot, query % "SELECT DISTINCT ?s ?p ?o { ?s ?p ?o }"))
    assert counts["all"] == counts["distinct"] != "0"


def test_the_protocols_dataset_overrides_from_which_overrides_the_union(snapshot):
    first, second = (photo_iri(scene.id) for scene in SCENES[:2])
    query = f"SELECT ?photo FROM <{first}> {{ ?photo a tr:Photo }}"
    assert rows(Console().run(snapshot, query)) == [{"photo": first}]
    assert rows(Console().run(snapshot, query, default_graphs=[second])) == [{"photo": second}]
    graphs = "SELECT DISTINCT ?g { GRAPH ?g { ?s ?p ?o } }"
    assert rows(Console().run(snapshot, graphs, named_graphs=[second])) == [{"g": second}]
    with pytest.raises(QueryError, match="not a valid IRI"):
        Console().run(snapshot, query, default_graphs=["not an iri"])


@pytest.mark.parametrize("name", ["json", "xml", "tsv"])
def test_a_table_keeps_its_terms_in_each_format(snapshot, name):
    query = r'SELECT ?service ?none { VALUES ?service { "a\tb\n\"é\" Service"@en 1.5 tr:ServiceDog } }'
    answer = Console().run(snapshot, query, [name])
    table = parse_query_results(answer.body, QueryResultsFormat.from_media_type(answer.media_type))
    assert [row["service"].value for row in table] == ['a\tb\n"é" Service', "1.5", "urn:triptych:ServiceDog"]
    assert (answer.rows, answer.cut) == (3, False)


def test_rows_with_nothing_bound_are_kept(snapshot):
    assert rows(Console().run(snapshot, "SELECT * {}")) == [{}]
    assert rows(Console().run(snapshot, "SELECT ?x { VALUES ?x { UNDEF 1 UNDEF } }")) == [{}, {"x": "1"}, {}]


def test_the_first_format_that_suits_the_query_is_used(snapshot):
    construct = "CONSTRUCT WHERE { ?photo a tr:Photo }"
    answer = Console().run(snapshot, construct, ["csv", "turtle"])
    assert len(rdflib.Graph().parse(data=answer.body, format="turtle")) == len(SCENES)
    with pytest.raises(FormatNotAvailable, match="turtle"):
        Console().run(snapshot, construct, ["csv"])


def test_no_cell_of_a_spreadsheet_is_a_formula(snapshot):
    query = r'SELECT ?v { VALUES ?v { "=1+1" " @SUM(A1)" "-2+3" "\t=x" -33.5 "é;=2" } }'
    body = Console().run(snapshot, query, ["spreadsheet"]).body
    cells = [cell for [cell] in csv.reader(io.StringIO(body.decode("utf-8-sig")))]
    assert cells == ["v", "'=1+1", "' @SUM(A1)", "'-2+3", "'\t=x", "-33.5", "é;=2"]
    assert b"\n=1+1\r" in Console().run(snapshot, query, ["csv"]).body


def test_a_cut_result_says_so(snapshot):
    console = Console(Limits(rows=len(SCENES)))
    assert not console.run(snapshot, "SELECT * { ?photo a tr:Photo }").cut
    table = console.run(snapshot, f"SELECT * {CROSS_JOIN}")
    assert table.cut and json.loads(table.body)["cut"] and len(rows(table)) == len(SCENES)
    assert b"Cut after" in console.run(snapshot, f"SELECT * {CROSS_JOIN}", ["spreadsheet"]).body
    graph = console.run(snapshot, "CONSTRUCT WHERE { ?s ?p ?o }")
    assert graph.cut and graph.rows == len(SCENES) and b"# Cut after" in graph.body


def test_a_result_is_cut_at_its_size_too(snapshot):
    answer = Console(Limits(result_megabytes=1)).run(snapshot, f"SELECT * {CROSS_JOIN}", ["tsv"])
    assert answer.cut and answer.rows == answer.body.count(b"\n") - 1 and len(answer.body) < 1.1 * 2**20


@pytest.mark.parametrize(
    ("query", "line", "column", "says"),
    [
        ("SELECT * {\r\n  ?photo nope:x ?y }", 2, 10, "prefix is not declared"),
        ('SELECT * {\n ?a ?b "service service" ; é ?c }', 2, 28, "at “é”"),
        ("SELECT * {\n ?a tr:ServiceDog ?b ?c }", 2, 22, "at “?c”"),
        ("SELECT * { ?a ?b ?c", 1, 18, "unfinished"),
        ("SELECT COUNT(?a) # how many\n{ ?a ?b ?c }", 1, 8, "at “COUNT”"),
        ("SELECT * {\n ?a ?b ?c FILTER (?a > ) .\n ?d ?e ?f }", 2, 24, "at “)”"),
        ("", 1, 1, "empty"),
    ],
)
def test_a_syntax_error_is_placed_in_the_users_own_text(snapshot, query, line, column, says):
    with pytest.raises(QuerySyntaxError) as raised:
        Console().run(snapshot, query)
    assert (raised.value.line, raised.value.column) == (line, column)
    assert says in str(raised.value)


def test_a_runaway_query_is_stopped_and_the_next_one_runs(snapshot):
    with pytest.raises(LimitExceeded, match=r"0\.5 seconds"):
        Console(Limits(seconds=0.5)).run(snapshot, ENDLESS)
    console = Console(Limits(megabytes=120), concurrent=1)
    with pytest.raises(LimitExceeded, match="120 MB"):
        console.run(snapshot, f"SELECT * {CROSS_JOIN} ORDER BY ?i")
    assert json.loads(console.run(snapshot, "ASK { ?s a tr:Dog }").body)["boolean"]


def test_a_query_that_crashes_the_engine_gets_an_error(snapshot):
    with pytest.raises((QueryTooLarge, LimitExceeded)):
        Console(Limits(seconds=3)).run(snapshot, "SELECT * { FILTER (" + "!" * 20 + "1" + "+1" * 45_000 + ") }")


def test_one_query_too_many_is_refused_and_cancelling_frees_its_place(snapshot):
    console, running, stop = Console(concurrent=1), threading.Event(), threading.Event()
    with ThreadPoolExecutor() as pool:
        first = pool.submit(console.run, snapshot, ENDLESS, cancel=lambda: running.set() or stop.is_set())
        assert running.wait(20)
        with pytest.raises(TooManyQueries):
            console.run(snapshot, "ASK {}")
        stop.set()
        assert isinstance(first.exception(), QueryCancelled)
    assert console.run(snapshot, "ASK {}").rows == 1


@pytest.fixture(scope="module")
def standalone(reader, tmp_path_factory):
    """Asks Oxigraph's own server, loaded with an export."""
    folder = tmp_path_factory.mktemp("standalone")
    export_library(reader, folder / "library.nq")
    program, store = Path(sysconfig.get_path("scripts")) / "oxigraph", ["--location", folder / "store"]
    subprocess.run([program, "load", *store, "--file", folder / "library.nq"], check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"

    def ask(query, accept):
        declared = "".join(f"PREFIX {prefix}: <{iri}>\n" for prefix, iri in PREFIXES.items()) + query
        headers = {"Content-Type": "application/sparql-query", "Accept": accept}
        with build_opener(ProxyHandler({})).open(
            Request(f"http://{address}/query", declared.encode(), headers)
        ) as reply:
            return reply.read()

    command = [program, "serve-read-only", *store, "--bind", address, "--union-default-graph"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
        try:
            for _ in range(200):
                try:
                    ask("ASK {}", "*/*")
                    break
                except URLError:
                    time.sleep(0.1)
            yield ask
        finally:
            server.kill()


@pytest.mark.parametrize("example", examples(), ids=lambda example: example.name)
def test_each_example_finds_something_and_the_same_on_a_standalone_server(snapshot, standalone, example):
    answer = Console().run(snapshot, example.query, ["tsv", "ntriples"])
    assert answer.rows and answer.body.strip() != b"false" and not answer.cut and not answer.hints
    assert answer.body == standalone(example.query, answer.media_type)


def test_there_are_a_dozen_examples_with_titles():
    assert len({example.title for example in examples()}) == 12


def test_a_query_measures_distance_as_a_rule_does(snapshot):
    query = "SELECT (ROUND(tr:metres(51.5074, -0.1278, 48.8566, 2.3522) / 1000) AS ?km) {}"
    answer = Console().run(snapshot, query)
    assert (rows(answer), answer.hints) == ([{"km": "344"}], ())


def test_a_relative_iri_is_resolved(snapshot):
    assert rows(Console().run(snapshot, "SELECT ?x { BIND (<a> AS ?x) }")) == [{"x": f"{BASE_IRI}a"}]
    with pytest.raises(QuerySyntaxError, match="column 20"):
        Console().run(snapshot, "ASK { <a> ?b ?c ;; ) }")


def test_xml_is_well_formed_whatever_a_text_holds(snapshot):
    text = r'"a\u0001\u001F\uFFFF\r\n<&]]>b"'
    table = Console().run(snapshot, f"SELECT ?name {{ BIND ({text} AS ?name) }}", ["xml"])
    graph = Console().run(snapshot, f"CONSTRUCT {{ tr:Dog rdfs:label {text} }} {{}}", ["rdfxml"])
    for answer in (table, graph):
        assert "a\ufffd\ufffd\ufffd\r\n<&]]>b" in ElementTree.fromstring(answer.body).itertext()


@pytest.mark.parametrize(
    ("query", "formats"),
    [
        ("SELECT * { ?photo a tr:Photo ; tr:year ?year OPTIONAL { ?photo tr:nothing ?none } }", ["spreadsheet", "xml"]),
        ("CONSTRUCT WHERE { ?photo a tr:Photo ; tr:year ?year }", ["rdfxml", "jsonld"]),
    ],
)
def test_a_converted_answer_is_what_the_query_gives_in_that_format(snapshot, query, formats):
    console = Console(Limits(rows=3))
    first = console.run(snapshot, query)
    assert first.cut
    for name in formats:
        assert console.convert(first, name).body == console.run(snapshot, query, [name]).body
