"""The record: every scene and correction, whole, in an Oxigraph store. The graph and the index derive from it.

It is a store of its own, so that embeddings never turn up in a query's answers.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from pyoxigraph import Literal, NamedNode, Quad, Store

from kg.config.user_config import UserConfig
from kg.model.correction import Correction
from kg.model.photo import File, PhotoRecord
from kg.model.photo_graph import PHOTO_PREFIX, photo_iri
from kg.storage import record_format
from ontology.namespaces import TR

PHOTO_ID = re.compile(r"[0-9a-f]{16}")

# Apart, because Oxigraph never frees a literal's text: a moved file must not store its embedding again.
PARTS = (TR.filesRecord, TR.metadataRecord, TR.analysisRecord, TR.correctionsRecord)


class StoredPhoto(NamedTuple):
    scene: PhotoRecord
    corrections: tuple[Correction, ...]


class RecordStore:
    def __init__(self, store: Store) -> None:
        self.store = store

    def get(self, photo_id: str) -> StoredPhoto | None:
        parts = self._parts(NamedNode(photo_iri(photo_id))) if PHOTO_ID.fullmatch(photo_id) else None
        if not parts:
            return None
        scene = PhotoRecord(
            photo_id,
            record_format.load_files(parts[TR.filesRecord]),
            record_format.load_metadata(parts[TR.metadataRecord]),
            record_format.load_analysis(parts[TR.analysisRecord]),
        )
        return StoredPhoto(scene, record_format.load_corrections(parts.get(TR.correctionsRecord, "[]")))

    def corrections(self, photo_id: str) -> tuple[Correction, ...]:
        record = self.get(photo_id)
        return record.corrections if record else ()

    def ids(self) -> list[str]:
        subjects = (quad.subject for quad in self.store.quads_for_pattern(None, TR.filesRecord, None))
        return sorted(str(subject)[1:-1].removeprefix(PHOTO_PREFIX) for subject in subjects)

    def quads(self) -> Iterator[Quad]:
        return (quad for quad in self.store if quad.predicate != TR.changed)

    def config(self) -> UserConfig | None:
        text = self._parts(TR.library).get(TR.teachingsRecord)
        return UserConfig.from_json(text) if text else None

    def put_config(self, config: UserConfig) -> None:
        self._write(TR.library, {TR.teachingsRecord: config.to_json()}, [])

    def put_scene(self, scene: PhotoRecord, revision: int) -> None:
        parts = {
            TR.filesRecord: record_format.dump_files(scene.files),
            TR.metadataRecord: record_format.dump_metadata(scene.metadata),
            TR.analysisRecord: record_format.dump_analysis(scene.analysis),
        }
        self._write_photo(scene.id, parts, revision)

    def put_files(self, photo_id: str, files: Sequence[File], revision: int) -> None:
        self._write_photo(photo_id, {TR.filesRecord: record_format.dump_files(files)}, revision)

    def put_corrections(self, photo_id: str, corrections: Sequence[Correction], revision: int) -> None:
        text = record_format.dump_corrections(corrections) if corrections else None
        self._write_photo(photo_id, {TR.correctionsRecord: text}, revision)

    def remove(self, photo_id: str, revision: int) -> None:
        self._write_photo(photo_id, dict.fromkeys(PARTS), revision)

    def changed_for(self, revision: int) -> list[str]:
        """The photos written for a revision. After a crash these are what the graph and the index lack."""
        return [_text(quad) for quad in self.store.quads_for_pattern(_revision(revision), TR.changed, None)]

    def forget_changes(self, revision: int) -> None:
        self.store.update(f"DELETE WHERE {{ {_revision(revision)} {TR.changed} ?photo }}")

    def _parts(self, subject: NamedNode) -> dict[NamedNode, str]:
        return {quad.predicate: _text(quad) for quad in self.store.quads_for_pattern(subject, None, None)}

    def _write_photo(self, photo_id: str, parts: Mapping[NamedNode, str | None], revision: int) -> None:
        if not PHOTO_ID.fullmatch(photo_id):
            raise ValueError(f"A photo's id is sixteen hex digits, not {photo_id!r}.")
        self._write(NamedNode(photo_iri(photo_id)), parts, [Quad(_revision(revision), TR.changed, Literal(photo_id))])

    def _write(self, subject: NamedNode, parts: Mapping[NamedNode, str | None], marks: list[Quad]) -> None:
        """In one transaction."""
        old = self._parts(subject)
        changed = {predicate: text for predicate, text in parts.items() if old.get(predicate) != text}
        added = [Quad(subject, p, Literal(text)) for p, text in changed.items() if text is not None] + marks
        if replaced := [f"DELETE WHERE {{ {subject} {p} ?old }};" for p in changed if p in old]:
            self.store.update(f"{''.join(replaced)} INSERT DATA {{ {' . '.join(map(str, added))} }}")
        elif changed:
            self.store.extend(added)


def _revision(number: int) -> NamedNode:
    return TR[f"revision:{number}"]


def _text(quad: Quad) -> str:
    assert isinstance(quad.object, Literal)
    return quad.object.value
