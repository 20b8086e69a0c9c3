"""Times `ingest` over a library's worth of unchanged files, beside a bare walk that only stats them.

    python -m benchmarks.rescan SYNTHETIC_LIBRARY

In a copy of the library, each photo is given a file. To be quick to set up, those are hard links, and
their rows are written straight to the record. Half of the files lie in one folder, each with a Takeout sidecar. The
rest lie in folders of 250.
"""

from __future__ import annotations

import argparse
import json
import os
import resource
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

from benchmarks.synthetic_library import scratch_copy
from ingest.files.scan import Scanner
from ingest.stages import all_stages
from kg.layout import Layout
from kg.model.photo import File
from kg.storage.record_store import RecordStore

_FOLDER_SIZE = 250
_RUN = """
import sys
from triptych.ingest_command import ingest
ingest(sys.argv[1:], standalone_mode=False)
assert "torch" not in sys.modules, "a model was loaded"
"""


def make_folders(photos: Path, count: int) -> None:
    for number in range(count):
        flat = number % 2
        folder = photos / ("Takeout" if flat else f"{number // (2 * _FOLDER_SIZE)}")
        if number % (2 * _FOLDER_SIZE) < 2:  # File systems limit the links to one file.
            folder.mkdir(parents=True, exist_ok=True)
            source = photos.with_name(f"source-{number}")
            source.write_bytes(b"never read")
        (folder / f"IMG-{number:06}.jpg").hardlink_to(source)
        if flat:
            (folder / f"IMG-{number:06}.jpg.supplemental-metadata.json").hardlink_to(source)


def give_files(layout: Layout, photos: Path) -> int:
    with closing(RecordStore(layout.record)) as records, records.database.writing() as db:
        ids = records.ids()
        make_folders(photos, len(ids))
        for stage in all_stages():
            db.execute("INSERT OR IGNORE INTO results SELECT id, ?, '', '', 'null' FROM photos", [stage.name])
            update = "UPDATE results SET version = ?, input = photo || photo || photo || photo WHERE stage = ?"
            db.execute(update, [stage.version, stage.name])
        for photo_id, found in zip(ids, Scanner((), lambda: None).scan([str(photos)]), strict=True):
            records.put_files(photo_id, [File(found.path, found.size, found.modified_ns, photo_id * 4, found.stamp)])
    return len(ids)


def bare_walk(photos: Path) -> float:
    started = time.perf_counter()
    for folder, _, names in os.walk(photos):
        for name in names:
            os.lstat(f"{folder}/{name}")
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("library", type=Path)
    with scratch_copy(parser.parse_args().library) as library:
        photos = library.with_name("photos")
        count = give_files(Layout(library), photos)
        baseline = bare_walk(photos)
        started = time.perf_counter()
        output = subprocess.check_output([sys.executable, "-c", _RUN, photos, "--library", library, "--json"])
        seconds = time.perf_counter() - started
    assert json.loads(output)["unchanged"] == count
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    megabytes = usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
    print(f"{count:,} unchanged files, no model loaded: {seconds:.1f} s from start to exit")
    print(f"CPU time {usage.ru_utime + usage.ru_stime:.1f} s, peak memory {megabytes:.0f} MB")
    print(f"A bare walk takes {baseline:.2f} s, so the ratio is {seconds / baseline:.1f}")


if __name__ == "__main__":
    main()
