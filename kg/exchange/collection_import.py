"""Brings a dated copy's albums, saved searches and marks into a library, beside those that it has."""

from __future__ import annotations

import re
from dataclasses import replace

from kg.errors import InvalidInput
from kg.model.collections import MARKS, Collection, Mark, name_key
from kg.storage.dated_copies import CopiedCollections
from kg.storage.record_store import RecordStore

_OPPOSITES: dict[str, Mark] = {Mark.FAVOURITE: Mark.NOT_FAVOURITE, Mark.NOT_FAVOURITE: Mark.FAVOURITE}


def restore_collections(copied: CopiedCollections, records: RecordStore) -> set[str]:
    """An album with the same id or name gains the photos that it lacks. Returns the photos that were found."""
    store, found = records.collections, _photos_here(copied, records)
    by_name = {name_key(name): album_id for album_id, name in store.names().items()}
    for collection in copied.each:
        if collection.id not in MARKS and not (
            re.fullmatch("[0-9a-f]{12}", collection.id) and name_key(collection.name)
        ):
            raise InvalidInput("An album in the dated copy is damaged, so no album or correction was imported.")
        own = store.get(collection.id) or store.get(by_name.get(name_key(collection.name), ""))
        if own and (own.search is None) != (collection.search is None):
            own, collection = None, replace(collection, name=f"{collection.name} ({collection.id[:4]})")
        own = own or Collection(collection.id, collection.name, search=collection.search)
        overruled = store.marked(_OPPOSITES[own.id]).photos if own.id in _OPPOSITES else {}
        photos = (found[photo] for photo in collection.photos if photo in found and found[photo] not in overruled)
        store.put(replace(own.with_photos(photos), cover=own.cover or found.get(collection.cover or "")))
    return set(found.values())


def _photos_here(copied: CopiedCollections, records: RecordStore) -> dict[str, str]:
    """By content before id, since an edited photo gets another id in a new library."""
    here = records.hashes(records.ids()) if copied.hashes else {}
    by_hash = {sha256: photo_id for photo_id, hashes in here.items() for sha256 in hashes}
    found = {old: next(filter(None, map(by_hash.get, hashes)), old) for old, hashes in copied.hashes.items()}
    return {old: new for old, new in found.items() if new in here}
