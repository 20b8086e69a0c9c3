"""Brings what a dated copy holds back into a library that has the photos."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path

from kg.config.settings import write_settings
from kg.corrections.actions import AnyCorrection
from kg.errors import InvalidInput
from kg.exchange.collection_import import restore_collections
from kg.exchange.config_files import write_config_files
from kg.layout import refuse_newer
from kg.storage.dated_copies import DatedCopy
from kg.storage.individuals import record_people, recorded_people
from kg.storage.record_store import RecordStore
from kg.storage.serialisation import convert
from kg.writer import Writer


def read_copy(path: Path) -> DatedCopy:
    try:
        fields = json.loads(path.read_bytes())
        refuse_newer(fields["format"], str(path))
        return convert(fields, DatedCopy)
    except (ValueError, LookupError, TypeError) as error:
        raise InvalidInput(
            f"{path.name} is not a whole dated copy from a library's copies folder, nor an N-Quads export (.nq)."
        ) from error


def import_copy(writer: Writer, path: Path) -> int:
    """Adds all that the user said and the library lacks. Returns how many photos were found."""
    copy = read_copy(path)
    write_config_files(writer.layout, copy.config, path)
    write_settings(writer.layout, copy.config.settings)
    matched = dict(_matched(copy, writer.records))
    with writer.records.database.writing():
        for photo_id, corrections in matched.items():
            # In the order made, so that one which the user has made since still wins.
            merged = {correction.id: correction for correction in (*corrections, *writer.records.corrections(photo_id))}
            writer.records.put_corrections(photo_id, sorted(merged.values(), key=lambda correction: correction.made))
        record_people(writer.records, dict.fromkeys((*recorded_people(writer.records).edits, *copy.people)))
        collected = restore_collections(copy.collections, writer.records)
    writer.reason()
    return len(matched.keys() | collected)


def _matched(copy: DatedCopy, records: RecordStore) -> Iterator[tuple[str, list[AnyCorrection]]]:
    """By content before id, since an edited photo gets another id in a new library."""
    by_hash = {entry.file.sha256: entry.photo_id for entry in records.entries()}
    for photo in copy.photos:
        photo_id = next((by_hash[sha256] for sha256 in photo.hashes if sha256 in by_hash), photo.id)
        if photo_id in records:
            same_ids = {correction.id: correction.id for correction in photo.corrections}
            yield photo_id, [correction.copied(photo_id, same_ids) for correction in photo.corrections]
