"""Turns a corpus into what the decoders train on: each photo's inputs, its captions, and how often to show each."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import torch
import torch.nn.functional as F
from torch import Tensor

from captioner.beam import UNKNOWN
from captioner.grounding import END, Grammar
from captioner.lexicon import lexicon, part_of
from ingest.models.caption.inputs import FillerSpace, PhotoInputs
from ingest.models.scene_graph.label_ids import label_ids
from ingest.models.scene_graph.result import SceneGraph
from kg.model.analysis import EMBEDDING_SIZE
from training.captions.corpus import CaptionCorpus
from training.captions.linear_text_encoder import LinearTextEncoder, sample_to_embed
from training.captions.text_only import TextOnlyExamples
from training.captions.tokens import MOST_WORDS, build_grammar, words_in
from training.word_vectors import WordVectors

SHARES = {"photos": 0.34, "nearest": 0.15, "coco": 0.33, "flickr30k": 0.16, "factual": 0.02}
"""Of the captions shown in training. A corpus that lacks some sources shares their part among the others."""
GRID_AXES, POOLED_AXES = 32, 64
"""The detector's features come last in a filler, and last in the photo's vector, in this many dimensions."""
_EMBEDDING_AXES, _WORD_AXES = 192, 128
_EMBEDDED_SENTENCES = 5000


@dataclass
class CaptionExamples:
    """The decoders' training set: each photo's inputs, and captions as word numbers with their sampling weights."""

    photos: list[PhotoInputs] = field(default_factory=list)
    captions: list[list[int]] = field(default_factory=list)
    owners: list[int] = field(default_factory=list)
    """Each caption's photo."""
    weights: list[float] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)

    def odds(self) -> Tensor:
        totals: Counter[str] = Counter()
        for source, weight in zip(self.sources, self.weights, strict=True):
            totals[source] += weight  # type: ignore[assignment]
        return torch.tensor([SHARES[s] * w / totals[s] for s, w in zip(self.sources, self.weights, strict=True)])


def prepare(
    corpus: CaptionCorpus, scene_graphs: Mapping[str, SceneGraph], vectors: WordVectors, texts: WordVectors, words: int
) -> tuple[FillerSpace, Grammar, CaptionExamples]:
    """`vectors` holds the ontology's words, and `texts` the embedded sample of captions."""
    keys = corpus.captioned("train")
    sources = {"photos": [corpus.captions[key] for key in keys], **corpus.text_only}
    spelled = {source: [[words_in(text) for text in photo] for photo in sources[source]] for source in sources}
    grammar = build_grammar([s for photos in spelled.values() for photo in photos for s in photo if s], words)
    index = {word: n for n, word in enumerate(grammar.words)}
    real = [scene_graphs[key] for key in (*keys, *corpus.uncaptioned())]
    encoder = LinearTextEncoder(sample_to_embed(_sentence_pool(sources), _EMBEDDED_SENTENCES, seed=0), texts)
    space = _fit_space(real, encoder, vectors)
    examples = CaptionExamples()

    def add(source: str, photos: Iterable[SceneGraph], captions: Iterable[list[list[str]]]) -> None:
        for scene_graph, sentences in zip(photos, captions, strict=True):
            for sentence, weight in zip(sentences, _weights(sentences), strict=True):
                if sentence:
                    examples.captions.append([index.get(word, UNKNOWN) for word in sentence])
                    examples.owners.append(len(examples.photos))
                    examples.weights.append(weight)
                    examples.sources.append(source)
            fillers, triplets, v, s_e = space(scene_graph)
            examples.photos.append(PhotoInputs(fillers.bfloat16(), triplets, v.bfloat16(), s_e.bfloat16()))

    add("photos", real[: len(keys)], spelled["photos"])
    from_text = TextOnlyExamples(encoder, space, real)
    for source, described in corpus.text_only.items():
        add(source, from_text.synthesise(described), spelled[source])
    if uncaptioned := real[len(keys) :]:
        pool = {
            tuple(sentence): text
            for photo, sentences in zip(corpus.text_only["coco"], spelled["coco"], strict=True)
            for text, sentence in zip(photo, sentences, strict=True)
            if len(sentence) > 3 and all(word in index and word in lexicon() for word in sentence)
        }
        padded = torch.tensor([[*map(index.__getitem__, s), *[END] * (MOST_WORDS - len(s))] for s in pool])
        sayable = [list(sentence) for sentence in pool]
        chosen = from_text.nearest_captions(uncaptioned, list(pool.values()), padded, grammar, count=8)
        add("nearest", uncaptioned, ([sayable[n] for n in each] for each in chosen))
    return space, grammar, examples


def _sentence_pool(sources: Mapping[str, list[list[str]]]) -> list[str]:
    """All of COCO's captions, whose world is the widest, and one for each photo of the other text-only sets."""
    widest = "coco" if "coco" in sources else "photos"
    others = [photo[-1] for source in sources.keys() - {widest, "photos"} for photo in sources[source]]
    return [text for photo in sources[widest] for text in photo] + others


def _weights(sentences: list[list[str]]) -> list[float]:
    """Favours the caption that says what the photo's other captions say, in words that we may use."""
    content = [{word for word in sentence if part_of(word) != "joining"} for sentence in sentences]
    votes = Counter(word for words in content for word in words)
    agreement = [sum(votes[word] - 1 for word in words) / (len(words) + 1) for words in content]
    mean = sum(agreement) / max(len(agreement), 1)
    return [
        (0.2 + share) / (0.2 + mean) * 0.7 ** sum(word not in lexicon() for word in words)
        for share, words in zip(agreement, content, strict=True)
    ]


def _fit_space(scene_graphs: Sequence[SceneGraph], encoder: LinearTextEncoder, vectors: WordVectors) -> FillerSpace:
    tensors = {"embedding.mean": torch.stack([r.embedding.float() for r in scene_graphs]).mean(0)}
    tensors["embedding.axes"] = encoder.axes[:, :_EMBEDDING_AXES]
    sample = scene_graphs[:: 1 + len(scene_graphs) // 4000]
    grid = torch.cat([scene_graph.thing_features[:, EMBEDDING_SIZE:] for scene_graph in sample])
    tensors["grid.mean"], tensors["grid.axes"] = _principal(grid, GRID_AXES)
    tensors["pooled.mean"], tensors["pooled.axes"] = _principal(torch.stack([r.pooled for r in sample]), POOLED_AXES)
    meanings = torch.cat([vectors.class_words(), vectors.predicate_words()])
    mean, axes = _principal(meanings, _WORD_AXES)
    tensors["words"] = F.normalize((meanings - mean) @ axes, dim=-1) * _WORD_AXES**0.5
    # Rounded now as they will be in the file, so that training sees what ingest will.
    rounded = {name: tensor.half().float() for name, tensor in tensors.items()}
    return FillerSpace(rounded, label_ids().classes.names, label_ids().predicates.names)


def _principal(rows: Tensor, count: int) -> tuple[Tensor, Tensor]:
    mean = rows.float().mean(0)
    axes = torch.svd_lowrank(rows.float() - mean, q=2 * count)[2][:, :count]
    return mean, F.pad(axes, (0, count - axes.shape[1]))
