"""Restoring an N-Quads export into an empty library. Only its records are read: the graph is built from them again."""

from __future__ import annotations

import base64
import os
import shutil
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from pyoxigraph import Literal, Quad, RdfFormat, Store, parse

from kg.atomic_files import write_text
from kg.config.settings import write_settings
from kg.config.user_config import UserConfig, read_source
from kg.errors import InvalidInput, StorageError
from kg.exchange.rdf_export import FORMATS
from kg.layout import Layout, refuse_newer
from kg.model.photo_graph import PHOTO_PREFIX
from kg.protocols import TextEncoder
from kg.reasoning.corrected_scene import CorrectedScene
from kg.reasoning.knowledge_base import knowledge_of
from kg.reasoning.to_triples import statements
from kg.storage import snapshots
from kg.storage.record_store import PARTS, PHOTO_ID, RecordStore
from kg.writer import Writer
from ontology.namespaces import TR
from ontology.ntriples import as_lines

_KEPT = {*PARTS, TR.teachingsRecord}
_BATCH = 20_000
"""Records. The bulk loader would hold a million in memory."""


def import_library(
    root: str | os.PathLike[str], path: str | os.PathLike[str], encoder: TextEncoder | None = None
) -> int:
    """All or nothing. Returns the number of photos."""
    path = Path(path).expanduser()
    if FORMATS.get(path.suffix.lower()) != RdfFormat.N_QUADS:
        raise InvalidInput(f"Only an N-Quads export (.nq) holds a whole library, and {path.name} is not one.")
    if not path.is_file():
        raise InvalidInput(f"There is no file {path}.")
    with Writer(root, encoder) as writer:
        if count := writer.count():
            raise InvalidInput(f"Import needs an empty library, and {writer.layout.root} has {count:,} photos.")
        writer.replace_records(_Import(writer.layout, path).fill)
        return writer.count()


class _Import:
    def __init__(self, layout: Layout, path: Path) -> None:
        self._layout, self._path = layout, path
        self._pictures = snapshots.scratch_path(layout)
        self._header: dict[object, str] = {}
        self._count = 0

    def fill(self, store_path: Path) -> None:
        records = RecordStore(Store(store_path))
        try:
            self._pictures.mkdir()
            quads = self._read()
            while batch := list(islice(quads, _BATCH)):
                records.store.bulk_extend(batch)
            self._write_files(self._checked(records))
        except SyntaxError as error:
            raise InvalidInput(f"{self._path} is not valid N-Quads. {error.msg}.") from error
        except UnicodeDecodeError as error:
            raise InvalidInput(f"{self._path} is not UTF-8 text, as an export is. Nothing was imported.") from error
        except (ValueError, LookupError, TypeError, AssertionError, AttributeError) as error:
            raise InvalidInput(f"A record in {self._path} is damaged ({error!r}). Nothing was imported.") from error
        except OSError as error:
            raise StorageError(f"Could not import {self._path}: {error}. Nothing was imported.") from error
        finally:
            del records.store
            shutil.rmtree(self._pictures, ignore_errors=True)

    def _read(self) -> Iterator[Quad]:
        with self._path.open(encoding="utf-8-sig") as file:
            for quad in parse(file, RdfFormat.N_QUADS):
                if quad.graph_name != TR.records or not isinstance(quad.object, Literal):
                    continue
                if quad.predicate == TR["format"]:
                    refuse_newer(int(quad.object.value), str(self._path))
                self._count += quad.predicate not in (TR["format"], TR.recordCount)
                photo_id = str(quad.subject)[1:-1].removeprefix(PHOTO_PREFIX)
                if quad.predicate in _KEPT:
                    yield Quad(quad.subject, quad.predicate, quad.object)
                elif quad.predicate == TR.thumbnail and PHOTO_ID.fullmatch(photo_id):
                    (self._pictures / photo_id).write_bytes(base64.b64decode(quad.object.value))
                else:
                    self._header[quad.predicate] = quad.object.value

    def _checked(self, records: RecordStore) -> UserConfig:
        """Returns the user's files, as they were last written."""
        if TR["format"] not in self._header:
            raise InvalidInput(f"{self._path} is not an N-Quads export of a Triptych library.")
        if self._header.get(TR.recordCount) != str(self._count):
            raise InvalidInput(f"{self._path} is incomplete: some of its records are missing. Nothing was imported.")
        config = records.config()
        assert config
        knowledge = knowledge_of(config)
        for photo_id in records.ids():
            record = records.get(photo_id)
            assert record
            triples = (triple for triple, _, _ in statements(CorrectedScene(*record, knowledge)))
            list(parse(as_lines(triples), RdfFormat.N_TRIPLES))
        return UserConfig.from_json(self._header[TR.writtenRecord]) if TR.writtenRecord in self._header else config

    def _write_files(self, config: UserConfig) -> None:
        layout, texts = self._layout, {}
        for folder, sources in ((layout.rules, config.rules), (layout.ontology, config.ontology)):
            for file, text in sources:
                if Path(file).name != file or file.startswith("."):
                    raise InvalidInput(f"{self._path} holds a rule or ontology with the impossible name {file!r}.")
                if (folder / file).exists() and read_source(folder / file).text != text:
                    raise InvalidInput(f"{folder / file} differs from the one in the export. Move it away first.")
                texts[folder / file] = text
        if TR.foldersRecord in self._header:
            texts[layout.folders] = self._header[TR.foldersRecord]
        for target, text in texts.items():
            write_text(target, text)
        write_settings(layout, config.settings)
        for picture in self._pictures.iterdir():
            layout.thumbnail(picture.name).parent.mkdir(exist_ok=True)
            picture.replace(layout.thumbnail(picture.name))
