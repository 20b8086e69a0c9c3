"""Which models to run and how, in a form that can be passed around before torch is imported."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from ingest.models.pretrained import ModelStore
from kg.garbage_collection import collecting_seldom

if TYPE_CHECKING:
    from ingest.models.analyser import Analyser


@dataclass(frozen=True)
class ModelOptions:
    """The user's choices of models, device and precision."""

    store: ModelStore
    device: str = "auto"
    captioner: str | None = None
    precision: str = "auto"

    def load(self) -> Analyser:
        return loaded_analyser(self.store.folder, self.device, self.captioner, self.precision)

    def for_another_process(self, device: str) -> ModelOptions:
        """Without the caller's `announce`, which could not be sent there."""
        return replace(self, store=ModelStore(self.store.folder), device=device)


@lru_cache(maxsize=1)
def loaded_analyser(folder: Path | None, device: str, captioner: str | None, precision: str) -> Analyser:
    """Kept for the next ingest in this process."""
    with collecting_seldom():
        from ingest.models.analyser import Analyser

        return Analyser(ModelStore(folder), device, captioner, precision)
