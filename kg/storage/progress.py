"""What the writer is busy with, for other processes to show."""

from __future__ import annotations

import json
import os
from dataclasses import asdict, dataclass

import psutil

from kg.atomic_files import write_text
from kg.layout import Layout


@dataclass(frozen=True)
class Progress:
    task: str
    """Such as "ingest" or "reason"."""
    done: int
    total: int | None
    """None while it is still being counted."""
    rate: float | None = None
    """Photos a second."""


def write_progress(layout: Layout, progress: Progress) -> None:
    write_text(layout.progress, json.dumps({"pid": os.getpid(), **asdict(progress)}), sync=False)


def read_progress(layout: Layout) -> Progress | None:
    try:
        fields = json.loads(layout.progress.read_bytes())
    except (OSError, ValueError):
        return None
    # A writer that was killed leaves its file behind.
    return Progress(**fields) if psutil.pid_exists(fields.pop("pid")) else None
