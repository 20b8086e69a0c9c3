"""Wall time and peak memory of a whole `ingest` process, beside the SigLIP 2 baseline's on the same photos.

python -m benchmarks.ingest_speed FOLDER [--count N] [--megapixels 12] [--without-bf16] [--memory]
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image


def run(*arguments: str | Path, environment: dict[str, str]) -> tuple[float, float]:
    """Seconds, and peak resident gigabytes."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", *map(str, arguments)], env=os.environ | environment, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{arguments[0]} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1e6


def lay_out(photos: list[Path], folder: Path, megapixels: float | None) -> Path:
    """Enlarged photos get sensor-like noise, so that their JPEGs are as heavy as a phone's."""
    folder.mkdir()
    noise = np.random.default_rng(0).integers(-7, 8, 20_000_000, dtype=np.int8)
    for photo in photos:
        if megapixels is None:
            (folder / photo.name).symlink_to(photo.resolve())
            continue
        image = Image.open(photo).convert("RGB")
        scale = (megapixels * 1e6 / (image.width * image.height)) ** 0.5
        pixels = np.asarray(image.resize((int(image.width * scale), int(image.height * scale))), np.int16)
        grainy = (pixels + np.resize(noise, (*pixels.shape[:2], 1))).clip(0, 255).astype(np.uint8)
        Image.fromarray(grainy).save(folder / f"{photo.stem}.jpg", quality=90)
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int)
    parser.add_argument("--megapixels", type=float)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--without-bf16", action="store_true", help="also hold oneDNN to an older instruction set")
    parser.add_argument("--memory", action="store_true", help="also ingest a tenth of the photos")
    options = parser.parse_args()
    photos = sorted(options.folder.iterdir())[: options.count]
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        folder = lay_out(photos, scratch / "photos", options.megapixels)
        runs: dict[str, tuple[Path, dict[str, str]]] = {"Triptych": (folder, {})}
        if options.without_bf16:
            runs["Triptych without bf16"] = (folder, {"ONEDNN_MAX_CPU_ISA": "AVX512_CORE_VNNI"})
        if options.memory:
            tenth = sorted(folder.iterdir())[: len(photos) // 10]
            runs["Triptych, a tenth of the photos"] = (lay_out(tenth, scratch / "tenth", None), {})
        baseline, memory = run("benchmarks.baseline", folder, environment={})
        print(f"| {len(photos)} photos | Seconds | Ratio | Peak GB |\n|---|---|---|---|")
        print(f"| Baseline | {baseline:.0f} | 1 | {memory:.2f} |", flush=True)
        for number, (title, (source, environment)) in enumerate(runs.items()):
            command = ("triptych", "ingest", source, "--library", scratch / str(number), "--device", options.device)
            seconds, memory = run(*command, environment=environment)
            print(f"| {title} | {seconds:.0f} | {seconds / baseline:.2f} | {memory:.2f} |", flush=True)


if __name__ == "__main__":
    main()
