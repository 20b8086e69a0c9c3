"""The changes to the graph and the index that the writer has not yet published.

None of them outlives a crash. The next writer starts from the published state, and builds again the photos that the
record's log lists.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from kg.atomic_files import sync_folder
from kg.config.user_config import UserConfig
from kg.layout import Layout
from kg.model.correction import Correction
from kg.model.metadata import Place
from kg.model.photo_graph import photo_iri
from kg.reasoning.knowledge_base import KnowledgeBase
from kg.reasoning.to_triples import correction_term, correction_triples
from kg.search.index import writer as index
from kg.storage import compaction, snapshots
from kg.storage.built_photo import BuiltPhoto, digest_of
from kg.storage.catalogue import Catalogue, PhotoRow, close_index, delete_index
from kg.storage.change_log import Checkpoint
from kg.storage.collection_graph import store_collections
from kg.storage.earlier_graph import EarlierGraph, earlier_graph
from kg.storage.graph_base import Base, base_of
from kg.storage.graph_buffer import GraphBuffer, has_hard_links
from kg.storage.individuals import IndividualsTable
from kg.storage.record_store import RecordStore
from kg.storage.serialisation import dump, load
from kg.storage.sqlite_files import connect
from ontology.closure import worth_storing
from ontology.namespaces import TR
from ontology.ntriples import Triple

_ONTOLOGY, _PLACES, _CORRECTIONS = str(TR.ontology), str(TR.places), str(TR.corrections)
_PEOPLE = str(TR.people)
_SETTINGS = ("journal_mode = WAL", "synchronous = FULL", "cache_size = -32768", "journal_size_limit = 0")


class WriteTransaction:
    """An open transaction on the index, and a working copy of the graph. Only the lock's holder may make one."""

    def __init__(self, layout: Layout, records: RecordStore, *, rebuild: bool = False) -> None:
        self.layout, self.records = layout, records
        self.unpublished = 0
        self._stale_places: KnowledgeBase | None = None
        self._earlier: EarlierGraph | None = None
        snapshots.remove_scratch(layout)
        self._buffer: GraphBuffer | None = None
        self._has_published = False
        self._compacting: str | None = None
        """The name of the base of which a copy is being compacted."""
        self.catalogue = Catalogue(connect(layout.index, "rwc"))
        try:
            self.checkpoint = self._open_index(rebuild)
            """That of the published state, if there is a sound one."""
            self.from_scratch = rebuild or self.checkpoint is None
            """The graph and the index are empty, and every photo must be built into them."""
            if self.from_scratch:
                self.catalogue.clear()
            self._term_ids = index.TermIds(self.catalogue.db)
            self.individuals = IndividualsTable(self.catalogue)
        except BaseException:
            self.close()
            raise
        self.change = self.checkpoint.change if self.checkpoint else 0
        """The number of the record's last change that has been built."""

    def _open_index(self, rebuild: bool) -> Checkpoint | None:
        checkpoint = self.catalogue.checkpoint()
        if checkpoint and self._is_sound(checkpoint):
            snapshots.remove_others(self.layout, checkpoint)
        else:
            checkpoint = None
            self._earlier = None if rebuild else earlier_graph(self.layout, self.records, self.catalogue)
            self.catalogue.db.close()
            delete_index(self.layout)
            self.catalogue = Catalogue(connect(self.layout.index, "rwc"))
        for setting in _SETTINGS:
            self.catalogue.db.execute(f"PRAGMA {setting}")
        self.catalogue.db.execute("BEGIN")
        return checkpoint

    def _is_sound(self, checkpoint: Checkpoint) -> bool:
        snapshot = snapshots.snapshot_path(self.layout, checkpoint)
        return self.records.log.knows(checkpoint) and snapshots.is_whole(snapshot, self.catalogue.snapshot_files())

    @property
    def _graph(self) -> GraphBuffer:
        if self._buffer is None:
            scratch = snapshots.scratch_path(self.layout)
            if self._earlier:
                self._buffer = GraphBuffer(scratch, self._base_of(self._earlier.checkpoint))
                self._buffer.clear_all_but(photo_iri(""))
            else:
                self._buffer = GraphBuffer(scratch, None if self.from_scratch else self._base_of(self.checkpoint))
        return self._buffer

    def _base_of(self, checkpoint: Checkpoint | None) -> Base:
        assert checkpoint
        return base_of(snapshots.snapshot_path(self.layout, checkpoint))

    def _close_graph(self) -> None:
        buffer, self._buffer = self._buffer, None
        if buffer:
            buffer.close()

    def install(self, knowledge: KnowledgeBase) -> None:
        """Writes the shared graphs. Each photo is then outdated until it is stored again."""
        self.catalogue.set("config", dump(knowledge.config))
        self.catalogue.set("config_hash", knowledge.config.digest)
        digest = digest_of(knowledge.ontology.closure).hex()
        if digest != self.catalogue.get("ontology"):
            self.catalogue.set("ontology", digest)
            self._graph.clear(_ONTOLOGY)  # Loading renames blank nodes, so old and new cannot be compared.
            self._graph.replace(_ONTOLOGY, knowledge.ontology.closure)
            self._stale_places = knowledge
        self.unpublished += 1

    def store(self, built: BuiltPhoto, knowledge: KnowledgeBase, *, same_record: bool = False) -> bool:
        """Brings the graph and the index into line with a photo. Says whether its facts changed."""
        catalogue, graph, photo, triples = self.catalogue, built.graphs[0], built.name, built.triples
        old = catalogue.photo(graph.id)
        places, new_places = catalogue.number_places(dump(graph.metadata.places))
        row = PhotoRow(knowledge.config.digest, *built.digests, built.models, places)
        catalogue.put_photo(graph.id, row, built.rejections)
        self.individuals.put(graph.id, built.people, built.denied_people)
        same_things = old is not None and old.things_digest == row.things_digest
        changed = not (old and same_things and old.photo_digest == row.photo_digest)
        if changed or not (old and same_record and old.index_digest == row.index_digest):
            for one in built.graphs:
                index.put(catalogue.db, one, self._term_ids)
        if self._earlier and (held := self._earlier.digests.pop(graph.id, None)):
            if held != row.photo_digest + row.things_digest:
                self._graph.replace(photo, triples, only_of_itself=held.endswith(row.things_digest))
        elif changed:
            self._graph.replace(photo, triples, only_of_itself=same_things)
        if new_places:
            self._graph.add(_PLACES, place_triples(knowledge, graph.metadata.places))
        if old and old.places != places and catalogue.drop_places_if_unused(old.places):
            self._stale_places = knowledge
        self._store_corrections(graph.id, built.corrections, built.unapplied)
        self.unpublished += 1
        return changed

    def remove(self, photo_id: str, knowledge: KnowledgeBase) -> None:
        if old := self.catalogue.photo(photo_id):
            self._store_corrections(photo_id, (), {})
            self.catalogue.remove(photo_id)
            self.individuals.put(photo_id, ())
            index.remove(self.catalogue.db, photo_id)
            self._graph.replace(f"<{photo_iri(photo_id)}>", [])
            if self.catalogue.drop_places_if_unused(old.places):
                self._stale_places = knowledge
        self.unpublished += 1

    def store_collections(self) -> None:
        store_collections(self.records.collections, self.catalogue.db, self._graph)
        self.unpublished += 1

    def _store_corrections(
        self, photo_id: str, corrections: Sequence[Correction], unapplied: Mapping[str, str]
    ) -> None:
        old, new = self.catalogue.corrections(photo_id), {c.id: unapplied.get(c.id) for c in corrections}
        if old != new:
            added = {c.id: correction_triples(c) for c in corrections if c.id not in old}
            for correction_id in old.keys() ^ new.keys():
                self._graph.describe(_CORRECTIONS, correction_term(correction_id), added.get(correction_id, []))
            self.catalogue.put_corrections(photo_id, new)

    def publish(self, config: UserConfig) -> None:
        """A checkpoint, a snapshot, then one commit that names both: a reader's index and graph always agree."""
        published = self._save_snapshot(config) if self.unpublished or self.individuals.changed else None
        self.catalogue.db.execute("COMMIT")
        self.catalogue.db.execute("BEGIN")
        if published:
            self.checkpoint, self.unpublished, self._stale_places, self.from_scratch = published, 0, None, False
            self._earlier, self._has_published = None, True
            self.records.log.trim(published)
            if not self._graph.is_bulk:
                self._close_graph()
            snapshots.remove_others(self.layout, published)

    def _save_snapshot(self, config: UserConfig) -> Checkpoint:
        if knowledge := self._stale_places:
            chains = (load(chain, tuple[Place, ...]) for chain in self.catalogue.place_chains())
            self._graph.replace(_PLACES, [t for chain in chains for t in place_triples(knowledge, chain)])
        if self.individuals.changed:
            self._graph.replace(_PEOPLE, self.individuals.triples())
            self.individuals.changed = False
        with self.records.database.writing():
            if self.records.config() != config:
                self.records.put_config(config)
            checkpoint = self.records.log.new_checkpoint(self.change)
        snapshot = snapshots.snapshot_path(self.layout, checkpoint)
        self._graph.save(snapshot, keep_base=self._compacting is not None)
        sync_folder(self.layout.graph)
        self.catalogue.set_published(checkpoint, snapshots.sizes_in(snapshot))
        return checkpoint

    def copy_to_compact(self) -> compaction.Compaction | None:
        """A copy of the published graph's base, if its files should be merged. Nothing may be unpublished."""
        if not self._has_published:
            return None
        new_files = compaction.count_tables(self.catalogue.snapshot_files()) - (self.catalogue.get("merged_files") or 0)
        written, added = (self._buffer.graphs_written, self._buffer.graphs_added) if self._buffer else (0, 0)
        if written < compaction.MANY_PHOTOS and new_files <= compaction.MOST_NEW_FILES:
            return None
        self._close_graph()
        base, copy = self._base_of(self.checkpoint), snapshots.scratch_path(self.layout)
        base.copy_to(copy, linking=has_hard_links(copy))
        self._compacting = base.name
        return compaction.Compaction(copy, whole=added >= compaction.MUCH_GROWTH * self.catalogue.count())

    def use_compacted(self, store: Path) -> None:
        """Makes it the base of the next snapshot, unless the base that it was copied from has been replaced."""
        base, copied, self._compacting = self._base_of(self.checkpoint), self._compacting, None
        if base.name == copied:
            compacted = replace(base_of(store), edits=base.edits)
            self._close_graph()
            self._buffer = GraphBuffer(snapshots.scratch_path(self.layout), compacted)
            self.catalogue.set("merged_files", compaction.count_tables(compacted.files))
            self.unpublished += 1

    def compact_index(self) -> bool:
        """Writes the published index anew and empties its log. False if a reader stayed on an older state."""
        db = self.catalogue.db
        db.execute("COMMIT")
        db.execute("VACUUM")
        busy = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        db.execute("BEGIN")
        return not busy

    def close(self) -> None:
        """Drops what is unpublished."""
        close_index(self.layout, self.catalogue.db)
        self._close_graph()
        snapshots.remove_scratch(self.layout)


def place_triples(knowledge: KnowledgeBase, places: tuple[Place, ...]) -> list[Triple]:
    """What the shared graph of places says of one photo's."""
    return list(filter(worth_storing, knowledge.place_facts(places).reasons))
