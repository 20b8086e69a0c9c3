"""How long a batch of corrections takes, until searches show it, and how long its undo does.

python -m benchmarks.batches SYNTHETIC_LIBRARY [--photos 1000]

It works on a copy of the library. Each time is that of a whole `triptych correct` or `triptych undo`, from the start of
its process. The last column sets the batch beside the same command for one photo.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.synthetic_library import scratch_copy
from triptych import Library

_BATCHES = {
    "add-keyword keyword=Box12": "",
    "set-date taken=1920s": "",
    "shift-time by=+1d": "with a date",
    "set-place place=Lisbon": "",
    "reject-thing thing=person": "person",
}
"""Each with the search among whose matches its photos are drawn."""


class _Run(NamedTuple):
    answer: dict[str, Any]
    seconds: float
    cpu_seconds: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s ({self.cpu_seconds:.1f} s of CPU)"


def _timed(root: Path, *words: str) -> _Run:
    """A command ends only once its writer has published."""
    start, before = time.perf_counter(), os.times()
    command = [sys.executable, "-m", "triptych", *words, "--library", str(root), "--json"]
    answer = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    after = os.times()
    cpu_seconds = after.children_user + after.children_system - before.children_user - before.children_system
    return _Run(answer, time.perf_counter() - start, cpu_seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("library", type=Path)
    parser.add_argument("--photos", type=int, default=1000)
    options = parser.parse_args()
    with scratch_copy(options.library) as root:
        with Library(root) as library:
            print(f"{library.status()['photos']:,} photos in the library", flush=True)
            matches = {search: library.photo_ids(search=search) for search in set(_BATCHES.values())}
        for words, search in _BATCHES.items():
            first, *rest = random.Random(words).sample(matches[search], min(options.photos + 1, len(matches[search])))
            alone = _timed(root, "correct", *words.split(), first)
            batch = _timed(root, "correct", *words.split(), *rest)
            undo = _timed(root, "undo", batch.answer["id"])
            print(f"{words}: {batch.answer['photos']:,} photos in {batch}, undone in {undo}", end="; ")
            print(f"{batch.seconds / alone.seconds:.1f} times one photo's {alone}", flush=True)


if __name__ == "__main__":
    main()
