"""Corrections on their way to the writer. Each is a file, safe on disk before the user is told so."""

from __future__ import annotations

import json
import time
from pathlib import Path
from typing import NamedTuple

from kg.atomic_files import write_text
from kg.layout import Layout
from kg.model.correction import Correction
from kg.storage import record_format


class QueuedCorrection(NamedTuple):
    path: Path
    correction: Correction
    undo: bool


def enqueue(layout: Layout, correction: Correction, *, undo: bool = False) -> Path:
    # Never before one that is waiting, whatever the clock does: an undo must follow its correction.
    number = max([time.time_ns(), *(int(path.name[:20]) + 1 for path in waiting(layout))])
    path = layout.inbox / f"{number:020}-{correction.id}.json"
    layout.inbox.mkdir(exist_ok=True)
    write_text(
        path, json.dumps({"undo": undo, "corrections": json.loads(record_format.dump_corrections([correction]))})
    )
    return path


def waiting(layout: Layout) -> list[Path]:
    return sorted(layout.inbox.glob("[0-9]" * 20 + "-*.json"))


def queued(layout: Layout) -> list[QueuedCorrection]:
    """Oldest first."""
    found = []
    for path in waiting(layout):
        try:
            fields = json.loads(path.read_bytes())
            found.append(
                QueuedCorrection(
                    path, record_format.load_corrections(json.dumps(fields["corrections"]))[0], fields["undo"]
                )
            )
        except FileNotFoundError:
            continue  # The writer has just applied it.
        except (ValueError, LookupError, TypeError):
            path.replace(path.with_suffix(".damaged"))
    return found


def applied_to(entry: QueuedCorrection, corrections: tuple[Correction, ...]) -> tuple[Correction, ...]:
    """A photo's corrections after a letter. One that comes twice, as after a crash, changes nothing more."""
    if entry.undo:
        return tuple(correction for correction in corrections if correction.id != entry.correction.id)
    known = any(correction.id == entry.correction.id for correction in corrections)
    return corrections if known else (*corrections, entry.correction)
