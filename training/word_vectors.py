"""Vectors for the ontology's words: MiniLM's for the LSTM, and SigLIP 2's to compare with photos."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor

from ingest.models.pretrained import ModelStore
from ingest.models.scene_graph.label_ids import label_ids
from ingest.models.sentence_network import SentenceNetwork
from kg.model.analysis import EMBEDDING_SIZE
from ontology.english import with_article
from ontology.vocabulary import Term, builtin_vocabulary

MINILM = "sentence-transformers/all-MiniLM-L6-v2"


class WordVectors:
    """Text embeddings, each computed once and kept in `folder`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def minilm(self, texts: Sequence[str]) -> Tensor:
        return self._cached("minilm", texts, _minilm)

    def siglip(self, texts: Sequence[str]) -> Tensor:
        return self._cached("siglip", texts, _siglip)

    def class_words(self) -> Tensor:
        return self.minilm([term.label for term in label_ids().classes.terms])

    def predicate_words(self) -> Tensor:
        return self.minilm([str(term.participle) for term in label_ids().predicates.terms])

    def class_embeddings(self) -> Tensor:
        prompts = [prompt for term in label_ids().classes.terms for prompt in _class_prompts(term)]
        return F.normalize(self.siglip(prompts).view(len(label_ids().classes), -1, EMBEDDING_SIZE).mean(1), dim=-1)

    def triple_embeddings(self, triples: Sequence[tuple[str, str, str]]) -> Tensor:
        classes, relations = builtin_vocabulary().classes, builtin_vocabulary().relations
        return self.siglip(
            [
                f"a photo of {with_article(classes[s])} {relations[p].participle} {with_article(classes[o])}."
                for s, p, o in triples
            ]
        )

    def _cached(self, model: str, texts: Sequence[str], embed: Callable[[list[str]], Tensor]) -> Tensor:
        path = self._folder / f"{model}-vectors.pt"
        known: dict[str, Tensor] = torch.load(path) if path.exists() else {}
        missing = [text for text in dict.fromkeys(texts) if text not in known]
        for start in range(0, len(missing), 512):
            batch = missing[start : start + 512]
            known.update(zip(batch, torch.cat([embed(batch[i : i + 8]) for i in range(0, len(batch), 8)]), strict=True))
            torch.save(known, path.with_suffix(".part"))
            path.with_suffix(".part").replace(path)
        return torch.stack([known[text] for text in texts])


def _class_prompts(term: Term) -> list[str]:
    # The parent settles which seal, slide or turkey is meant.
    parent = builtin_vocabulary().classes.get(next(iter(term.parents), "Thing"))
    hint = f" ({parent.label})" if parent and parent.name != "Thing" else ""
    return [f"a photo of {with_article(term)}.", f"{term.label}{hint}"]


@cache
def _sentence_network() -> SentenceNetwork:
    return SentenceNetwork(ModelStore())


def _siglip(texts: list[str]) -> Tensor:
    return torch.stack([torch.from_numpy(_sentence_network()(text)) for text in texts])


@cache
def _minilm_model() -> Callable[..., Tensor]:
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(MINILM, device="cpu").encode


def _minilm(texts: list[str]) -> Tensor:
    return _minilm_model()(texts, convert_to_tensor=True, normalize_embeddings=True).clone()
