"""Erases every trace of removed photos. Each step can be run again, so the next writer finishes a killed one's."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable
from pathlib import PurePath

from kg.atomic_files import remove_partial_files
from kg.errors import LibraryBusy
from kg.layout import Layout
from kg.model.people import PersonEdit, person_key
from kg.storage import dated_copies, snapshots
from kg.storage.indexer import Indexer
from kg.storage.individuals import record_people, recorded_people
from kg.storage.record_store import RecordStore
from kg.storage.video_cache import VideoCache
from kg.storage.write_session import WriteSession, write_errors


def erase_removed(layout: Layout, records: RecordStore, session: WriteSession) -> None:
    if not (removed := set(records.removed())):
        return
    named, people = session.run(lambda indexer: indexer.transaction.individuals.keys()), recorded_people(records)

    def is_kept(edit: PersonEdit) -> bool:
        """Whether it is about somebody who is still in a photo."""
        return person_key(people.subject_now(edit)) in named

    with write_errors(layout):
        remove_stray_thumbnails(layout, records)
        VideoCache(layout).erase()
        dated_copies.remove_photos(layout, removed, is_kept)
        _forget_edits(records, is_kept)
    _forget_unused_folders(records)
    # A long query can hold up the last step. The next writer then need not repeat the slow ones.
    if session.run(lambda indexer: indexer.catalogue.get("rebuilt_without")) != (key := _key_of(removed)):
        records.database.vacuum()
        # Oxigraph never frees a literal's text, and the index keeps the words of photos that have left it.
        session.rebuild()
        session.run(lambda indexer: indexer.catalogue.set("rebuilt_without", key))
    session.run(lambda indexer: _drop_older_states(layout, indexer))
    records.forget_removed()


def _forget_edits(records: RecordStore, is_kept: Callable[[PersonEdit], bool]) -> None:
    with records.database.writing():
        if not all(map(is_kept, edits := recorded_people(records).edits)):
            record_people(records, filter(is_kept, edits))


def _key_of(photo_ids: set[str]) -> str:
    return hashlib.sha256(" ".join(sorted(photo_ids)).encode()).hexdigest()


def remove_stray_thumbnails(layout: Layout, records: RecordStore) -> None:
    """Removes those of photos that the record does not have."""
    known = set(records.ids())
    for folder in layout.thumbnails.glob("??"):
        remove_partial_files(folder)
        for path in folder.glob("*.webp"):
            if path.stem not in known:
                path.unlink()


def _forget_unused_folders(records: RecordStore) -> None:
    holding = {os.path.dirname(entry.file.path) for entry in records.entries()}  # noqa: PTH120
    used = holding | {str(parent) for folder in holding for parent in PurePath(folder).parents}
    records.put_folders(records.folders() & used)


def _drop_older_states(layout: Layout, indexer: Indexer) -> None:
    transaction = indexer.transaction
    if not transaction.compact_index():
        raise LibraryBusy("The photos are removed, but a long query or export still reads them. Run prune again later.")
    # No view is on an older state now, though an idle app may still hold one.
    assert transaction.checkpoint
    snapshots.remove_others(layout, transaction.checkpoint, even_if_held=True)
    indexer.catalogue.set("rebuilt_without", None)
    indexer.publish()
