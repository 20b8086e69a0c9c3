"""The shipped weights, on real photos."""

import numpy as np
import pytest
import torch
from PIL import Image

from ingest.models.backbones.inputs import network_inputs
from ingest.models.pretrained import WEIGHTS
from ingest.models.scene_graph.generator import load_lstm
from ingest.models.scene_graph.label_ids import label_ids
from ingest.models.text_encoder import SiglipTextEncoder


@pytest.fixture(scope="module")
def analyses(analyser, inputs):
    return dict(zip(inputs, analyser.analyse(list(inputs.values())), strict=True))


def kinds(analysis):
    return [kind for thing in analysis.things for kind in (thing.kind, *dict(thing.finer))]


def test_things_are_found_with_and_without_boxes(analyses):
    assert kinds(analyses["cat"]).count("Cat") == 1
    assert {"Cup", "Coffee"} <= set(kinds(analyses["coffee"]))
    assert "Rocket" in kinds(analyses["rocket"])
    assert kinds(analyses["astronaut"]).count("Person") == 1
    assert "Person" not in kinds(analyses["cat"]) + kinds(analyses["coffee"]) + kinds(analyses["motorcycle"])


def test_relations_are_found(analyses):
    def triples(analysis):
        return {(analysis.things[r.subject].kind, r.predicate) for r in analysis.relations}

    assert ("Person", "wears") in triples(analyses["photographer"])
    assert ("Cup", "on") in triples(analyses["coffee"])


def test_a_photo_reads_the_same_alone_and_in_a_batch(analyser, analyses, inputs):
    assert inputs["cat"].detector.shape == inputs["coffee"].detector.shape, "or the detector would not batch them"
    (alone,) = analyser.analyse([inputs["coffee"]])
    assert kinds(alone) == kinds(analyses["coffee"])
    assert alone == analyses["coffee"] or not analyser.backend.int8


@pytest.mark.parametrize(("colour", "size"), [("white", (640, 480)), ("black", (1, 1)), ("red", (4000, 3))])
def test_a_blank_photo_holds_nobody(analyser, colour, size):
    (analysis,) = analyser.analyse([network_inputs(Image.new("RGB", size, colour))])
    assert not analysis.relations
    assert not any(thing.box for thing in analysis.things)
    assert analysis.caption


def test_the_lstm_knows_direction_and_can_say_no_relation():
    lstm = load_lstm()

    def likeliest(subject, thing):
        ends = (torch.tensor([label_ids().classes.number[name]]) for name in (subject, thing))
        scores = lstm.by_words(lstm.encoder(*ends))[0].sigmoid()
        return {name for name, score in zip(label_ids().predicates.names, scores, strict=True) if score > 0.3}

    assert "rides" in likeliest("Person", "Horse")
    assert "rides" not in likeliest("Horse", "Person")
    assert likeliest("Shirt", "Cloud") == set()


def test_a_class_that_no_model_was_trained_on_is_recognised(analyses):
    weights, bias = SiglipTextEncoder().class_detector("launch pad")
    found = {name for name, a in analyses.items() if weights @ np.frombuffer(a.embedding, "<f2") + bias > 0}
    assert found == {"rocket"}


def test_the_shipped_weights_stay_under_40_megabytes():
    assert sum(path.stat().st_size for path in WEIGHTS.iterdir()) < 40_000_000


def test_the_caption_of_a_tiny_picture_is_hedged(analyser, sample_photos):
    (analysis,) = analyser.analyse([network_inputs(Image.open(sample_photos / "cat.jpg").resize((100, 66)))])
    assert analysis.caption == "Possibly a cat."
