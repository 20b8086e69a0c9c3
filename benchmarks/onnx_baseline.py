"""What Immich does for search alone: Pillow, and SigLIP 2's image side in fp32 in ONNX Runtime, a photo at a time.

python -m benchmarks.onnx_baseline FILE            exports the network, which Immich downloads ready made
python -m benchmarks.onnx_baseline FILE FOLDER     embeds a folder and exits, for timing. It does not import torch
"""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
from PIL import Image

from benchmarks import onnx_export
from ingest.models.pretrained import SIGLIP

_SIDE = 224


def export(path: Path) -> None:
    from transformers import SiglipVisionModel, logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    model = SiglipVisionModel.from_pretrained(SIGLIP).requires_grad_(False)
    onnx_export.export(lambda pixels: model(pixels).pooler_output, np.zeros((1, 3, _SIDE, _SIDE), np.float32), path)


def embed_photos(network: Path, paths: Sequence[Path]) -> np.ndarray:
    """One photo on each core, so that none waits while another decodes."""
    run = onnx_export.load(network, threads=1)

    def embed(path: Path) -> np.ndarray:
        image = Image.open(path).convert("RGB").resize((_SIDE, _SIDE), Image.Resampling.BILINEAR)
        return run(np.asarray(image, np.float32).transpose(2, 0, 1)[None] / 127.5 - 1)[0][0]

    with ThreadPoolExecutor(psutil.cpu_count(logical=False)) as threads:
        return np.stack(list(threads.map(embed, paths)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("folder", type=Path, nargs="?")
    options = parser.parse_args()
    if options.folder:
        embed_photos(options.file, sorted(options.folder.iterdir()))
    else:
        export(options.file)


if __name__ == "__main__":
    main()
