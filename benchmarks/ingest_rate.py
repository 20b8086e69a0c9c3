"""Photos a second once an ingest is under way: of the stages alone, and with the library being written.

python -m benchmarks.ingest_rate FOLDER_OF_JPEGS [--device cuda] [--count 4000] [--text] [--megapixels 12]

The photos are repeated up to the count. Only the later half is timed, since worker processes take a while to start.
"""

from __future__ import annotations

import argparse
import tempfile
import time
from contextlib import suppress
from itertools import cycle
from pathlib import Path

from benchmarks.ingest_speed import lay_out
from ingest.models.options import ModelOptions
from ingest.models.pretrained import ModelStore
from ingest.stages import all_stages
from ingest.workers.job import Job
from ingest.workers.local import LocalWorkers
from kg.model.photo import TEXT, File
from kg.storage.progress import Progress
from triptych import Library

Timeline = list[tuple[float, int]]
"""Moments, each with the number of photos done by then."""


class _AllAnalysed(Exception):
    """Ends an ingest before it looks for duplicates, which every one of these photos has."""


def repeat(photos: list[Path], folder: Path, count: int) -> list[Path]:
    """Each copy gets a comment of its own, or the ingest would analyse only the first."""
    folder.mkdir()
    for number, data in zip(range(count), cycle(photo.read_bytes() for photo in photos), strict=False):
        (folder / f"{number}.jpg").write_bytes(data[:2] + b"\xff\xfe\x00\x0a%08d" % number + data[2:])
    return sorted(folder.iterdir())


def stages_alone(photos: list[Path], device: str, text: bool) -> Timeline:
    stages = [stage for stage in all_stages(None) if text or stage.name != TEXT]
    files = ((File(str(photo), 0, 0, photo.stem),) for photo in photos)
    jobs = (Job(one[0].sha256, tuple(stage.name for stage in stages), one, one, (), None) for one in files)
    timeline, done = [], 0
    for outcomes in LocalWorkers(stages, ModelOptions(ModelStore(), device))(jobs, lambda: None):
        if faults := [outcome.refusal or outcome.failures for outcome in outcomes if len(outcome.values) < len(stages)]:
            raise SystemExit(f"A photo failed: {faults[0]}")
        done += len(outcomes)
        timeline.append((time.monotonic(), done))
    return timeline


def whole_ingest(photos: list[Path], device: str, text: bool) -> Timeline:
    timeline = []

    def note(progress: Progress) -> None:
        if progress.task == "ingest":
            timeline.append((time.monotonic(), progress.done))
            if progress.done == len(photos):
                raise _AllAnalysed

    with tempfile.TemporaryDirectory() as library, suppress(_AllAnalysed):
        Library(library).ingest(photos[0].parent, device=device, text=text, on_progress=note)
    return timeline


def later_rate(timeline: Timeline) -> float:
    end, count = timeline[-1]
    middle, done = next(point for point in timeline if point[1] >= count / 2)
    return (count - done) / (end - middle)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--count", type=int, default=4000)
    parser.add_argument("--text", action="store_true")
    parser.add_argument("--megapixels", type=float)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        sized = lay_out(sorted(options.folder.glob("*.jpg"))[: options.count], Path(name, "sized"), options.megapixels)
        photos = repeat(sorted(sized.iterdir()), Path(name, "photos"), options.count)
        for title, measure in ("The stages alone", stages_alone), ("A whole ingest", whole_ingest):
            rate = later_rate(measure(photos, options.device, options.text))
            print(f"{title}: {rate:.1f} photos a second", flush=True)


if __name__ == "__main__":
    main()
