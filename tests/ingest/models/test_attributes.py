"""The shipped attribute model, on real photos."""

import numpy as np
import pytest
from PIL import Image, ImageEnhance, ImageFilter, ImageOps

from ingest.models.attributes.network import load_network
from ingest.models.backbones.inputs import network_inputs
from kg.model.analysis import Analysis, Thing
from kg.model.attributes import LIKELY_ATTRIBUTE
from ontology.vocabulary import builtin_vocabulary


@pytest.fixture(scope="module")
def describe(analyser):
    def describing(image, *things):
        photo = network_inputs(image)
        return analyser.describe(
            photo, analyser.patch_tokens([photo])[0], Analysis(things, (), (), "A photo.", b"", {})
        )

    return describing


@pytest.fixture
def sample(sample_photos):
    return lambda name: Image.open(sample_photos / f"{name}.jpg").convert("RGB")


def likely(scores):
    return {name for name, score in scores.items() if score >= LIKELY_ATTRIBUTE}


def test_the_weights_know_every_colour_and_doing_of_the_ontology():
    labels, terms = load_network().labels, builtin_vocabulary().attributes
    assert {*labels.colours, *labels.doings} == {name for name, term in terms.items() if term.group != "photoKind"}
    assert set(labels.photo_kinds) <= terms.keys()


def test_things_get_their_colours_and_doings(describe, sample):
    (motorcycle,) = describe(sample("motorcycle"), Thing("Motorcycle", 0.9, (0.12, 0.13, 0.82, 0.8))).things
    (astronaut,) = describe(sample("astronaut"), Thing("Person", 0.9, (0.03, 0.03, 0.7, 0.97))).things
    assert next(iter(motorcycle.scores)) == "red"
    assert "smiling" in list(astronaut.scores)[:3]
    assert not {"running", "swimming", "orange"} & likely(astronaut.scores)
    assert next(iter(astronaut.garments[0].colours)) == "orange"


@pytest.mark.parametrize("blue_side", [0, 1])
def test_a_garments_colour_goes_to_its_own_wearer(describe, sample, blue_side):
    orange = sample("astronaut").crop((0, 0, 380, 512))
    suit = np.array(orange)
    suit[220:] = suit[220:, :, ::-1]
    pair = Image.new("RGB", (760, 512))
    pair.paste(Image.fromarray(suit), (380 * blue_side, 0))
    pair.paste(orange, (380 * (1 - blue_side), 0))
    people = describe(pair, *(Thing("Person", 0.9, (left, 0.03, 0.48, 0.97)) for left in (0.01, 0.51))).things
    assert likely(people[blue_side].garments[0].colours) == {"blue"}
    assert "blue" not in likely(people[1 - blue_side].garments[0].colours)


@pytest.mark.parametrize(
    ("spoil", "kinds"),
    [
        (lambda image: image, set()),
        (lambda image: image.convert("L").convert("RGB"), {"blackAndWhite"}),
        (lambda image: ImageOps.colorize(image.convert("L"), "black", "white", "#98805f"), {"blackAndWhite"}),
        (lambda image: image.filter(ImageFilter.GaussianBlur(5)), {"blurry"}),
        (lambda image: ImageEnhance.Brightness(image).enhance(0.2), {"dark"}),
    ],
)
def test_spoilt_photos_get_their_kind(describe, sample, spoil, kinds):
    assert likely(describe(spoil(sample("astronaut"))).photo) == kinds


def test_a_regions_vector_tells_the_things_of_one_photo_apart(describe, sample):
    pair = Image.new("RGB", (800, 400))
    for left, name in ((0, "cat"), (400, "coffee")):
        pair.paste(sample(name).resize((400, 400)), (left, 0))
    halves = describe(pair, Thing("Cat", 0.9, (0, 0, 0.5, 1)), Thing("Cup", 0.9, (0.5, 0, 0.5, 1))).things
    alone = [describe(sample(name), Thing("Cat", 0.9, (0, 0, 1, 1))).things[0] for name in ("cat", "coffee")]
    left, right = (np.array([np.frombuffer(t.region, np.int8) for t in each], float) for each in (halves, alone))
    assert (left @ (right / np.linalg.norm(right, axis=1, keepdims=True)).T).argmax(1).tolist() == [0, 1]


@pytest.mark.parametrize("size", [(1, 1), (4000, 3)])
def test_a_blank_picture_with_a_flat_box_is_described(describe, size):
    found = describe(Image.new("RGB", size, "black"), Thing("Person", 0.9, (0, 0.5, 1, 0.01)), Thing("Sky", 0.6))
    assert "dark" in likely(found.photo)
    assert all(0 <= score <= 1 for thing in found.things for score in thing.scores.values())
