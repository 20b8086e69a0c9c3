"""Finds the pinned pretrained files: in a folder that the user chose, in the Hugging Face cache, or by download."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from ingest.models.checksums import has_sha256
from ontology.errors import TriptychError

DETR = "facebook/detr-resnet-50"
SIGLIP = "google/siglip2-base-patch16-224"
REVISIONS = {DETR: "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b", SIGLIP: "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"}
"""Our heads, the int8 ranges and every stored embedding depend on exactly these weights."""
WEIGHTS = Path(__file__).parent / "weights"
"""Our own weights, which ship in the package."""


class ModelUnavailable(TriptychError):
    """A pretrained file is missing, is not the pinned one, or could not be downloaded."""


@dataclass(frozen=True)
class PinnedFile:
    """One file of a Hugging Face repository, at the revision in `REVISIONS`."""

    model: str
    name: str
    size: int
    sha256: str

    @property
    def url(self) -> str:
        from huggingface_hub import hf_hub_url

        return hf_hub_url(self.model, self.name, revision=REVISIONS[self.model])

    def is_at(self, path: Path) -> bool:
        return path.is_file() and path.stat().st_size == self.size and has_sha256(path, self.sha256)


PINNED_FILES = (
    PinnedFile(
        DETR, "model.safetensors", 166_587_896, "830f5e2eeaada8c8c8281779dcc8ab12833972eb8514ed0a35be6c1d4420ad81"
    ),
    PinnedFile(
        SIGLIP, "model.safetensors", 1_500_800_904, "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b"
    ),
    PinnedFile(
        SIGLIP, "tokenizer.json", 34_363_039, "cb9140fae3ac5122c972d37adf83e1248471a38147ad76f8215c8872c6fd8322"
    ),
)


def _folder_from_environment() -> Path | None:
    folder = os.environ.get("TRIPTYCH_MODELS")
    return Path(folder).expanduser() if folder else None


def _say_nothing(message: str) -> None:
    """Unlike a lambda, it can be sent to another process."""


@dataclass(frozen=True)
class ModelStore:
    """The source of pretrained files. Each file that it hands out has the pinned hash."""

    folder: Path | None = field(default_factory=_folder_from_environment)
    """Holds `detr-resnet-50/` and `siglip2-base-patch16-224/`. With one, nothing is downloaded."""
    announce: Callable[[str], None] = _say_nothing

    def file(self, model: str, name: str = "model.safetensors") -> Path:
        (pinned,) = (pinned for pinned in PINNED_FILES if (pinned.model, pinned.name) == (model, name))
        if self.folder is None:
            return self._from_cache(pinned)
        path = self.folder / model.split("/")[1] / name
        if not pinned.is_at(path):
            fault = "is damaged, or is of another revision than Triptych needs" if path.is_file() else "is missing"
            raise ModelUnavailable(f"{path} {fault}. Copy it there from {pinned.url}")
        return path

    def fetch_all(self) -> None:
        """Get every file that ingest or search needs, so that both work offline from now on."""
        for pinned in PINNED_FILES:
            self.file(pinned.model, pinned.name)

    def _from_cache(self, pinned: PinnedFile) -> Path:
        from huggingface_hub.constants import HF_HUB_CACHE

        repository = Path(HF_HUB_CACHE, f"models--{pinned.model.replace('/', '--')}")
        target = repository / "snapshots" / REVISIONS[pinned.model] / pinned.name
        # Another revision's copy will do, since a change to the model's README alone makes a revision.
        for path in (target, *sorted(repository.glob(f"snapshots/*/{pinned.name}"))):
            if pinned.is_at(path):
                return path

        from ingest.models.download import download_to_cache

        download_to_cache(pinned, repository, target, self.announce)
        return target
