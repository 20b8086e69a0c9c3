"""SigLIP 2's text network, in int8 on ONNX Runtime. Searching needs no other model, so it never loads torch."""

from __future__ import annotations

import ctypes
import platform
from functools import partial
from pathlib import Path

import numpy as np
from safetensors import safe_open
from tokenizers import Tokenizer

from ingest.models.onnx_runtime import session_of
from ingest.models.pretrained import SIGLIP, ModelStore
from kg.child_process import ChildProcess, ChildStopped
from kg.protocols import Vector
from ontology.errors import TriptychError

# The model was trained on lower-case text padded to exactly this length, and reads the last token.
_TOKENS = 64


class SentenceNetwork:
    """The tokeniser and the text transformer. Safe to share between threads."""

    def __init__(self, models: ModelStore) -> None:
        load_tokenizer = partial(self._load_tokenizer, models.file(SIGLIP, "tokenizer.json"))
        try:
            with ChildProcess() as child:  # Each half takes two seconds, and holds the GIL.
                self._session = session_of(child.call(_model, models.file(SIGLIP), meanwhile=load_tokenizer))
        except ChildStopped as error:
            raise TriptychError("The text model could not be loaded. Is the machine short of memory?") from error
        _release_freed_memory()
        checkpoint = safe_open(models.file(SIGLIP), "np")
        self._words = checkpoint.get_slice("text_model.embeddings.token_embedding.weight")
        self._positions = checkpoint.get_tensor("text_model.embeddings.position_embedding.weight")

    def _load_tokenizer(self, path: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(path))
        self._tokenizer.enable_truncation(_TOKENS)
        self._tokenizer.enable_padding(length=_TOKENS, pad_id=0)
        _release_freed_memory()

    def __call__(self, sentence: str) -> Vector:
        """A unit vector."""
        words = np.concatenate([self._words[at : at + 1] for at in self._tokenizer.encode(sentence.lower()).ids])
        vector = self._session.run(None, {"input": (words + self._positions)[None]})[0].ravel()
        return vector / np.linalg.norm(vector)


def _model(checkpoint: Path) -> bytes:
    from ingest.models.sentence_graph import Transformer, weight_limit

    return Transformer(checkpoint, _TOKENS, weight_limit()).model()


def _release_freed_memory() -> None:
    # Reading the tokeniser frees 230 MB in small pieces, which glibc would keep.
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
