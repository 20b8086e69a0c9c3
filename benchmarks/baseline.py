"""What a photo app does for search alone: Pillow and SigLIP 2 through transformers, in batches of 8.

python -m benchmarks.baseline FOLDER [--bf16]     embeds a folder and exits, for timing
"""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path

import torch
import torch.nn.functional as F
from PIL import Image
from torch import Tensor
from transformers import AutoImageProcessor, AutoTokenizer, SiglipTextModel, SiglipVisionModel, logging

from ingest.models.pretrained import SIGLIP

logging.set_verbosity_error()
logging.disable_progress_bar()


@torch.inference_mode()
def embed_photos(paths: Sequence[Path], dtype: torch.dtype = torch.float32) -> Tensor:
    prepare, model = AutoImageProcessor.from_pretrained(SIGLIP), SiglipVisionModel.from_pretrained(SIGLIP, dtype=dtype)
    batches = ([Image.open(path).convert("RGB") for path in paths[i : i + 8]] for i in range(0, len(paths), 8))
    pixels = (prepare(batch, return_tensors="pt")["pixel_values"].to(dtype) for batch in batches)
    return F.normalize(torch.cat([model(batch).pooler_output for batch in pixels]).float())


@torch.inference_mode()
def embed_sentences(sentences: Sequence[str]) -> Tensor:
    tokenize, model = AutoTokenizer.from_pretrained(SIGLIP), SiglipTextModel.from_pretrained(SIGLIP)
    tokens = tokenize([s.lower() for s in sentences], padding="max_length", max_length=64, return_tensors="pt")
    return F.normalize(model(tokens["input_ids"]).pooler_output)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--bf16", action="store_true")
    options = parser.parse_args()
    embed_photos(sorted(options.folder.iterdir()), torch.bfloat16 if options.bf16 else torch.float32)
