"""The graph that another release published. Its index is of no use, but most photos' triples are still right."""

from __future__ import annotations

import json
import sqlite3
from typing import NamedTuple

from kg.layout import Layout
from kg.storage import snapshots
from kg.storage.catalogue import VERSION, Catalogue
from kg.storage.change_log import Checkpoint
from kg.storage.record_store import RecordStore


class EarlierGraph(NamedTuple):
    """A snapshot to build on, and what it holds."""

    checkpoint: Checkpoint
    digests: dict[str, bytes]
    """By photo: `PhotoRow.photo_digest`, then `things_digest`."""


def earlier_graph(layout: Layout, records: RecordStore, catalogue: Catalogue) -> EarlierGraph | None:
    """None unless the index is of another version, and its graph is whole and has exactly the record's photos."""
    try:
        if catalogue.get("version") == VERSION:
            return None
        checkpoint = Checkpoint(*json.loads(catalogue.get("checkpoint")))
        whole = snapshots.is_whole(snapshots.snapshot_path(layout, checkpoint), catalogue.snapshot_files())
        rows = catalogue.db.execute("SELECT id, photo_digest, things_digest FROM catalogue_photos")
        digests = {photo_id: of_photo + of_things for photo_id, of_photo, of_things in rows}
    except (sqlite3.DatabaseError, TypeError, ValueError):  # It is new, damaged, or laid out in some other way.
        return None
    usable = whole and records.log.knows(checkpoint) and digests.keys() == set(records.ids())
    return EarlierGraph(checkpoint, digests) if usable else None
