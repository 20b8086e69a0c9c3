"""How fast the graph and the index are built from the record, as after an upgrade or a prune.

python -m benchmarks.rebuild LIBRARY

It works on a copy.
"""

from __future__ import annotations

import argparse
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from benchmarks.synthetic_library import scratch_copy
from kg.layout import Layout
from kg.storage.catalogue import delete_index
from kg.writer import Writer


def timed(title: str, root: Path) -> None:
    started, cpu_started = time.perf_counter(), time.process_time()
    with Writer(root) as writer:
        assert writer.session.rebuilt
        photos = writer.records.count()
    seconds, cpu = time.perf_counter() - started, time.process_time() - cpu_started
    print(f"{title}: {photos / seconds:,.0f} photos a second, {1000 * cpu / photos:.1f} ms of CPU each")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("library", type=Path)
    with scratch_copy(parser.parse_args().library) as root:
        layout = Layout(root)
        delete_index(layout)
        timed("From the record alone", root)
        with closing(sqlite3.connect(layout.index)) as db, db:
            db.execute("UPDATE library SET value = 'earlier' WHERE key = 'version'")
        timed("After an upgrade that leaves the photos' triples as they were", root)


if __name__ == "__main__":
    main()
