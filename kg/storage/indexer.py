"""Builds the graph and the index from the record, and keeps them in step with it."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing

from kg.layout import Layout
from kg.model.photo import PhotoRecord
from kg.protocols import TextEncoder
from kg.storage.built_photo import built_photo
from kg.storage.collection_store import COLLECTIONS_CHANGED
from kg.storage.config_reloader import ConfigReloader
from kg.storage.graph_buffer import MOST_WAITING
from kg.storage.individuals import PEOPLE_CHANGED, recorded_people
from kg.storage.progress import Progress
from kg.storage.record_store import RecordStore
from kg.storage.serialisation import StoredPhoto
from kg.storage.shared_building import shared_out
from kg.storage.transaction import WriteTransaction

_log = logging.getLogger(__name__)


class Indexer:
    """One unpublished state of the graph and the index. After an error, close it and make another."""

    def __init__(
        self,
        layout: Layout,
        records: RecordStore,
        encoder: TextEncoder | None,
        report: Callable[[Progress], None],
        *,
        rebuild: bool = False,
    ) -> None:
        """With `rebuild`, it starts from no photos, while readers go on seeing the published state."""
        self._records, self._report = records, report
        self.transaction = WriteTransaction(layout, records, rebuild=rebuild)
        self.catalogue = self.transaction.catalogue
        self._published = time.monotonic()
        try:
            self.reloader = ConfigReloader(self.transaction, encoder)
        except BaseException:
            self.transaction.close()
            raise

    def close(self) -> None:
        self.reloader.close()
        self.transaction.close()

    def catch_up(self) -> bool:
        """Builds and publishes the photos that changed in the record. Says whether there were any."""
        transaction = self.transaction
        photo_ids, last = self._records.log.since(transaction.change)
        people = recorded_people(self._records)
        renamed = transaction.individuals.adopt(people, for_rules=bool(self.reloader.config.rules))
        photo_ids = list(dict.fromkeys([*photo_ids, *renamed]))
        if rebuilding := transaction.from_scratch:
            photo_ids = self._records.ids()
            _log.debug("Building the graph and the index of %d photos.", len(photo_ids))
        photos = [photo_id for photo_id in photo_ids if photo_id not in (COLLECTIONS_CHANGED, PEOPLE_CHANGED)]
        with closing(self._build_each(photos, in_order=rebuilding)) as building:
            for done, _ in enumerate(building, 1):
                if rebuilding or len(photos) > MOST_WAITING:
                    self._report(Progress("rebuild", done, len(photos)))
        if rebuilding or COLLECTIONS_CHANGED in photo_ids:
            transaction.store_collections()
        transaction.change = last
        if photo_ids or rebuilding:
            self.publish()
        return bool(photo_ids)

    def put(self, records: Sequence[PhotoRecord]) -> None:
        # Built first: a photo that cannot be built must not reach the record, where it would fail at each start.
        for record in records:
            self._store(StoredPhoto(record, self._records.corrections(record.id)))
        changes = self._records.put(records)
        if changes.start == self.transaction.change + 1:  # Otherwise a correction came between, and is yet to be built.
            self.transaction.change = changes.stop - 1

    def reason_next(self) -> bool | None:
        """Builds one photo that changed rules have yet to reach. Says whether its facts changed, or None when done."""
        photo_id = self.reloader.next_outdated()
        return None if photo_id is None else self._build(photo_id, same_record=True)

    def publish(self) -> None:
        self.transaction.publish(self.reloader.config)
        self._published = time.monotonic()

    def publish_if_due(self) -> None:
        """Less often as the library grows: each snapshot sets off a compaction whose cost grows with it."""
        interval = min(max(2, self.catalogue.count() / 50), 60)
        if self.transaction.unpublished >= MOST_WAITING or time.monotonic() - self._published >= interval:
            self.publish()

    def _build_each(self, photo_ids: list[str], *, in_order: bool) -> Generator[bool, None, None]:
        if in_order:
            yield from map(self._build, photo_ids)
            return
        config, people = self.reloader.config, self.transaction.individuals.directory
        with closing(shared_out(photo_ids, self._records.database.path, config, people)) as photos:
            for photo_id, built in photos:
                if built and self.reloader.config is config:  # A faulty one may have been withdrawn meanwhile.
                    yield self.transaction.store(built, self.reloader.reasoner.knowledge)
                else:
                    yield self._build(photo_id)

    def _build(self, photo_id: str, *, same_record: bool = False) -> bool:
        if photo := self._records.get(photo_id):
            return self._store(photo, same_record=same_record)
        self.transaction.remove(photo_id, self.reloader.reasoner.knowledge)
        return True

    def _store(self, photo: StoredPhoto, *, same_record: bool = False) -> bool:
        built = built_photo(self.reloader.derive_frames(photo), photo.corrections)
        return self.transaction.store(built, self.reloader.reasoner.knowledge, same_record=same_record)
