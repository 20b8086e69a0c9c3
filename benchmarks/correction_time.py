"""How long one correction takes until searches show it.

python -m benchmarks.correction_time SYNTHETIC_LIBRARY [--count 200] [--pause 0.2] [--added 3000]

It works on a copy. First it adds some photos and leaves the store's files unmerged, as an ingest that is cut short
does, since that is what can stall a correction.
"""

from __future__ import annotations

import argparse
import random
import time
from pathlib import Path

import numpy as np

from benchmarks.synthetic_library import scratch_copy
from benchmarks.synthetic_photos import SyntheticPhotos
from benchmarks.timing import milliseconds
from kg.editor import Editor
from kg.reader import Reader
from kg.writer import Writer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("library", type=Path)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--pause", type=float, default=0.2, help="Seconds between corrections.")
    parser.add_argument("--added", type=int, default=3000, help="Photos to add first.")
    options = parser.parse_args()
    with scratch_copy(options.library) as root:
        with Writer(root) as writer:
            ids, writer.in_a_hurry = writer.records.ids(), lambda: True
            writer.put(SyntheticPhotos().scenes(len(ids), options.added))
        times, cpu = [], time.process_time()
        with Reader(root) as reader, Editor(reader, patience=600) as editor:
            # The first also loads the ontology, which the app has done by the time it shows a photo.
            for photo_id in random.Random(0).sample(ids, 1 + options.count):
                times.append(milliseconds(editor.correct, photo_id, {"action": "add-thing", "kind": "Giraffe"}))
                time.sleep(options.pause)
    p50, p99, most = np.percentile(times[1:], [50, 99, 100])
    print(f"{options.count} corrections among {len(ids):,} photos: p50 {p50:,.0f} ms, p99 {p99:,.0f}, most {most:,.0f}")
    print(f"{1000 * (time.process_time() - cpu) / len(times):,.0f} ms of CPU each")


if __name__ == "__main__":
    main()
