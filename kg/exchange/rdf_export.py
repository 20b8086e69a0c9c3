"""Writing a library as RDF. N-Quads carries the records too, and so is a whole backup."""

from __future__ import annotations

import base64
import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, serialize

from kg.atomic_files import replacing
from kg.config.user_config import read_config
from kg.errors import InvalidInput, LibraryBusy
from kg.layout import FORMAT, Layout
from kg.model.photo_graph import photo_iri
from kg.reader import Reader, View
from kg.storage import correction_queue
from kg.writer import Writer
from ontology.errors import SourceError
from ontology.namespaces import PREFIXES, TR, XSD

FORMATS = {
    ".ttl": RdfFormat.TURTLE,
    ".nq": RdfFormat.N_QUADS,
    ".nquads": RdfFormat.N_QUADS,
    ".jsonld": RdfFormat.JSON_LD,
    ".json": RdfFormat.JSON_LD,
}


def export_library(reader: Reader, path: str | os.PathLike[str], *, overwrite: bool = False) -> int:
    """Streams to a file in the format that its extension names. Returns the number of photos."""
    path = Path(path).expanduser()
    if (rdf_format := FORMATS.get(path.suffix.lower())) is None:
        raise InvalidInput(f"End the file's name in .ttl (Turtle), .nq (N-Quads) or .jsonld (JSON-LD): {path.name}")
    if path.is_dir():
        raise InvalidInput(f"{path} is a folder. Choose another name.")
    if path.exists() and path.stat().st_size and not overwrite:
        raise InvalidInput(f"{path} exists already. Choose another name, or add --overwrite.")
    if correction_queue.waiting(reader.layout):
        with contextlib.suppress(LibraryBusy), Writer(reader.layout.root, reader.encoder):
            pass  # It applies the corrections that wait.
    with reader.view() as view, replacing(path) as file:
        if rdf_format == RdfFormat.N_QUADS:
            serialize(_records(reader.layout, view), file, rdf_format)
            view.store.dump(file, rdf_format)
        else:
            serialize((quad.triple for quad in view.store), file, rdf_format, prefixes=PREFIXES)
        return view.catalogue.count()


def _records(layout: Layout, view: View) -> Iterator[Quad]:
    yield Quad(TR.library, TR["format"], Literal(FORMAT), TR.records)
    count = 0
    for quad in _stored(layout, view):
        count += 1
        yield Quad(quad.subject, quad.predicate, quad.object, TR.records)
    yield Quad(TR.library, TR.recordCount, Literal(count), TR.records)  # By which import knows a file cut short.


def _stored(layout: Layout, view: View) -> Iterator[Quad]:
    yield from view.held.records.quads()
    with contextlib.suppress(SourceError):
        yield Quad(TR.library, TR.writtenRecord, Literal(read_config(layout).to_json()))
    with contextlib.suppress(FileNotFoundError, UnicodeDecodeError):
        yield Quad(TR.library, TR.foldersRecord, Literal(layout.folders.read_text("utf-8")))
    for photo_id in view.catalogue.ids():
        with contextlib.suppress(FileNotFoundError):
            picture = base64.b64encode(layout.thumbnail(photo_id).read_bytes()).decode()
            yield Quad(NamedNode(photo_iri(photo_id)), TR.thumbnail, Literal(picture, datatype=XSD.base64Binary))
