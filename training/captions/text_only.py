"""Learns from captions whose photos we lack: makes up a scene graph for them, or pairs them with a similar photo."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import torch
import torch.nn.functional as F
from torch import Tensor

from captioner.grounding import Grammar
from captioner.lexicon import lexicon, part_of
from ingest.models.caption.inputs import FillerSpace, referents_of, salience
from ingest.models.scene_graph.label_ids import label_ids
from ingest.models.scene_graph.result import SceneGraph
from kg.model.analysis import EMBEDDING_SIZE, Relation, Thing
from training.captions.linear_text_encoder import LinearTextEncoder
from training.phrases import links_in, mentions_in, words_of

_NEIGHBOURS = 3
_SHORTLIST = 300


class TextOnlyExamples:
    """Makes training examples from captions alone, with the help of real photos' scene graphs."""

    def __init__(self, encoder: LinearTextEncoder, space: FillerSpace, photos: Sequence[SceneGraph]) -> None:
        self._encode, self._space, self._photos = encoder, space, photos
        self._embeddings = self._centred(photos)
        self._random = random.Random(0)
        classes = label_ids().classes
        boxed = set(label_ids().detected.tolist())
        self._boxed_kind = {
            name: next((classes.names[above] for above in sorted(ancestors & boxed)), None)
            for name, ancestors in zip(classes.names, classes.ancestors, strict=True)
        }

    def synthesise(self, described: Sequence[list[str]]) -> Iterator[SceneGraph]:
        """For each photo's captions, the scene graph that ingest might have made of it."""
        for start in range(0, len(described), 512):
            batch = described[start : start + 512]
            embedded = self._encode([caption for captions in batch for caption in captions]).split(
                list(map(len, batch))
            )
            means = F.normalize(torch.stack([each.mean(0) for each in embedded]), dim=-1)
            nearest = (means.bfloat16() @ self._embeddings.T).topk(min(_NEIGHBOURS, len(self._photos))).indices
            for captions, text_embedding, neighbours in zip(batch, means, nearest.tolist(), strict=True):
                yield self._synthesise(captions, text_embedding, self._random.choice(neighbours))

    def _synthesise(self, captions: list[str], text_embedding: Tensor, neighbour: int) -> SceneGraph:
        """The graph comes from the words. A real photo like it adds the clutter that nobody mentions."""
        chance, real, classes = self._random, self._photos[neighbour], label_ids().classes
        mentions, counts, triples = _parse(captions)
        things: list[Thing] = []
        phrases: list[str] = []
        place: dict[str, int] = {}
        tags = real.tags.float() * 0.3
        for name in sorted(mentions, key=lambda name: (-len(classes.ancestors[classes.number[name]]), name)):
            share = min(len(mentions[name]) / len(captions), 1)
            score, above = min(share + chance.uniform(0.15, 0.6), 0.99), classes.is_a[classes.number[name]]
            tags = torch.maximum(tags, above * score)
            finer = next((at for other, at in place.items() if _is_a(other, name)), None)
            if finer is not None:
                place[name] = finer
            elif chance.random() < 0.55 + share:
                place[name], kind = len(things), self._boxed_kind[name]
                side = chance.uniform(0.15, 0.4) + 0.35 * share
                line = (classes.names[above] for above in sorted(classes.ancestors[classes.number[name]]))
                finest = tuple((step, score) for step in line if kind and step != kind and _is_a(step, kind))
                thing = Thing(kind, 0.97, (0, 0, side, side), finest) if kind else Thing(name, score)
                things += [thing] * (counts[name] if kind else 1)
                phrases += [" ".join(mentions[name])] * (len(things) - len(phrases))
        relations = [
            Relation(place[s], predicate, place[o], chance.uniform(0.3, 0.95))
            for s, predicate, o in triples
            if s in place and o in place and place[s] != place[o] and chance.random() < 0.75
        ]
        whole = F.normalize(text_embedding + 0.5 * self._embeddings[neighbour].float(), dim=0)
        boxed = torch.tensor([thing.box is not None for thing in things])[:, None]
        regions = whole + boxed * self._encode(phrases) if things else torch.zeros(0, EMBEDDING_SIZE)
        synthetic = SceneGraph(
            things=tuple(things),
            relations=tuple(relations),
            contradictions=(),
            hints=(),
            tags=tags,
            embedding=whole + self._space.tensors["embedding.mean"],
            pooled=self._space.tensors["pooled.mean"],
            thing_features=self._features(regions),
            relation_features=self._features(whole.expand(len(relations), -1)),
        )
        kinds = {thing.kind for thing in things}
        clutter = [n for n, t in enumerate(real.things) if t.kind not in kinds and salience(t) < chance.random() * 0.8]
        return replace(
            synthetic,
            things=synthetic.things + tuple(real.things[n] for n in clutter),
            thing_features=torch.cat([synthetic.thing_features, real.thing_features[clutter]]),
        )

    def _features(self, embedded: Tensor) -> Tensor:
        tensors = self._space.tensors
        return torch.cat([embedded + tensors["embedding.mean"], tensors["grid.mean"].expand(len(embedded), -1)], 1)

    def nearest_captions(
        self, photos: Sequence[SceneGraph], captions: Sequence[str], words: Tensor, grammar: Grammar, count: int
    ) -> Iterator[list[int]]:
        """For each photo, the captions nearest to its embedding among those that its graph permits.

        `words` holds each caption's words, padded with END.
        """
        embedded, embeddings = self._encode(captions).bfloat16(), self._centred(photos)
        pending = torch.zeros_like(words)
        for position in range(1, words.shape[1]):
            pending[:, position] = grammar.pending_after(pending[:, position - 1], words[:, position - 1])
        # Some captions are near to a great many photos, and would be paired with all of them.
        popular = torch.cat([(part @ embeddings.T).amax(1) for part in embedded.split(4096)]).float()
        for start in range(0, len(photos), 256):
            nearest = ((embeddings[start : start + 256] @ embedded.T).float() - 0.3 * popular).topk(_SHORTLIST).indices
            for photo, shortlist in zip(photos[start : start + 256], nearest, strict=True):
                allowed = grammar.word_mask(referents_of(photo.things)).allowed
                yield shortlist[allowed[pending[shortlist], words[shortlist]].all(1)][:count].tolist()

    def _centred(self, photos: Sequence[SceneGraph]) -> Tensor:
        embeddings = torch.stack([photo.embedding.float() for photo in photos])
        return F.normalize(embeddings - self._space.tensors["embedding.mean"], dim=-1).bfloat16()


def _is_a(name: str, ancestor: str) -> bool:
    classes = label_ids().classes
    return classes.number[ancestor] in classes.ancestors[classes.number[name]]


def _parse(captions: list[str]) -> tuple[dict[str, list[str]], dict[str, int], list[tuple[str, str, str]]]:
    """The phrases that name each class, how many of it there are, and the triples."""
    phrases: dict[str, list[str]] = {}
    votes: dict[str, Counter[int]] = {}
    triples: list[tuple[str, str, str]] = []
    for caption in captions:
        words = words_of(caption)
        found = mentions_in(words)
        for kind, start, end in found:
            if kind not in label_ids().classes.number:
                continue
            first = start
            while first and (words[first - 1] == "and" or part_of(words[first - 1]) == "describing"):
                first -= 1
            phrases.setdefault(kind, []).append(" ".join(words[first:end]))
            before = words[max(first - 2, 0) : first]
            number = lexicon().get(" ".join(before)) or lexicon().get("".join(before[-1:]))
            noun = lexicon().get(" ".join(words[start:end]))
            count = number.between[0] if number and number.part == "number" else 3 if noun and noun.plural else 1
            votes.setdefault(kind, Counter())[count] += 2 if number and number.part == "number" else 1
        links = links_in(words, found)
        triples += [(str(found[s].kind), predicate, str(found[o].kind)) for s, predicate, o in links]
    return phrases, {kind: vote.most_common(1)[0][0] for kind, vote in votes.items()}, list(dict.fromkeys(triples))
