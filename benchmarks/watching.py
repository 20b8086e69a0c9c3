"""How soon `ingest --watch` makes a new photo findable, and what it costs while idle.

python -m benchmarks.watching PHOTOS SYNTHETIC_LIBRARY [LARGER_SYNTHETIC_LIBRARY]

In a copy of each library, every photo is given a file as in `benchmarks.rescan`, and their folder is watched. Real
photos from PHOTOS are then copied in, one at a time. Each is timed until a search in another process returns it.
"""

from __future__ import annotations

import argparse
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil

from benchmarks.rescan import give_files
from benchmarks.synthetic_library import scratch_copy
from kg.layout import Layout
from kg.reader import Reader
from kg.search.searcher import Searcher

_WARM_PHOTOS = 5
_IDLE_SECONDS = 65
_PATIENCE_SECONDS = 300


def _family(process: psutil.Process) -> list[psutil.Process]:
    return [process, *process.children(recursive=True)]


def _cpu_seconds(process: psutil.Process) -> float:
    """With that of its children, living or not."""
    total = 0.0
    for member in _family(process):
        with suppress(psutil.NoSuchProcess):
            total += sum(member.cpu_times()[:4])
    return total


def _megabytes(process: psutil.Process) -> float:
    return sum(member.memory_info().rss for member in _family(process)) / 1e6


def _wait_until_idle(watcher: psutil.Process) -> None:
    while watcher.children():
        time.sleep(0.5)


def _add(photo: Path, target: Path, searcher: Searcher, watcher: psutil.Process) -> tuple[float, float]:
    """The seconds until it is found, and the watcher's CPU seconds for it."""
    cpu = _cpu_seconds(watcher)
    shutil.copyfile(photo, target)
    written = time.perf_counter()
    while not searcher.search(f'file:"{target.name}"', 1, as_typed=True).total:
        if time.perf_counter() - written > _PATIENCE_SECONDS:
            raise SystemExit(f"{photo} was not found.")
        time.sleep(0.1)
    seconds = time.perf_counter() - written
    time.sleep(2)  # The batch has yet to close the library.
    return seconds, _cpu_seconds(watcher) - cpu


def measure(library: Path, samples: list[Path]) -> Iterator[tuple[str, float]]:
    with scratch_copy(library) as root, Reader(root) as reader:
        folder, searcher = root.with_name("photos"), Searcher(reader)
        searcher.search("file:none", 1)
        yield "Photos in the library", give_files(Layout(root), folder)
        command = [sys.executable, "-m", "triptych", "ingest", str(folder), "--library", str(root), "--watch", "--json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            try:
                assert process.stdout and process.stdout.readline()
                watcher = psutil.Process(process.pid)
                _wait_until_idle(watcher)
                cold, *warm = (
                    _add(photo, folder / "0" / f"new-{number}{photo.suffix}", searcher, watcher)
                    for number, photo in enumerate(samples)
                )
                yield "Seconds until found, models freed", cold[0]
                yield "CPU seconds for that", cold[1]
                yield "Seconds until found, models loaded", median(seconds for seconds, _ in warm)
                yield "CPU seconds for that", median(cpu for _, cpu in warm)
                yield "MB, models loaded", _megabytes(watcher)
                _wait_until_idle(watcher)
                yield "MB, idle", _megabytes(watcher)
                cpu = _cpu_seconds(watcher)
                time.sleep(_IDLE_SECONDS)
                yield "Per cent of a core, idle", 100 * (_cpu_seconds(watcher) - cpu) / _IDLE_SECONDS
            finally:
                process.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("photos", type=Path)
    parser.add_argument("libraries", type=Path, nargs="+")
    options = parser.parse_args()
    samples = sorted(options.photos.glob("*.jpg"))[: 1 + _WARM_PHOTOS]
    for row in zip(*[list(measure(library, samples)) for library in options.libraries], strict=True):
        figures = [f"{figure:,.2f}".removesuffix(".00") for _, figure in row]
        ratio = [f"ratio {row[-1][1] / row[0][1]:.2f}"] if len(row) > 1 and row[0][1] else []
        print(" | ".join([row[0][0], *figures, *ratio]))


if __name__ == "__main__":
    main()
