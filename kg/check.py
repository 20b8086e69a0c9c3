"""Verifies a library's record, graph, index and thumbnails, and makes again what is derived."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from PIL import Image

from kg.errors import RecordDamaged
from kg.layout import Layout
from kg.model.photo import METADATA, SCENE_GRAPH, PhotoRecord
from kg.model.photo_graph import PHOTO_PREFIX
from kg.storage import snapshots
from kg.storage.erasure import remove_stray_thumbnails
from kg.storage.indexer import Indexer
from kg.storage.progress import Progress
from kg.writer import Writer


@dataclass
class CheckReport:
    """What `check` found. Damage to the record is an error instead."""

    photos: int = 0
    corrections: int = 0
    mended: list[str] = field(default_factory=list)
    """What was wrong with the graph or the index, in sentences."""
    thumbnails_remade: int = 0
    without_thumbnail: list[str] = field(default_factory=list)
    """The ids of photos whose thumbnail is missing or damaged, and whose files cannot be read now."""


def check_library(
    writer: Writer, thumbnail_of: Callable[[PhotoRecord], bytes | None], on_progress: Callable[[Progress], None]
) -> CheckReport:
    """`thumbnail_of` makes one from a photo's files, if they can be read."""
    records, layout = writer.records, writer.layout
    records.database.verify()
    records.documents()
    report, total = CheckReport(), records.count()
    for record, corrections in records.photos():
        if not record.results.keys() >= {METADATA, SCENE_GRAPH}:
            raise RecordDamaged(layout.record, f"photo {record.id} has lost its results")
        report.photos += 1
        report.corrections += len(corrections)
        if not _is_picture(layout.thumbnail(record.id)):
            _remake_thumbnail(layout, thumbnail_of(record), record.id, report)
        on_progress(Progress("check", report.photos, total))
    remove_stray_thumbnails(layout, records)

    ids = set(records.ids())
    report.mended = writer.session.run(lambda indexer: list(_faults(indexer, ids)))
    if writer.session.rebuilt:
        report.mended.append("The graph or the index was missing, damaged or out of step with the record.")
    else:
        writer.session.rebuild()  # It costs no more than comparing every fact would.
    return report


def _is_picture(path: Path) -> bool:
    try:
        with Image.open(path) as picture:
            picture.load()
    except (OSError, SyntaxError, ValueError):
        return False
    return True


def _remake_thumbnail(layout: Layout, thumbnail: bytes | None, photo_id: str, report: CheckReport) -> None:
    if thumbnail is None:
        layout.thumbnail(photo_id).unlink(missing_ok=True)  # The first ingest that finds the file makes one.
        report.without_thumbnail.append(photo_id)
        return
    layout.write_thumbnail(photo_id, thumbnail)
    report.thumbnails_remade += 1


def _faults(indexer: Indexer, photo_ids: set[str]) -> Iterator[str]:
    """Damage raises, and the session then rebuilds from nothing."""
    transaction = indexer.transaction
    if indexer.catalogue.db.execute("PRAGMA integrity_check(1)").fetchone()[0] != "ok":
        damage = sqlite3.DatabaseError("The index is damaged.")
        damage.sqlite_errorcode = sqlite3.SQLITE_CORRUPT
        raise damage
    if set(indexer.catalogue.ids()) != photo_ids:
        yield "The index did not list the same photos as the record."
    assert transaction.checkpoint
    # Reading every quad verifies the checksums of the blocks that hold them.
    graph = snapshots.open_published(snapshots.snapshot_path(transaction.layout, transaction.checkpoint))
    names = {getattr(quad.graph_name, "value", "") for quad in graph}
    if {name.removeprefix(PHOTO_PREFIX) for name in names if name.startswith(PHOTO_PREFIX)} != photo_ids:
        yield "The graph did not hold the same photos as the record."
