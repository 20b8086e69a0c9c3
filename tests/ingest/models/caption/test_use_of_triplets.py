"""The shipped decoders do use their triplets, roles included: people's captions are likelier with the right ones."""

from collections import defaultdict
from dataclasses import replace

import pytest
import torch
import torch.nn.functional as F
from torch.nn.utils.rnn import pad_sequence

from captioner.beam import UNKNOWN
from captioner.grounding import END
from ingest.models.backbones.backend import FP32
from ingest.models.backbones.backend_choice import choose_backend
from ingest.models.backbones.inputs import network_inputs
from ingest.models.backbones.networks import Networks
from ingest.models.caption.captioner import Captioner
from ingest.models.pretrained import ModelStore
from ingest.models.scene_graph.generator import SceneGraphGenerator
from ingest.models.versions import CAPTIONERS
from training.captions.tokens import words_in
from training.photos import flickr_photos

PADDING = -100


@pytest.fixture(scope="module")
def described(shared_data):
    """The scene graphs of Flickr8k test photos, which no model was trained on, and each one's five captions."""
    photos = [photo for photo in flickr_photos(shared_data / "train") if photo.split == "test"][:20]
    captions = defaultdict(list)
    for line in (shared_data / "train/flickr8k/Flickr8k.token.txt").read_text("utf-8").splitlines():
        name, caption = line.split("\t")
        captions[name.partition(".")[0]].append(caption)
    backend = choose_backend("cpu")
    networks, generate = Networks(ModelStore(), backend), SceneGraphGenerator(ModelStore(), backend)
    images = [photo.open().resize((round(400 * photo.aspect), 400)) for photo in photos]
    graphs = [generate(maps) for maps in networks([*map(network_inputs, images)])]
    return graphs, [captions[photo.path.stem] for photo in photos]


@torch.no_grad()
def loss(captioner, batch, captions):
    """The cross-entropy of a word of the human captions. No word mask takes part."""
    number = defaultdict(lambda: UNKNOWN, {word: n for n, word in enumerate(captioner.grammar.words)})
    rows = [torch.tensor([END, *(number[word] for word in words_in(text)), END]) for five in captions for text in five]
    words = pad_sequence(rows, batch_first=True, padding_value=PADDING)
    logits = captioner.decoder(batch._make(part.repeat_interleave(5, 0) for part in batch), words[:, :-1].clamp_min(0))
    return float(F.cross_entropy(logits.transpose(1, 2), words[:, 1:], ignore_index=PADDING))


def reversed_relations(graph):
    return replace(graph, relations=tuple(replace(r, subject=r.object, object=r.subject) for r in graph.relations))


@pytest.mark.parametrize("name", CAPTIONERS)
def test_human_captions_are_likelier_under_a_photos_own_triplets(described, name):
    (graphs, captions), captioner = described, Captioner(name, FP32)
    own = captioner.batch(graphs)
    of_another_photo = own._replace(triplets=own.triplets.roll(1, 0), present=own.present.roll(1, 0))
    with_roles_swapped = captioner.batch([*map(reversed_relations, graphs)])
    right, other, swapped = (loss(captioner, batch, captions) for batch in (own, of_another_photo, with_roles_swapped))
    assert right < 2.6
    assert other > right + 0.4
    assert swapped > right + 0.01
