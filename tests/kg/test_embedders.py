"""Vectors of different models are never compared, however alike their numbers are."""

import pytest

from kg.reader import Reader
from kg.search.searcher import Searcher
from kg.writer import Writer
from tests.scenes import MODELS, WordEncoder, make_scene, photos_matching, unit_vector, write_library

OTHER = MODELS | {"embedder": "another model"}
LIGHTHOUSE = unit_vector("lighthouse")
OURS = make_scene("ours", embedding=0.8 * LIGHTHOUSE + 0.6 * unit_vector("sea"))
UNLIKE = make_scene("unlike")
THEIRS = make_scene("theirs", embedding=LIGHTHOUSE, models=OTHER)


class Encoder(WordEncoder):
    def __init__(self, **origin):
        vars(self).update(origin, probes=0)

    def encode(self, text):
        return LIGHTHOUSE

    def class_detector(self, label):
        self.probes += 1
        return super().class_detector(label)


@pytest.fixture
def reader(tmp_path):
    with Reader(write_library(tmp_path / "library", [OURS, UNLIKE, THEIRS])) as opened:
        yield opened


@pytest.mark.parametrize(("embedder", "first"), [(MODELS["embedder"], OURS), (OTHER["embedder"], THEIRS)])
def test_a_sentence_orders_only_its_own_models_photos(reader, embedder, first):
    results = Searcher(reader, Encoder(embedder=embedder)).search("unicorn")
    assert results.results[0].id == first.id
    assert any("another model" in note for note in results.notes)


def test_similar_photos_are_of_the_same_model(reader):
    assert [hit.id for hit in Searcher(reader).similar(OURS.id)] == [UNLIKE.id]
    assert Searcher(reader).similar(THEIRS.id) == []


def test_a_taught_class_is_found_only_by_a_probe_of_the_photos_model_which_is_made_again_when_stale(reader):
    (reader.layout.ontology / "mine.ttl").write_text("tr:Lighthouse rdfs:subClassOf tr:Building .")
    for encoder, probes_made, found in (
        (Encoder(), 1, OURS),
        (Encoder(), 0, OURS),
        (Encoder(probe_version="a new tagger"), 1, OURS),
        (Encoder(embedder=OTHER["embedder"]), 1, THEIRS),
    ):
        with Writer(reader.layout.root, encoder) as writer:
            writer.reason()
        assert (encoder.probes, photos_matching(reader, "lighthouse")) == (probes_made, {found.id})
