"""SigLIP 2's text network."""

from __future__ import annotations

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from tokenizers import Tokenizer
from torch import Tensor

from ingest.models.backbones.backend import Backend
from ingest.models.backbones.layers import finite, layer_norm, stored_linear
from ingest.models.backbones.pretrained_weights import PretrainedWeights
from ingest.models.backbones.siglip import Tower
from ingest.models.pretrained import SIGLIP, ModelStore

# The model was trained on lower-case text padded to exactly this length, and reads the last token.
_TOKENS = 64


class SentenceNetwork:
    """The tokeniser and the text transformer."""

    def __init__(self, models: ModelStore, backend: Backend) -> None:
        self._backend = backend
        self._tokenizer = Tokenizer.from_file(str(models.file(SIGLIP, "tokenizer.json")))
        self._tokenizer.enable_truncation(_TOKENS)
        self._tokenizer.enable_padding(length=_TOKENS, pad_id=0)
        self._weights = weights = PretrainedWeights(models.file(SIGLIP))
        self._positions = weights["text_model.embeddings.position_embedding.weight"]
        self._tower = Tower(weights, "text_model", backend, ranges={})
        self._norm = layer_norm(weights, "text_model.final_layer_norm", backend, 1e-6)
        self._head = stored_linear(weights, "text_model.head", backend)

    @torch.no_grad()
    def __call__(self, sentences: Sequence[str]) -> Tensor:
        """One unit vector for each sentence."""
        ids = torch.tensor([self._tokenizer.encode(sentence.lower()).ids for sentence in sentences])
        x = self._weights.rows("text_model.embeddings.token_embedding.weight", ids) + self._positions
        x = self._tower(x.to(self._backend.device, self._backend.dtype))
        return finite(F.normalize(self._head(self._norm(x[:, -1])).float(), dim=-1).cpu(), "SigLIP 2")
