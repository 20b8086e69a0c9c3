"""The shipped captioners, on real photos and on made-up graphs."""

import re
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import pytest
import torch
import torch.nn.functional as F
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from captioner.lexicon import lexicon
from captioner.thresholds import MOST_TRIPLETS
from ingest.models.analyser import Analyser
from ingest.models.backbones.backend import FP32
from ingest.models.backbones.inputs import network_inputs
from ingest.models.caption.captioner import Captioner, load_shared
from ingest.models.pretrained import WEIGHTS, ModelStore
from ingest.models.scene_graph.label_ids import label_ids
from ingest.models.scene_graph.result import REGION_FEATURES, SceneGraph
from ingest.models.versions import CAPTIONERS
from kg.model.analysis import EMBEDDING_SIZE, Relation, Thing
from ontology.errors import TriptychError
from ontology.vocabulary import builtin_vocabulary
from training.captions.tokens import words_in

BOX = (0.1, 0.1, 0.6, 0.6)


@cache
def captioner(name=None):
    return Captioner(name, FP32)


def scene_graph_of(things, relations=(), seed=0):
    noise = torch.Generator().manual_seed(seed)
    tags = torch.zeros(len(label_ids().classes))
    for thing in things:
        tags[label_ids().classes.number[thing.kind]] = thing.score
    embedding, pooled, of_things, of_relations = (
        F.normalize(torch.randn(shape, generator=noise), dim=-1)
        for shape in ((EMBEDDING_SIZE,), (2048,), (len(things), REGION_FEATURES), (len(relations), REGION_FEATURES))
    )
    return SceneGraph(tuple(things), tuple(relations), (), (), tags, embedding, pooled, of_things, of_relations)


@st.composite
def scene_graphs(draw):
    kinds = st.sampled_from(["Person", "Dog", "Car", "Pizza"]) | st.sampled_from(label_ids().classes.names)
    thing = st.builds(Thing, kinds, st.floats(0.4, 1), st.sampled_from([None, BOX, (0, 0, 0.01, 0.01)]))
    things = draw(st.lists(thing, max_size=25))
    end = st.integers(0, max(len(things) - 1, 0))
    relation = st.builds(Relation, end, st.sampled_from(label_ids().predicates.names), end, st.floats(0.4, 1))
    return scene_graph_of(things, draw(st.lists(relation, max_size=30 if things else 0)), draw(st.integers(0, 99)))


@pytest.mark.parametrize("name", CAPTIONERS)
@settings(max_examples=25)
@given(batch=st.lists(scene_graphs(), min_size=1, max_size=4))
def test_any_graph_gets_a_clean_sentence_that_names_only_its_things(name, batch):
    for scene_graph, caption in zip(batch, captioner(name)(batch), strict=True):
        assert re.fullmatch(r"[A-Z][A-Za-z ,'-]*[A-Za-z]\.", caption)
        there = {kind for thing in scene_graph.things for kind in builtin_vocabulary().classes[thing.kind].ancestors}
        # A thing's own name is always true of it, even a mouth with no owner in sight.
        classes = [builtin_vocabulary().classes[thing.kind] for thing in scene_graph.things]
        own_names = {word for term in classes for word in words_in(f"a {term.label} and {term.plural or term.label}")}
        for word in set(words_in(caption)) - {"possibly", "photo"} - own_names:
            entry = lexicon()[word]
            assert all(there.intersection(wanted) for wanted in (entry.names, entry.needs) if wanted), caption


@pytest.mark.parametrize(
    ("things", "caption"),
    [
        ([], "A photo."),
        ([Thing("Statue", 0.55), Thing("Leaf", 0.5)], "Possibly a statue."),
        ([Thing("Ladybug", 0.98, BOX)], "A ladybug."),
        ([Thing("Lime", 0.95, BOX)] * 3, "Limes."),
        ([Thing("Aurora", 0.95), Thing("Glacier", 0.9), Thing("Tent", 0.5)], "An aurora and a glacier."),
    ],
)
def test_a_doubtful_or_unfamiliar_graph_gets_few_words(things, caption):
    assert captioner()([scene_graph_of(things)]) == [caption]


def test_a_rare_animal_is_called_by_its_name_only_where_that_is_sure():
    sure, unsure = (scene_graph_of([Thing("Bird", 0.99, BOX, (("Peacock", score),))]) for score in (0.95, 0.55))
    assert ["peacock" in caption for caption in captioner()([sure, unsure])] == [True, False]


def test_a_speck_is_named_and_not_described():
    speck = Thing("Bird", 0.9, (0.8, 0.9, 0.03, 0.06), (("Penguin", 0.9),))
    assert captioner()([scene_graph_of([speck, Thing("Sky", 0.9)])]) == ["A bird."]


def test_triplets_are_capped_and_never_absent():
    space, _ = load_shared(WEIGHTS)
    crowded = [Thing(name, 0.9, BOX) for name in label_ids().classes.names[:40]]
    graphs = [([], []), (crowded[:1], []), (crowded, [Relation(n, "nextTo", n + 1, 0.8) for n in range(30)])]
    assert [len(space(scene_graph_of(*graph)).triplets) for graph in graphs] == [1, 1, MOST_TRIPLETS]


def test_a_caption_depends_on_neither_its_batch_nor_other_threads():
    kinds = ["Dog", "Horse", "Person", "Bus", "Cake", "Boat"]
    batch = [scene_graph_of([Thing(kind, 0.95, BOX) for kind in kinds[n:]], seed=n) for n in range(len(kinds))]
    with ThreadPoolExecutor(3) as pool:
        alone = list(pool.map(lambda scene_graph: captioner()([scene_graph])[0], batch))
    assert captioner()(batch) == alone
    assert captioner()([]) == []


def test_an_unknown_captioner_is_refused_by_name():
    with pytest.raises(TriptychError, match="no captioner called lstm"):
        Captioner("lstm", FP32)


@pytest.mark.parametrize("name", CAPTIONERS)
def test_real_photos_are_captioned_with_their_subject(name, sample_photos):
    subjects = {"cat": "cat", "coffee": "cup|coffee", "motorcycle": "motorcycle|bike"}
    photos = [network_inputs(Image.open(sample_photos / f"{stem}.jpg")) for stem in subjects]
    for subject, analysis in zip(subjects.values(), Analyser(ModelStore(), "cpu", name).analyse(photos), strict=True):
        assert re.search(rf"\b({subject})\b", analysis.caption)
        assert not re.search(r"\b(man|woman|person|dog)\b", analysis.caption)
