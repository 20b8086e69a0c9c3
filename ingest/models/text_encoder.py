"""SigLIP 2's text side, for search. Importing this loads nothing: the network comes with the first sentence."""

from __future__ import annotations

import threading
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ingest.models.pretrained import ModelStore
from ingest.models.versions import EMBEDDER, model_versions
from kg.protocols import Vector

if TYPE_CHECKING:
    from ingest.models.sentence_network import SentenceNetwork

LABELS_FILE = Path(__file__).with_name("weights") / "class-labels.npz"
"""The embeddings of the built-in classes' labels, which search asks for beside a sentence's own."""


class SiglipTextEncoder:
    """Embeds sentences in the space of the photos' embeddings, and keeps the latest thousand."""

    embedder = EMBEDDER

    def __init__(self, models: ModelStore | None = None) -> None:
        self._models = models or ModelStore()
        self._lock = threading.Lock()
        self._network: SentenceNetwork | None = None
        self._embed = lru_cache(maxsize=1024)(self._embed_anew)

    @property
    def probe_version(self) -> str:
        return model_versions()["tagger"]

    def encode(self, text: str) -> Vector:
        known = _labels().get(text.lower())
        return self._embed(text) if known is None else known.astype(np.float32)

    def class_detector(self, label: str) -> tuple[Vector, float]:
        import torch

        from ingest.models.scene_graph.generator import load_tagger

        text = torch.from_numpy(self.encode(f"a photo of a {label}.") + self.encode(label))
        weights, bias = load_tagger().class_embeddings.detector(text / text.norm())
        return weights.numpy(), bias

    def _embed_anew(self, text: str) -> Vector:
        with self._lock:
            if self._network is None:
                from ingest.models.sentence_network import SentenceNetwork

                self._network = SentenceNetwork(self._models)
        return self._network(text)


@cache
def _labels() -> dict[str, Vector]:
    with np.load(LABELS_FILE) as stored:
        return dict(zip(stored["labels"].tolist(), stored["vectors"], strict=True))
