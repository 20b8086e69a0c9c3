"""All that the writer has changed and not yet published.

Only the records outlive a crash: each write to them is a transaction that also marks its photo. The next writer starts
again from the published graph and index, and builds the marked photos anew, which it can do any number of times.
"""

from __future__ import annotations

import hashlib
import json
import shutil
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from pyoxigraph import Store

from kg.atomic_files import sync_folder
from kg.errors import StorageError
from kg.layout import Layout
from kg.model.correction import Correction
from kg.model.metadata import Place
from kg.model.photo_graph import photo_iri
from kg.reasoning.knowledge_base import KnowledgeBase
from kg.reasoning.reasoner import Derivation
from kg.reasoning.to_triples import correction_term, correction_triples
from kg.search.index import writer as index
from kg.storage import record_format, snapshots
from kg.storage.catalogue import Catalogue, PhotoRow, connect, delete_index
from kg.storage.graph_buffer import GraphBuffer
from kg.storage.record_store import RecordStore
from ontology.closure import worth_storing
from ontology.namespaces import TR
from ontology.ntriples import Triple, readable

MOST_WAITING = 2000
"""Photos whose triples are held in memory for one bulk load."""

_ONTOLOGY, _PLACES, _CORRECTIONS = str(TR.ontology), str(TR.places), str(TR.corrections)


def working_path(layout: Layout) -> Path:
    return layout.store / "working"


class WriteTransaction:
    """Make one only while holding the library's lock. The stores are copied, by hard links, when first needed."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.unpublished = 0
        self.interrupted = working_path(layout).exists()
        """The last writer did not close."""
        self._removed: set[str] = set()
        self._stale_places: KnowledgeBase | None = None
        for leftover in layout.store.glob("scratch-*"):
            shutil.rmtree(leftover, ignore_errors=True)
        self._scratch = snapshots.scratch_path(layout)
        self._open_index()

    def _open_index(self) -> None:
        layout = self.layout
        self.catalogue = Catalogue(connect(layout, create=True))
        published = self.catalogue.published_revision()
        self.from_scratch = published is None or not snapshots.is_whole(layout, published)
        """The graph and the index are empty, and every record must be built into them."""
        self._base = published
        if self.from_scratch:
            self.catalogue.db.close()
            kept = [r for r in snapshots.revisions(layout) if (self._path(r, "records") / "CURRENT").exists()]
            if published is not None and not kept and not working_path(layout).exists():
                raise StorageError(f"The library's records are gone from {layout.store}. Restore it from a backup.")
            self._base = max(kept, default=None)
            delete_index(layout)
            self.catalogue = Catalogue(connect(layout, create=True))
        self.revision = max([published or 0, *(snapshots.revisions(layout) if self.from_scratch else ())]) + 1
        """The one that is being drafted."""
        for pragma in ("journal_mode = WAL", "synchronous = FULL", "cache_size = -32768", "journal_size_limit = 0"):
            self.catalogue.db.execute(f"PRAGMA {pragma}")
        self.catalogue.db.execute("BEGIN")
        if self.from_scratch:
            self.catalogue.create()

    def _path(self, revision: int, part: str) -> Path:
        return snapshots.snapshot_path(self.layout, revision) / part

    @cached_property
    def records(self) -> RecordStore:
        working = working_path(self.layout)
        if working.exists():
            try:
                return RecordStore(Store(working))
            except (OSError, RuntimeError) as error:
                # A full disk is no reason to give up what it holds, but a power cut may have torn it.
                if "Corruption" not in str(error) and "No such file" not in str(error):
                    raise
                snapshots.discard(self.layout, working)
        if self._base is not None:
            copy = snapshots.scratch_path(self.layout)
            snapshots.open_published(self._path(self._base, "records")).backup(copy)
            copy.rename(working)
        return RecordStore(Store(working))

    @cached_property
    def _graph(self) -> GraphBuffer:
        return GraphBuffer(self._scratch, None if self.from_scratch else self._path(self.revision - 1, "graph"))

    def unbuilt(self) -> list[str]:
        """Photos whose records are ahead of the graph and the index."""
        if self.from_scratch:
            return self.records.ids()
        return self.records.changed_for(self.revision) if self.interrupted else []

    def install(self, knowledge: KnowledgeBase) -> None:
        """Writes the shared graphs. Each photo is then outdated until it is stored again."""
        config = knowledge.config
        self.records.put_config(config)
        self.catalogue.set("teachings", config.to_json())
        self.catalogue.set("stamp", config.stamp)
        digest = _digest_of(knowledge.ontology.closure).hex()
        if digest != self.catalogue.get("ontology"):
            self.catalogue.set("ontology", digest)
            self._graph.clear(_ONTOLOGY)  # Loading renames blank nodes, so old and new cannot be compared.
            self._graph.replace(_ONTOLOGY, knowledge.ontology.closure)
            self._stale_places = knowledge
        self.unpublished += 1

    def store(self, derivation: Derivation, corrections: Sequence[Correction], *, same_record: bool) -> bool:
        """Brings the graph and the index into line with a photo. Says whether its facts changed."""
        observation, catalogue, graph = derivation.observation, self.catalogue, derivation.graph
        scene, knowledge, photo = observation.scene, observation.knowledge, derivation.photo
        old = catalogue.photo(scene.id)
        places, new_places = catalogue.number_places(record_format.dump_places(scene.metadata.places))
        row = PhotoRow(
            knowledge.config.stamp,
            _digest_of([triple for triple in derivation.triples if triple[0] == photo]),
            _digest_of([triple for triple in derivation.triples if triple[0] != photo]),
            _digest(
                repr(([t.classes for t in graph.things], graph.relations, graph.places, len(scene.analysis.hints)))
            ),
            json.dumps(dict(scene.analysis.models)),
            places,
        )
        rejections = (
            readable(" ".join(map(knowledge.label, (link.subject.kind, link.predicate, link.object.kind))))
            for link, _ in observation.contradicted
        )
        catalogue.put_photo(scene.id, row, rejections)
        same_things = old is not None and old.things_digest == row.things_digest
        changed = not (old and same_things and old.photo_digest == row.photo_digest)
        if not same_record:
            catalogue.put_files(scene.id, scene.files)
        if changed or not (old and same_record and old.index_digest == row.index_digest):
            index.put(catalogue.db, graph)
        if changed:
            self._graph.replace(photo, derivation.triples, only_of_itself=same_things)
            if self._graph.waiting >= MOST_WAITING:
                self._graph.flush()
        if new_places:
            self._graph.add(_PLACES, _place_triples(knowledge, scene.metadata.places))
        if old and old.places != places and catalogue.drop_places_if_unused(old.places):
            self._stale_places = knowledge
        self._store_corrections(scene.id, corrections)
        self._removed.discard(scene.id)
        self.unpublished += 1
        return changed

    def remove(self, photo_id: str, knowledge: KnowledgeBase) -> None:
        if old := self.catalogue.photo(photo_id):
            self._store_corrections(photo_id, ())
            self.catalogue.remove(photo_id)
            index.remove(self.catalogue.db, photo_id)
            self._graph.replace(f"<{photo_iri(photo_id)}>", [])
            if self.catalogue.drop_places_if_unused(old.places):
                self._stale_places = knowledge
        self._removed.add(photo_id)
        self.unpublished += 1

    def _store_corrections(self, photo_id: str, corrections: Sequence[Correction]) -> None:
        old = self.catalogue.correction_ids(photo_id)
        if old != [correction.id for correction in corrections]:
            for correction_id in old:
                self._graph.remove_subject(_CORRECTIONS, correction_term(correction_id))
            self._graph.add(_CORRECTIONS, [triple for c in corrections for triple in correction_triples(c)])
            self.catalogue.put_corrections(photo_id, corrections)

    def publish(self) -> None:
        """A snapshot, then one commit that names it: whatever a reader finds, its index and its stores agree."""
        if self.unpublished:
            if knowledge := self._stale_places:
                chains = map(record_format.load_places, self.catalogue.place_chains())
                self._graph.replace(_PLACES, [t for chain in chains for t in _place_triples(knowledge, chain)])
            staged, target = snapshots.scratch_path(self.layout), snapshots.snapshot_path(self.layout, self.revision)
            staged.mkdir()
            self._graph.save(staged / "graph")
            self.records.forget_changes(self.revision - 1)
            self.records.store.backup(staged / "records")
            snapshots.discard(self.layout, target)  # A writer may have died just before its commit.
            staged.rename(target)
            sync_folder(self.layout.store)
            self.catalogue.set("revision", self.revision)
        self.catalogue.db.execute("COMMIT")
        self.catalogue.db.execute("BEGIN")
        if self.unpublished:
            self.revision += 1
            self.unpublished, self._stale_places, self.from_scratch = 0, None, False
            while self._removed:
                self.layout.thumbnail(self._removed.pop()).unlink(missing_ok=True)
            snapshots.remove_older(self.layout, self.revision - 1)

    def close(self, *, keep_records: bool) -> None:
        """Drops what is unpublished, apart from the records if asked."""
        self.catalogue.db.close()
        for opened in ("records", "_graph"):
            if holder := vars(self).pop(opened, None):
                vars(holder).clear()  # A store closes with its last reference, and a traceback may keep its holder.
        shutil.rmtree(self._scratch, ignore_errors=True)
        if not keep_records:
            snapshots.discard(self.layout, working_path(self.layout))
            snapshots.remove_older(self.layout, self.revision - 1)


def _place_triples(knowledge: KnowledgeBase, places: tuple[Place, ...]) -> list[Triple]:
    return list(filter(worth_storing, knowledge.place_facts(places).reasons))


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).digest()[:16]


def _digest_of(triples: list[Triple]) -> bytes:
    return _digest("\n".join(sorted(map(" ".join, triples))))
