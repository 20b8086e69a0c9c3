import io
import json
import os
import shutil
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pytest
import rdflib
import SPARQLWrapper
from rdflib.plugins.stores.sparqlstore import SPARQLStore

from kg.sparql.console import Console
from kg.sparql.sandbox import Limits
from tests.scenes import photo_id
from tests.webapp.library import FORMULA

COUNT = "SELECT (COUNT(?photo) AS ?photos) WHERE { ?photo a tr:Photo }"
RIDERS = "CONSTRUCT { ?rider tr:rides ?mount } WHERE { ?rider tr:rides ?mount }"
ENDLESS = "SELECT (COUNT(*) AS ?n) WHERE { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"
RIDE = rdflib.URIRef(f"urn:triptych:photo:{photo_id('ride')}")


def ask(client, query, accept="*/*", **parameters):
    return client.get("/sparql", query_string={"query": query, **parameters}, headers={"Accept": accept})


@pytest.mark.parametrize(
    ("accept", "media_type", "parser"),
    [
        ("*/*", "application/sparql-results+json", "json"),
        ("application/json; charset=utf-8", "application/sparql-results+json", "json"),
        ("application/sparql-results+xml, */*", "application/sparql-results+xml", "xml"),
        ("application/sparql-results+json;q=0.1, text/csv", "text/csv", "csv"),
        ("text/*, text/csv;q=0", "text/tab-separated-values", "tsv"),
    ],
)
def test_rows_come_in_the_format_asked_for(client, accept, media_type, parser):
    response = ask(client, COUNT, accept)
    assert response.mimetype == media_type
    assert [int(row[0]) for row in rdflib.query.Result.parse(io.BytesIO(response.data), format=parser)] == [6]


@pytest.mark.parametrize(
    "accept", ["*/*", "text/n3", "application/n-triples", "application/rdf+xml", "application/ld+json"]
)
def test_triples_come_in_the_format_asked_for(client, accept):
    response = ask(client, RIDERS, accept)
    assert response.mimetype == accept.replace("*/*", "text/turtle")
    assert len(rdflib.Graph().parse(data=response.data, format=response.mimetype)) == 3


@pytest.mark.parametrize(("query", "accept"), [(COUNT, "image/png"), (COUNT, "text/turtle"), (RIDERS, "text/csv")])
def test_a_format_that_cannot_be_had_is_refused(client, query, accept):
    assert ask(client, query, accept).status_code == 406


@pytest.mark.parametrize(
    ("method", "encoding"),
    [("GET", SPARQLWrapper.URLENCODED), ("POST", SPARQLWrapper.URLENCODED), ("POST", SPARQLWrapper.POSTDIRECTLY)],
)
def test_sparqlwrapper(server, method, encoding):
    endpoint = SPARQLWrapper.SPARQLWrapper(f"{server.url}/sparql")
    endpoint.setMethod(method)
    endpoint.setRequestMethod(encoding)
    endpoint.setQuery(RIDERS)
    assert len(endpoint.queryAndConvert()) == 3
    endpoint.setQuery('SELECT ?word WHERE { BIND (UCASE("café") AS ?word) }')
    endpoint.setReturnFormat(SPARQLWrapper.JSON)
    assert endpoint.queryAndConvert()["results"]["bindings"][0]["word"]["value"] == "CAFÉ"


@pytest.mark.parametrize("method", ["GET", "POST", "POST_FORM"])
def test_rdflibs_store(server, method):
    store = SPARQLStore(f"{server.url}/sparql", method=method)
    assert [int(row.photos) for row in rdflib.Graph(store).query(COUNT)] == [6]
    one_photo = rdflib.Graph(store, identifier=RIDE)
    assert list(one_photo.subjects(rdflib.RDF.type, rdflib.URIRef("urn:triptych:Photo"))) == [RIDE]


def test_a_syntax_error_has_its_line_and_column(client):
    response = ask(client, "SELECT ?a\nWHERE { ?a nope:b ?c }")
    assert (response.status_code, response.json["line"]) == (400, 2)
    assert 12 <= response.json["column"] <= 18


def test_a_request_needs_exactly_one_query(client):
    assert client.get("/sparql").status_code == 400
    assert client.get("/sparql?query=ASK{}&query=ASK{}").status_code == 400
    assert client.post("/sparql", data="ASK {}", content_type="text/plain").status_code == 415
    assert client.post("/sparql", data=b"ASK {} #\xff", content_type="application/sparql-query").status_code == 400


def test_updates_are_refused(client):
    assert ask(client, "DROP ALL").status_code == 403
    assert client.post("/sparql", data={"update": "DROP ALL"}).status_code == 403
    assert client.post("/sparql", data="DROP ALL", content_type="application/sparql-update").status_code == 403
    assert client.get("/api/search").json["total"] == 6


def test_service_and_load_make_no_request(client):
    with socket.create_server(("127.0.0.1", 0)) as mock:
        address = f"<http://127.0.0.1:{mock.getsockname()[1]}/>"
        for query in (f"ASK {{ SERVICE {address} {{}} }}", f"ASK {{ SERVICESILENT{address}{{}} }}", f"LOAD {address}"):
            assert ask(client, query).status_code in (400, 403)
        mock.setblocking(False)
        with pytest.raises(BlockingIOError):
            mock.accept()


def test_the_server_outlives_a_cross_join_and_deep_nesting(library, open_client):
    client = open_client(library, console=Console(Limits(seconds=1)))
    stopped = ask(client, ENDLESS)
    assert (stopped.status_code, "1 s" in stopped.json["error"]) == (422, True)
    assert ask(client, "ASK " + "{" * 5000 + "}" * 5000).status_code == 413
    assert client.get("/api/search").json["total"] == 6


def test_one_query_too_many_is_turned_away(library, open_client):
    client = open_client(library, console=Console(concurrent=1))
    running, finish = threading.Event(), threading.Event()

    def has_left():
        running.set()
        return finish.is_set()

    with ThreadPoolExecutor() as pool:
        options = {"query_string": {"query": ENDLESS}, "environ_base": {"waitress.client_disconnected": has_left}}
        pool.submit(client.application.test_client().get, "/sparql", **options)
        assert running.wait(20)
        refused = ask(client, COUNT)
        finish.set()
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")
    assert ask(client, COUNT).status_code == 200


def test_a_cut_result_says_so(library, open_client):
    client = open_client(library, console=Console(Limits(rows=4)))
    cut = ask(client, "SELECT * WHERE { ?photo a tr:Photo }")
    assert (cut.headers["Triptych-Cut"], cut.json["cut"], len(cut.json["results"]["bindings"])) == ("true", True, 4)
    assert "Triptych-Cut" not in ask(client, COUNT).headers


def test_a_kept_result_is_downloaded_as_it_was(client):
    first = ask(client, "SELECT (STRUUID() AS ?once) {}", keep="true")
    kept = f"/sparql/results/{first.headers['Triptych-Result']}"
    assert first.json["results"]["bindings"][0]["once"]["value"] in client.get(f"{kept}?download=xml").text
    assert client.get(f"{kept}?download=turtle").status_code == 406
    assert client.get("/sparql/results/forgotten").status_code == 410


@pytest.mark.filterwarnings("ignore:Workbook contains no default style")
@pytest.mark.skipif(not shutil.which("ssconvert"), reason="needs Gnumeric (on Debian: apt install gnumeric)")
def test_a_spreadsheet_program_reads_the_download_with_no_formula(client, tmp_path):
    def opened(response):
        (tmp_path / "results.csv").write_bytes(response.data)
        command = ["ssconvert", "results.csv", "results.xlsx"]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, env=os.environ | {"LC_ALL": "C.UTF-8"})
        return [(cell.data_type, cell.value) for _, cell in openpyxl.load_workbook(tmp_path / "results.xlsx").active]

    texts = ["=1+1", "+SUM(1,2)", "@SUM(1)", "Zürich 写真", 'a "b", c; d', "two\nlines"]
    values = " ".join(json.dumps(text, ensure_ascii=False) for text in texts)
    query = f"SELECT (1 AS ?n) ?word {{ VALUES ?word {{ {values} -33.5 }} }}"
    download = ask(client, query, download="spreadsheet")
    assert download.headers["Content-Disposition"] == "attachment; filename=results.csv"
    assert opened(download) == [("s", "word"), *(("s", text) for text in texts), ("n", -33.5)]
    assert ("f", "=1+1") in opened(ask(client, query, "text/csv"))  # Which is why plain CSV is no download.


def test_a_photos_own_formula_is_defused_and_plain_csv_is_no_download(client):
    query = "SELECT ?word WHERE { ?photo schema:keywords ?word }"
    assert f'"\'{FORMULA}"' in ask(client, query, download="spreadsheet").text
    assert ask(client, query, download="csv").status_code == 400
