"""Wall time and peak memory of a whole `ingest` process, beside those of three SigLIP 2 baselines on the same photos.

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

Command = tuple[str | Path, ...]


def run(*arguments: str | Path, **environment: str) -> tuple[float, float]:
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


def print_table(photos: int, measures: dict[str, tuple[float, float]]) -> None:
    """The first three are the baselines."""
    baselines = [seconds for seconds, _ in measures.values()][:3]
    print(f"| {photos} photos | Seconds | Of fp32 | Of bf16 | Of ONNX Runtime | Peak GB |\n{'|---' * 6}|")
    for title, (seconds, memory) in measures.items():
        ratios = " | ".join(f"{seconds / baseline:.2f}" for baseline in baselines)
        print(f"| {title} | {seconds:.1f} | {ratios} | {memory:.2f} |")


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
        network = scratch / "siglip.onnx"
        run("benchmarks.onnx_baseline", network)

        def ingest(source: Path, *flags: str) -> Command:
            library = tempfile.mkdtemp(dir=scratch)
            return "triptych", "ingest", source, "--library", library, "--device", options.device, *flags

        commands: dict[str, Command] = {
            "SigLIP 2, fp32": ("benchmarks.baseline", folder),
            "SigLIP 2, bf16": ("benchmarks.baseline", folder, "--bf16"),
            "SigLIP 2, ONNX Runtime": ("benchmarks.onnx_baseline", network, folder),
            "Triptych, without reading text": ingest(folder, "--no-text"),
            "Triptych, every stage": ingest(folder, "--text"),
        }
        if options.memory:
            tenth = lay_out(sorted(folder.iterdir())[: len(photos) // 10], scratch / "tenth", None)
            commands["Triptych, a tenth of the photos"] = ingest(tenth, "--text")
        run(*ingest(photos[0], "--text"))  # Like the export, it brings the code and the weights into the file cache.
        measures = {title: run(*command) for title, command in commands.items()}
        if options.without_bf16:
            held = run(*ingest(folder, "--text"), ONEDNN_MAX_CPU_ISA="AVX512_CORE_VNNI")
            measures["Triptych, every stage, without bf16"] = held
    print_table(len(photos), measures)


if __name__ == "__main__":
    main()
