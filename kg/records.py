"""The record: every scene and correction, whole, in an Oxigraph store. The graph and the index derive from it.

It is a store of its own, so that embeddings never turn up in a query's answers.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from pyoxigraph import Literal, NamedNode, Quad, Store

from kg import codec
from kg.correction import Correction
from kg.photo_graph import PHOTO_PREFIX, photo_iri
from kg.scene import File, Scene
from kg.teachings import Teachings
from ontology.namespaces import TR

PHOTO_ID = re.compile(r"[0-9a-f]{16}")

# Apart, because Oxigraph never frees a literal's text: a moved file must not store its embedding again.
PARTS = (TR.filesRecord, TR.metadataRecord, TR.analysisRecord, TR.correctionsRecord)


class Record(NamedTuple):
    scene: Scene
    corrections: tuple[Correction, ...]


class Records:
    def __init__(self, store: Store) -> None:
        self.store = store

    def get(self, photo_id: str) -> Record | None:
        parts = self._parts(NamedNode(photo_iri(photo_id))) if PHOTO_ID.fullmatch(photo_id) else None
        if not parts:
            return None
        scene = Scene(
            photo_id,
            codec.load_files(parts[TR.filesRecord]),
            codec.load_metadata(parts[TR.metadataRecord]),
            codec.load_analysis(parts[TR.analysisRecord]),
        )
        return Record(scene, codec.load_corrections(parts.get(TR.correctionsRecord, "[]")))

    def corrections(self, photo_id: str) -> tuple[Correction, ...]:
        record = self.get(photo_id)
        return record.corrections if record else ()

    def ids(self) -> list[str]:
        subjects = (quad.subject for quad in self.store.quads_for_pattern(None, TR.filesRecord, None))
        return sorted(str(subject)[1:-1].removeprefix(PHOTO_PREFIX) for subject in subjects)

    def quads(self) -> Iterator[Quad]:
        return (quad for quad in self.store if quad.predicate != TR.changed)

    def teachings(self) -> Teachings | None:
        text = self._parts(TR.library).get(TR.teachingsRecord)
        return Teachings.from_json(text) if text else None

    def put_teachings(self, teachings: Teachings) -> None:
        self._write(TR.library, {TR.teachingsRecord: teachings.to_json()}, [])

    def put_scene(self, scene: Scene, revision: int) -> None:
        parts = {
            TR.filesRecord: codec.dump_files(scene.files),
            TR.metadataRecord: codec.dump_metadata(scene.metadata),
            TR.analysisRecord: codec.dump_analysis(scene.analysis),
        }
        self._write_photo(scene.id, parts, revision)

    def put_files(self, photo_id: str, files: Sequence[File], revision: int) -> None:
        self._write_photo(photo_id, {TR.filesRecord: codec.dump_files(files)}, revision)

    def put_corrections(self, photo_id: str, corrections: Sequence[Correction], revision: int) -> None:
        text = codec.dump_corrections(corrections) if corrections else None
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
