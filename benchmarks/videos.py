"""What a video's length and size cost the ingest, apart from the models: `python -m benchmarks.videos FOLDER`.

The videos are written into FOLDER as sparse files, so the largest takes little room where the file system allows.
"""

from __future__ import annotations

import argparse
import io
import os
import time
from pathlib import Path
from typing import Any

import av
import numpy as np
import psutil
from PIL import Image
from skimage import data

from ingest.decode import decode_frames, read_embedded, video
from ingest.files.reading import content_hash
from ingest.files.scan import ScannedFile
from kg.model.video import SEGMENT_SECONDS, Footage

_RATE, _SIZE, _SCENE_SECONDS = 10, (1280, 720), 3
_BYTES_A_FRAME = 280_000
"""At this rate, 22 Mbit/s: a phone's 1080p."""


class _SparseFile(io.FileIO):
    def write(self, content: Any) -> int:
        written = bytes(content)
        if written.count(0) < len(written):
            return super().write(written)
        self.seek(len(written), os.SEEK_CUR)
        return len(written)


def write_video(path: Path, minutes: float) -> None:
    """A few encoded scenes, over and over, with each frame padded to a phone's bit rate."""
    pictures = [Image.fromarray(make()).resize(_SIZE) for make in (data.astronaut, data.chelsea, data.coffee)]
    with _SparseFile(path, "w") as file, av.open(file, "w", "mp4", buffer_size=4096) as container:
        stream = container.add_stream("libx264", _RATE, {"preset": "ultrafast", "g": str(_RATE), "bf": "0"})
        stream.width, stream.height = _SIZE
        frames = (av.VideoFrame.from_ndarray(np.asarray(p)) for p in pictures for _ in range(_SCENE_SECONDS * _RATE))
        encoded = [packet for frame in (*frames, None) for packet in stream.encode(frame)]
        padded = [bytes(packet).ljust(_BYTES_A_FRAME, b"\0") for packet in encoded]
        for number in range(round(minutes * 60 * _RATE)):
            packet, like = av.Packet(padded[number % len(padded)]), encoded[number % len(padded)]
            packet.stream, packet.is_keyframe, packet.time_base = stream, like.is_keyframe, like.time_base
            packet.pts = packet.dts = number
            container.mux_one(packet)


def measure(path: Path) -> str:
    name, size, started = str(path), path.stat().st_size, _cpu_seconds()
    content_hash(ScannedFile(name, size, 0, (), "", None))
    embedded, times = read_embedded(name), video.chosen_times(name)
    decode_frames(name, embedded, times)
    reading, resident = _cpu_seconds() - started, max(c.memory_info().rss for c in psutil.Process().children())
    assert embedded.video
    started = _cpu_seconds()
    video.segment(Footage(name), int(embedded.video.duration / 2 / SEGMENT_SECONDS), "mp4", 1)
    return (
        f"{size / 1e9:.1f} GB, {embedded.video.duration / 60:.0f} min: {len(times)} frames in {reading:.1f} CPU-s, "
        f"decoder {resident >> 20} MB; a segment of {SEGMENT_SECONDS} s in {_cpu_seconds() - started:.1f} CPU-s"
    )


def _cpu_seconds() -> float:
    return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--minutes", type=float, nargs="+", default=[1, 10, 120])
    arguments = parser.parse_args()
    paths = [arguments.folder / f"{minutes:g}.mp4" for minutes in arguments.minutes]
    for path, minutes in zip(paths, arguments.minutes, strict=True):
        if not path.exists():
            write_video(path, minutes)
    for path in paths:
        print(measure(path))


if __name__ == "__main__":
    main()
