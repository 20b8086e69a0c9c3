"""Writing a library as RDF. N-Quads carries the record too, and so is a whole backup."""

from __future__ import annotations

import base64
import contextlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, parse, serialize

from kg.atomic_files import replacing
from kg.errors import InvalidInput
from kg.exchange.export_target import check_target
from kg.layout import FORMAT, Layout
from kg.model.photo_graph import photo_iri
from kg.reader import Reader, View
from kg.reasoning.to_triples import correction_term, correction_triples
from kg.reasoning.whole_photo import graph_name, whole_triples
from kg.storage.collection_graph import collection_triples
from kg.storage.collection_store import COLLECTIONS_CHANGED
from kg.storage.dated_copies import written_config
from kg.storage.record_store import RecordStore
from kg.storage.serialisation import dump, dump_photo
from kg.storage.transaction import place_triples
from ontology.namespaces import PREFIXES, TR, XSD
from ontology.ntriples import as_lines

FORMATS = {
    ".ttl": RdfFormat.TURTLE,
    ".nq": RdfFormat.N_QUADS,
    ".nquads": RdfFormat.N_QUADS,
    ".jsonld": RdfFormat.JSON_LD,
    ".json": RdfFormat.JSON_LD,
}


def export_library(reader: Reader, path: str | os.PathLike[str], *, overwrite: bool = False) -> int:
    """Streams to a file in the format that its extension names. Returns the number of photos.

    It does not wait for a writer, yet holds every correction that was acknowledged before it.
    """
    path = Path(path).expanduser()
    rdf_format = rdf_format_of(path)
    check_target(reader, path, overwrite)
    # Asked before the view that is exported: a publish in between drops changes from the log.
    with reader.view() as view:
        unpublished, _ = view.records.log.since(0)
    with reader.view() as view, replacing(path) as file:
        count, graph = view.records.count(), _graph(reader, view, unpublished)
        if rdf_format != RdfFormat.N_QUADS:
            serialize((quad.triple for quad in graph), file, rdf_format, prefixes=PREFIXES)
            return count
        serialize(_framed(_record(reader.layout, view.records)), file, rdf_format)
        if unpublished:
            serialize(graph, file, rdf_format)
        else:
            view.store.dump(file, rdf_format)  # The same, several times faster.
        return count


def rdf_format_of(path: Path) -> RdfFormat:
    if (rdf_format := FORMATS.get(path.suffix.lower())) is None:
        raise InvalidInput(
            f"End the file's name in .ttl (Turtle), .nq (N-Quads), .jsonld (JSON-LD) or .csv: {path.name}"
        )
    return rdf_format


def _graph(reader: Reader, view: View, unpublished: Sequence[str]) -> Iterator[Quad]:
    """The published graph, with the photos that have changed since built from the record."""
    graphs = {NamedNode(photo_iri(photo_id)) for photo_id in unpublished}
    corrections = {NamedNode(correction_term(c)[1:-1]) for p in unpublished for c in view.catalogue.corrections(p)}
    if COLLECTIONS_CHANGED in unpublished:
        graphs.add(TR.collections)
        lines = as_lines(collection_triples(view.records.collections), str(TR.collections))
        yield from parse(lines, RdfFormat.N_QUADS, lenient=True)
    yield from (quad for quad in view.store if quad.graph_name not in graphs and quad.subject not in corrections)
    places: set[Quad] = set()
    for photo in filter(None, map(view.records.get, unpublished)):
        frames = reader.derive_frames(view, photo)
        made = [triple for correction in photo.corrections for triple in correction_triples(correction)]
        lines = as_lines(whole_triples(frames), graph_name(frames)) + as_lines(made, str(TR.corrections))
        yield from parse(lines, RdfFormat.N_QUADS, lenient=True)
        chain = place_triples(view.knowledge, frames[0].graph.metadata.places)
        places.update(parse(as_lines(chain, str(TR.places)), RdfFormat.N_QUADS, lenient=True))
    yield from (quad for quad in places if quad not in view.store)


def _framed(record: Iterator[tuple[NamedNode, NamedNode, Literal]]) -> Iterator[Quad]:
    """Between the format's number and a count, by which import knows a file that was cut short."""
    yield Quad(TR.library, TR["format"], Literal(FORMAT), TR.records)
    count = 0
    for statement in record:
        count += 1
        yield Quad(*statement, TR.records)
    yield Quad(TR.library, TR.recordCount, Literal(count), TR.records)


def _record(layout: Layout, records: RecordStore) -> Iterator[tuple[NamedNode, NamedNode, Literal]]:
    yield TR.library, TR.writtenRecord, Literal(dump(written_config(layout, records)))
    for document in records.documents():
        yield TR.library, TR.documentRecord, Literal(dump(document))
    for photo in records.photos():
        subject = NamedNode(photo_iri(photo.record.id))
        yield subject, TR.photoRecord, Literal(dump_photo(photo))
        with contextlib.suppress(FileNotFoundError):
            picture = base64.b64encode(layout.thumbnail(photo.record.id).read_bytes()).decode()
            yield subject, TR.thumbnail, Literal(picture, datatype=XSD.base64Binary)
