"""One piece of a watcher's work, and the ingest that does it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from ingest.files.scan import ScannedFile
from ingest.run import Run, RunOptions
from ingest.summary import Summary
from ingest.watch.arrival import is_arriving
from ingest.watch.reach import Reach
from kg.storage.file_lookup import FileLookup
from kg.writer import Writer


@dataclass(frozen=True)
class Batch:
    """What to ingest. With no paths, the roots are only checked and made known to the library."""

    paths: frozenset[str] = frozenset()
    whole: bool = False
    """Whether it is the first pass over the roots, which is an ordinary ingest of them."""
    open_files: frozenset[str] = frozenset()
    """Those that some program is writing."""


@dataclass
class BatchResult:
    """What came of a batch."""

    roots: list[str]
    """As the library spells them."""
    summary: Summary = field(default_factory=Summary)
    postponed: list[str] = field(default_factory=list)
    """Files that are still being written."""
    finished: bool = True
    """False if it gave way to newer changes, and must be run again."""


def ingest_batch(
    writer: Writer, options: RunOptions, roots: list[str], batch: Batch, is_wanted: Callable[[], bool]
) -> BatchResult:
    """`is_wanted` says whether newer changes are waiting for their turn."""
    if not batch.paths:
        FileLookup(writer.records)  # Its indexes are made now, and not while a new photo waits.
        return BatchResult(Run(writer, options).register(roots))
    result, writer.in_a_hurry = BatchResult(roots), is_wanted

    def postpone(found: ScannedFile) -> bool:
        if later := found.path in batch.open_files or is_arriving(found.path):
            result.postponed.append(found.path)
        return later

    options = replace(options, postpone=postpone, again=options.again if batch.whole else ())
    if not options.again:  # Those stages would start again from the first photo.
        options = replace(options, give_way=is_wanted)
    paths = roots if batch.whole else Reach(roots, options.exclude).concerned(batch.paths)
    run = Run(writer, options, only=None if batch.whole else paths)
    result.summary, result.finished = run.cover(paths), not run.gave_way
    return result
