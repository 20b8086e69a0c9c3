"""Gives a library a record in the current format. Call these only while holding the library's lock.

The record is made under another name, checked, and renamed. The format marker is written after that, and the old
files go last. So wherever this is killed, either format is whole, and the next writer carries on.
"""

from __future__ import annotations

import logging
import shutil
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from kg.atomic_files import sync_folder
from kg.errors import StorageError
from kg.layout import FORMAT, Layout
from kg.migration.format1_library import PARTIAL_RECORD, Format1Library, format1_leftovers, refuse_while_in_use
from kg.storage.progress import Progress
from kg.storage.record_database import create_database, journal_of
from kg.storage.record_store import RecordStore
from kg.storage.serialisation import dump_photo

_log = logging.getLogger(__name__)


def prepare_record(layout: Layout, report: Callable[[Progress], None]) -> None:
    """Makes the record of a new library, or of one in an older format."""
    found = layout.format()
    if found is None:
        with _new_record(layout):
            pass
    elif found != FORMAT:
        _log.info("Upgrading %s from format %s to %s", layout.root, found, FORMAT)
        refuse_while_in_use(layout)
        _refuse_to_replace_a_used_record(layout)
        with closing(Format1Library(layout)) as old, _new_record(layout) as records:
            _copy(old, records, report)
            _verify(old, records, report)


def remove_format1_files(layout: Layout, records: RecordStore) -> None:
    """Call it once a graph has been built from the record."""
    if paths := format1_leftovers(layout):
        records.database.verify()
    for path in paths:
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)  # On Windows, an app of the old release may have it open.
        else:
            path.unlink()


@contextmanager
def _new_record(layout: Layout) -> Iterator[RecordStore]:
    partial = layout.root / PARTIAL_RECORD
    try:
        create_database(partial)
        with closing(RecordStore(partial)) as records:
            yield records
        journal_of(layout.record).unlink(missing_ok=True)
        partial.replace(layout.record)
        sync_folder(layout.root)
    finally:
        for path in (partial, journal_of(partial)):
            path.unlink(missing_ok=True)


def _refuse_to_replace_a_used_record(layout: Layout) -> None:
    """A killed migration leaves a record that nothing was ever built from. Any other may hold later work."""
    if layout.record.exists():
        with closing(RecordStore(layout.record)) as records:
            if records.log.has_checkpoints():
                raise StorageError(
                    f"{layout.root} holds a format 1 library and a newer record, as if an old backup was copied over "
                    f"it. Nothing was changed. To use the newer one, delete {layout.marker}. To use the backup, "
                    f"move {layout.record} away."
                )


def _copy(old: Format1Library, records: RecordStore, report: Callable[[Progress], None]) -> None:
    with records.database.writing():
        for done, photo in enumerate(old.photos(), 1):
            records.put_with_corrections([photo])
            report(Progress("upgrade", done, len(old)))
        if old.config:
            records.put_config(old.config)
        records.put_folders(old.folders())
        records.put_skipped(old.skipped())


def _verify(old: Format1Library, records: RecordStore, report: Callable[[Progress], None]) -> None:
    records.database.verify()
    for done, photo in enumerate(old.photos(), 1):
        copied = records.get(photo.record.id)
        # As text too, since a score that is not a number equals nothing.
        if copied != photo and (copied is None or dump_photo(copied) != dump_photo(photo)):
            raise StorageError(f"Photo {photo.record.id} could not be upgraded. The library was not changed.")
        report(Progress("verify", done, len(old)))
