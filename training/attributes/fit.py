"""Trains the attribute model on Flickr8k's training photos, with Flickr30k Entities' boxes and captions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from ingest.models.attributes.features import Patches
from ingest.models.attributes.garments import part_of
from ingest.models.attributes.network import PARTS, WEIGHTS_FILE, AttributeLabels, AttributeNetwork, TextHead
from ingest.models.backbones.inputs import network_inputs
from ingest.models.backbones.siglip import AttentionPool
from ingest.models.scene_graph.label_ids import label_ids
from ontology.vocabulary import builtin_vocabulary
from training.attributes.examples import Examples, gather_examples
from training.attributes.heads import fit_head
from training.attributes.labels import LabelledBox, labelled_boxes
from training.attributes.locator import fit_locator
from training.attributes.photo_kinds import PHOTO_KINDS, fit_photo_kinds
from training.data import TrainingData
from training.fitting import write_weights
from training.word_vectors import WordVectors


def blank_network(class_texts: Mapping[str, Tensor], vectors: WordVectors) -> AttributeNetwork:
    """Untrained, but for the text vectors of its labels."""
    torch.manual_seed(0)
    vocabulary = builtin_vocabulary()
    colours, doings = ([n for n, t in vocabulary.attributes.items() if t.group == g] for g in ("colour", "doing"))
    classes = [kind for kind in class_texts if vocabulary.applies(colours[0], kind)]
    garments = [kind for kind in classes if part_of(kind) and kind != "Clothing"]
    network = AttributeNetwork(AttributeLabels(classes, colours, doings, garments, PHOTO_KINDS))
    texts = torch.stack([class_texts[kind] for kind in classes])
    network.class_texts.copy_(texts - texts.mean(0))
    network.class_traits.copy_(torch.linalg.svd(network.class_texts, full_matrices=False).Vh[:8].T)

    def prompted(words: Sequence[str], *templates: str) -> Tensor:
        found = vectors.siglip([template.format(word) for word in words for template in templates])
        mean = F.normalize(found.view(len(words), len(templates), -1).mean(1), dim=-1)
        return mean - mean.mean(0)

    worn = [vocabulary.classes[kind].label for kind in garments]
    network.colour.texts.copy_(prompted(colours, "a photo of something {}.", "{} clothes", "the color {}"))
    network.doing.texts.copy_(prompted(doings, "a photo of a person {}.", "a photo of an animal {}.", "{}"))
    network.garment.texts.copy_(prompted(worn, "a photo of a person wearing {}.", "{}"))
    for head, kind in zip(network.worn, PARTS.values(), strict=True):
        head.get_buffer("texts").copy_(network.garment.texts[garments.index(kind)])
    return network


def fit_heads(network: AttributeNetwork, examples: Mapping[str, Examples]) -> None:
    for name, found in sorted(examples.items()):
        head = network.get_submodule(name)
        assert isinstance(head, TextHead)
        _report(name, fit_head(head, found))


def fit_attributes(
    network: AttributeNetwork,
    pool: AttentionPool,
    patches: Mapping[str, Patches],
    labels: Mapping[str, Sequence[LabelledBox]],
) -> None:
    fit_locator(network, patches, labels)
    fit_heads(network, gather_examples(network, pool, patches, labels))
    _report("photo kinds", fit_photo_kinds(network.photo_kind, [photo.pixels for photo in patches.values()]))


def train_attributes(data: TrainingData) -> None:
    """Writes the weights, from the cached features of the photos that have boxes."""
    photos = [photo for photo in data.photos if photo.key in data.descriptions and data.descriptions[photo.key].boxes]
    patches = {
        photo.key: Patches(
            data.features[photo.key].tokens.half(),
            torch.from_numpy(network_inputs(photo.open()).embedder),
            data.descriptions[photo.key].aspect,
        )
        for photo in photos
    }
    class_texts = dict(zip(label_ids().classes.names, data.vectors.class_embeddings(), strict=True))
    network = blank_network(class_texts, data.vectors)
    fit_attributes(network, data.pool, patches, {key: labelled_boxes(data.descriptions[key]) for key in patches})
    write_weights(WEIGHTS_FILE, network.state_dict(), network.labels._asdict())


def _report(name: str, scores: Mapping[str, float]) -> None:
    print(
        f"  {name}, held out: " + ", ".join(f"{metric} {round(score, 3)}" for metric, score in scores.items()),
        flush=True,
    )
