"""Finds the pretrained models: in a folder that the user chose, in the cache, or by download."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from ontology.errors import TriptychError

DETR = "facebook/detr-resnet-50"
SIGLIP = "google/siglip2-base-patch16-224"
WEIGHTS = Path(__file__).parent / "weights"
"""Our own weights, which ship in the package."""

_MEGABYTES = {(DETR, "model.safetensors"): 167, (SIGLIP, "model.safetensors"): 1501, (SIGLIP, "tokenizer.json"): 34}


def _folder_from_environment() -> Path | None:
    folder = os.environ.get("TRIPTYCH_MODELS")
    return Path(folder).expanduser() if folder else None


@dataclass(frozen=True)
class ModelStore:
    folder: Path | None = field(default_factory=_folder_from_environment)
    """Holds `detr-resnet-50/` and `siglip2-base-patch16-224/`. With one, nothing is downloaded."""
    announce: Callable[[str], None] = lambda message: None

    def file(self, model: str, name: str = "model.safetensors") -> Path:
        if self.folder is None:
            return self._from_hub(model, name)
        path = self.folder / model.split("/")[1] / name
        if not path.is_file():
            raise TriptychError(f"{path} is missing. Copy it there from https://huggingface.co/{model}.")
        return path

    def fetch_all(self) -> None:
        """Get every file that ingest or search needs, so that both work offline from now on."""
        for model, name in _MEGABYTES:
            self.file(model, name)

    def _from_hub(self, model: str, name: str) -> Path:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        # Asking the cache first means that no request is made once a model is here.
        cached = try_to_load_from_cache(model, name)
        if isinstance(cached, str):
            return Path(cached)
        self.announce(f"Downloading {model} ({name}, {_MEGABYTES[model, name]:,} MB) from huggingface.co, once.")
        try:
            return Path(hf_hub_download(model, name))
        except Exception as error:  # The hub's client lets its HTTP library's own errors through.
            raise TriptychError(
                f"The model {model} is not on this machine and could not be downloaded ({type(error).__name__}). "
                f"Connect to the internet and run this again, or copy {name} from https://huggingface.co/{model} "
                f"into DIR/{model.split('/')[1]}/ and set TRIPTYCH_MODELS=DIR."
            ) from error
