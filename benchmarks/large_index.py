"""Makes a library whose search index holds each photo of another many times, to measure search at a million photos.

python -m benchmarks.large_index SYNTHETIC_LIBRARY FOLDER [--times 10]

Only the index grows, which is all that a page of results reads. The record and the graph stay as they were, so
FOLDER is fit for `benchmarks.search_scale --pages-only` and nothing else.
"""

from __future__ import annotations

import argparse
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np

from benchmarks.synthetic_library import copy_library
from kg.layout import Layout
from kg.search.index import schema, writer
from kg.search.index.summaries import SUMMARY


def _repeat(db: sqlite3.Connection, copy: int, blocks: int) -> None:
    """Adds the first `blocks` again, with later numbers and other ids."""
    shift = copy * blocks * schema.BLOCK

    def moved_summary(blob: bytes) -> bytes:
        summary = np.frombuffer(blob, SUMMARY).copy()
        summary["number"] += shift
        summary["id"] ^= copy
        return summary.tobytes()

    def moved_postings(blob: bytes) -> bytes:
        postings = np.frombuffer(blob, schema.POSTING).copy()
        postings["photo"] += shift
        return postings.tobytes()

    db.create_function("other_id", 1, lambda photo_id: f"{int(photo_id, 16) ^ copy:016x}")
    db.create_function("moved_summary", 1, moved_summary)
    db.create_function("moved_postings", 1, moved_postings)
    by_number = {
        "search_photo": "other_id(id), frame, time, duration, path, caption, description, taken, width, height, facets",
        "search_summary": "moved_summary(summary)",
        "search_embedding": "vector",
        "search_region": "slot, iri, classes, captions, vector",
    }
    for table, columns in by_number.items():
        rows = f"SELECT number + ?, {columns} FROM {table} WHERE number < ?"
        db.execute(f"INSERT INTO {table} {rows}", (shift, blocks * schema.BLOCK))
    by_block = {
        "search_posting": "id + :shift, block + :shift, moved_postings(postings)",
        "search_block": "block + :shift, photos, stamp",
    }
    for table, columns in by_block.items():
        rows = f"SELECT {columns} FROM {table} WHERE block < :blocks"
        db.execute(f"INSERT INTO {table} {rows}", {"shift": copy * blocks, "blocks": blocks})


def enlarge(root: Path, times: int) -> None:
    with closing(sqlite3.connect(Layout(root).index)) as db:
        db.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -1000000")
        [last] = db.execute("SELECT max(block) FROM search_block").fetchone()
        writer.seal(db, last)
        for copy in range(1, times):
            _repeat(db, copy, last + 1)
            db.commit()
            print(f"{db.execute('SELECT sum(photos) FROM search_block').fetchone()[0]:,} photos", flush=True)
        db.execute("PRAGMA journal_mode = WAL")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("library", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--times", type=int, default=10)
    options = parser.parse_args()
    enlarge(copy_library(options.library, options.folder), options.times)


if __name__ == "__main__":
    main()
