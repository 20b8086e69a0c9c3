"""Restoring an N-Quads export into an empty library. Only its record is read: the graph is built from that again."""

from __future__ import annotations

import base64
import json
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from pyoxigraph import Literal, Quad, RdfFormat, Store, parse

from kg.config.settings import write_settings
from kg.config.user_config import UserConfig
from kg.errors import InvalidInput, StorageError
from kg.exchange.config_files import write_config_files
from kg.exchange.rdf_export import FORMATS
from kg.layout import refuse_newer
from kg.migration import format1_records
from kg.model.photo_graph import PHOTO_PREFIX
from kg.protocols import TextEncoder
from kg.reasoning.knowledge_base import knowledge_of
from kg.reasoning.reasoner import Reasoner
from kg.storage import snapshots
from kg.storage.collection_store import check_document
from kg.storage.progress import Progress
from kg.storage.record_store import PHOTO_ID
from kg.storage.serialisation import StoredPhoto, load, load_photo
from kg.writer import Writer
from ontology.namespaces import TR
from ontology.ntriples import as_lines

_BATCH = 2_000
"""Statements. The bulk loader would hold a million in memory."""
_STAGED = {TR.photoRecord, TR.documentRecord, *format1_records.PREDICATES}


class _Contents(NamedTuple):
    """What an export holds, in today's types."""

    photos: Iterable[StoredPhoto]
    documents: Iterable[tuple[str, str, Any]]
    written: UserConfig


def import_library(
    root: str | os.PathLike[str],
    path: str | os.PathLike[str],
    encoder: TextEncoder | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> int:
    """All or nothing. Returns the number of photos."""
    path = Path(path).expanduser()
    if FORMATS.get(path.suffix.lower()) != RdfFormat.N_QUADS:
        raise InvalidInput(f"Only an N-Quads export (.nq) holds a whole library, and {path.name} is not one.")
    if not path.is_file():
        raise InvalidInput(f"There is no file {path}.")
    with Writer(root, encoder, on_repair=on_progress) as writer:
        if count := writer.records.count():
            raise InvalidInput(f"Import needs an empty library, and {writer.layout.root} has {count:,} photos.")
        writer.session.close()  # It opens again on the imported record.
        scratch = snapshots.scratch_path(writer.layout)
        try:
            with _reading(path):
                _Export(path, scratch).restore(writer)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
        return writer.records.count()


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except SyntaxError as error:
        raise InvalidInput(f"{path} is not valid N-Quads. {error.msg}.") from error
    except UnicodeDecodeError as error:
        raise InvalidInput(f"{path} is not UTF-8 text, as an export is. Nothing was imported.") from error
    except (ValueError, LookupError, TypeError, AssertionError, AttributeError) as error:
        raise InvalidInput(f"A record in {path} is damaged ({error!r}). Nothing was imported.") from error
    except OSError as error:
        raise StorageError(f"Could not import {path}: {error}. Nothing was imported.") from error


class _Export:
    """An export's record, staged in a scratch folder, since its lines may come in any order."""

    def __init__(self, path: Path, scratch: Path) -> None:
        self._path, self._pictures = path, scratch / "thumbnails"
        self._pictures.mkdir(parents=True)
        self._store = Store(scratch / "records")
        self._header: dict[object, str] = {}
        self._count = 0

    def restore(self, writer: Writer) -> None:
        contents, layout, records = self._stage(), writer.layout, writer.records
        with records.database.writing():
            for document in contents.documents:
                check_document(*document)
                records.put_document(*document)
            records.put_with_corrections(_checked(contents.photos, records.config() or contents.written))
            records.log.forget_checkpoints()
            write_config_files(layout, contents.written, self._path)
            write_settings(layout, contents.written.settings)
            for picture in self._pictures.iterdir():
                layout.thumbnail(picture.name).parent.mkdir(exist_ok=True)
                picture.replace(layout.thumbnail(picture.name))

    def _stage(self) -> _Contents:
        quads = self._read()
        while batch := list(islice(quads, _BATCH)):
            self._store.bulk_extend(batch)
        if TR["format"] not in self._header:
            raise InvalidInput(f"{self._path} is not an N-Quads export of a Triptych library.")
        if self._header.get(TR.recordCount) != str(self._count):
            raise InvalidInput(f"{self._path} is incomplete: some of its records are missing. Nothing was imported.")
        return self._format1() if self._header[TR["format"]] == "1" else self._format2()

    def _read(self) -> Iterator[Quad]:
        with self._path.open(encoding="utf-8-sig") as file:
            for quad in parse(file, RdfFormat.N_QUADS):
                if quad.graph_name != TR.records or not isinstance(quad.object, Literal):
                    continue
                if quad.predicate == TR["format"]:
                    refuse_newer(int(quad.object.value), str(self._path))
                self._count += quad.predicate not in (TR["format"], TR.recordCount)
                photo_id = str(quad.subject)[1:-1].removeprefix(PHOTO_PREFIX)
                if quad.predicate in _STAGED:
                    yield Quad(quad.subject, quad.predicate, quad.object)
                elif quad.predicate == TR.thumbnail and PHOTO_ID.fullmatch(photo_id):
                    (self._pictures / photo_id).write_bytes(base64.b64decode(quad.object.value))
                else:
                    self._header[quad.predicate] = quad.object.value

    def _format2(self) -> _Contents:
        def texts(predicate: Any) -> Iterator[str]:
            quads = self._store.quads_for_pattern(None, predicate, None)
            return (quad.object.value for quad in quads if isinstance(quad.object, Literal))

        documents = [load(text, tuple[str, str, Any]) for text in texts(TR.documentRecord)]
        written = load(self._header[TR.writtenRecord], UserConfig)
        return _Contents(map(load_photo, texts(TR.photoRecord)), documents, written)

    def _format1(self) -> _Contents:
        store, header = self._store, self._header
        config = format1_records.config_in(store)
        written = (
            format1_records.config_of(json.loads(header[TR.writtenRecord])) if TR.writtenRecord in header else config
        )
        folders = format1_records.folders_of(header.get(TR.foldersRecord, "[]"))
        photos = filter(None, (format1_records.photo_in(store, i) for i in format1_records.photo_ids_in(store)))
        return _Contents(photos, [("library", "config", config), ("library", "folders", sorted(folders))], written)


def _checked(photos: Iterable[StoredPhoto], config: UserConfig) -> Iterator[StoredPhoto]:
    """Each must make valid RDF: one that cannot would fail at every start."""
    knowledge = knowledge_of(config)
    with Reasoner(knowledge) as reasoner:
        for photo in photos:
            for frame in photo.frames:
                derivation = reasoner.derive(*frame, without={rule.file for rule in knowledge.own_rules})
                list(parse(as_lines(derivation.triples), RdfFormat.N_TRIPLES))
            yield photo
