"""Runs a guarded query on a snapshot and writes out its result. This is what the console's sandbox calls."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

from pyoxigraph import (
    NamedNode,
    QueryBoolean,
    QueryResultsFormat,
    QuerySolutions,
    QueryTriples,
    RdfFormat,
    Store,
    Triple,
    parse,
    parse_query_results,
    serialize,
)

from kg.sparql.errors import QueryError
from kg.sparql.guard import GuardedQuery, restore_variables
from kg.sparql.hints import hints
from kg.sparql.looks import LookScores, with_scores_listed
from kg.sparql.sandbox import Limits
from kg.spreadsheets import spreadsheet_csv
from ontology.functions import FUNCTIONS, LOOKS_LIKE
from ontology.namespaces import PREFIXES

# The SPARQL Protocol has a service supply a base for relative IRIs. This one is the same however a query arrives.
BASE_IRI = "https://triptych.invalid/"
TABLE_FORMATS = {
    "json": QueryResultsFormat.JSON,
    "xml": QueryResultsFormat.XML,
    "csv": QueryResultsFormat.CSV,
    "tsv": QueryResultsFormat.TSV,
    "spreadsheet": QueryResultsFormat.CSV,
}
GRAPH_FORMATS = {
    "turtle": RdfFormat.TURTLE,
    "n3": RdfFormat.N3,
    "ntriples": RdfFormat.N_TRIPLES,
    "rdfxml": RdfFormat.RDF_XML,
    "jsonld": RdfFormat.JSON_LD,
}
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(frozen=True)
class Answer:
    """A query's result, written out in one format."""

    body: bytes
    format: str
    media_type: str
    rows: int
    """Rows or triples in `body`."""
    cut: bool
    """There was more than the limits allow."""
    hints: tuple[str, ...] = ()
    """Sentences about parts of the query that can match nothing."""


def answer(
    snapshot: str,
    query: GuardedQuery,
    format: str,
    default_graphs: Sequence[str],
    named_graphs: Sequence[str],
    limits: Limits,
    looks: LookScores | None,
) -> Answer:
    store = Store.read_only(snapshot)
    functions, dataset = dict(FUNCTIONS), _dataset(query, default_graphs, named_graphs)
    if looks:
        whole_graph = looks.snapshot == snapshot and dataset.get("use_default_graph_as_union", False)
        query = replace(query, text=with_scores_listed(query.text, looks, whole_graph=whole_graph))
        functions[LOOKS_LIKE] = looks.looks_like
    result = query.run(store, BASE_IRI, functions, **dataset)
    try:
        written = _graph(result, format, limits) if isinstance(result, QueryTriples) else _table(result, format, limits)
    except RuntimeError as error:
        raise QueryError(f"{error}.") from None
    empty = not (bool(result) if isinstance(result, QueryBoolean) else written.rows)
    return replace(written, hints=hints(query.source, store, empty=empty))


def convert(given: Answer, format: str) -> Answer:
    """The same result in another format. `given` must be in one that keeps every term, which CSV does not."""
    if given.format in GRAPH_FORMATS:
        triples = [quad.triple for quad in parse(given.body, GRAPH_FORMATS[given.format], lenient=True)]
        return _write_graph(triples, format, given.cut)
    return _write_table(parse_query_results(given.body, TABLE_FORMATS[given.format]), format, given.rows, given.cut)


def _dataset(query: GuardedQuery, default_graphs: Sequence[str], named_graphs: Sequence[str]) -> dict[str, Any]:
    """The protocol's dataset overrides the query's FROM, which overrides the union of all graphs."""
    if not default_graphs and not named_graphs:
        return {"use_default_graph_as_union": not query.names_dataset}
    try:
        return {
            "default_graph": [NamedNode(iri) for iri in default_graphs],
            "named_graphs": [NamedNode(iri) for iri in named_graphs],
        }
    except ValueError as error:
        raise QueryError(f"A graph's name is not a valid IRI: {error}.") from None


def _graph(triples: QueryTriples, format: str, limits: Limits) -> Answer:
    kept, room = [], limits.result_megabytes << 20
    for triple in islice(triples, limits.rows):
        if (room := room - len(str(triple))) < 0:
            break
        kept.append(triple)
    return _write_graph(kept, format, cut=room < 0 or next(triples, None) is not None)


def _write_graph(triples: list[Triple], format: str, cut: bool) -> Answer:
    body = serialize(triples, format=GRAPH_FORMATS[format], prefixes=PREFIXES) or b""
    if format == "rdfxml":
        body = _well_formed(body)
    elif cut and format != "jsonld":
        body += f"# Cut after {len(triples):,} triples.\n".encode()
    return Answer(body, format, GRAPH_FORMATS[format].media_type, len(triples), cut)


class _Full(Exception):
    pass


class _BoundedLines(io.BytesIO):
    """Stops the query that writes to it, once it has more than it may keep."""

    def __init__(self, lines: int, size: int) -> None:
        super().__init__()
        self._lines_left, self._size = lines, size

    def write(self, data: Any) -> int:
        written = super().write(data)
        self._lines_left -= data.count(b"\n")
        if self._lines_left < 0 or self.tell() > self._size:
            raise _Full
        return written


def _table(result: QuerySolutions | QueryBoolean, format: str, limits: Limits) -> Answer:
    count, cut = 1, False
    if isinstance(result, QuerySolutions):
        # TSV has one row a line and loses nothing, so it is the form in which a result can be cut.
        output = _BoundedLines(limits.rows + 1, limits.result_megabytes << 20)
        try:
            result.serialize(output, QueryResultsFormat.TSV)
        except _Full:
            cut = True
        header, *rows = output.getvalue().split(b"\n")[:-1][: limits.rows + 1]
        count = len(rows)
        lines = [restore_variables(header.decode()).encode(), *rows, b""]
        result = parse_query_results(b"\n".join(lines), QueryResultsFormat.TSV)
    return _write_table(result, format, count, cut)


def _write_table(result: QuerySolutions | QueryBoolean, format: str, count: int, cut: bool) -> Answer:
    body = result.serialize(format=TABLE_FORMATS[format]) or b""
    if format == "spreadsheet":
        body = _for_spreadsheets(body, count if cut else None)
    elif format == "xml":
        body = _well_formed(body) + (f"<!-- Cut after {count:,} rows. -->".encode() if cut else b"")
    elif cut and format == "json":
        body = b'{"cut":true,' + body.removeprefix(b"{")  # Streaming parsers refuse a key after the rows.
    return Answer(body, format, TABLE_FORMATS[format].media_type, count, cut)


def _well_formed(xml: bytes) -> bytes:
    """XML 1.0 cannot hold most control characters even as references, and reads a bare CR as a line feed."""
    return _NOT_IN_XML.sub("\ufffd", xml.decode()).replace("\r", "&#13;").encode()


def _for_spreadsheets(table: bytes, cut_after: int | None) -> bytes:
    """CSV in which no cell is a formula, with the mark by which Excel knows UTF-8."""
    csv.field_size_limit(len(table) + 1)
    ending = [] if cut_after is None else [[f"Cut after {cut_after:,} rows."]]
    return b"".join(spreadsheet_csv(chain(csv.reader(io.StringIO(table.decode(), newline="")), ending)))
