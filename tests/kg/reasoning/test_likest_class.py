"""The class that a photo clearly looks like, where the tagger missed it."""

import numpy as np
import pytest

from kg.model.analysis import Thing
from kg.model.references import FILE
from tests.kg.corrections.making import corrections
from tests.scenes import MODELS, make_scene, reasoner_for, unit_vector


def looking_like(name):
    """A photo's embedding, which as a real one does leans only a little towards the class."""
    with np.load(FILE) as stored:
        classes = stored["classes"].astype(np.float32)
        own = classes[stored["names"].tolist().index(name)] - classes.mean(0)
    return 0.4 * own / np.linalg.norm(own)


def classes_in(scene, made=()):
    with reasoner_for() as reasoner:
        return [set(thing.stated) for thing in reasoner.derive(scene, made).graph.things]


@pytest.mark.parametrize(
    ("things", "like", "expected"),
    [
        (["Dog"], "Puppy", [{"Dog", "Puppy"}]),
        (["Giraffe"], "Zoo", [{"Giraffe"}, {"Zoo"}]),
        ([Thing("Zoo", 0.6)], "Zoo", [{"Zoo"}]),
        # Only the detector says whether there is a dog, or a person.
        (["Couch"], "Dog", [{"Couch"}]),
        (["Couch"], "Toddler", [{"Couch"}]),
        ([Thing("Person", 0.9, (0, 0, 1, 1), (("Man", 0.9),))], "Toddler", [{"Person", "Man"}]),
    ],
)
def test_it_is_added_unless_the_models_know_better(things, like, expected):
    assert classes_in(make_scene("photo", things, embedding=looking_like(like))) == expected


def test_it_can_be_rejected():
    scene = make_scene("photo", ["Giraffe"], embedding=looking_like("Zoo"))
    assert classes_in(scene, corrections(scene, {"action": "reject-thing", "thing": "l0"})) == [{"Giraffe"}]


def test_another_model_s_embedding_or_a_meaningless_one_adds_nothing():
    assert classes_in(make_scene(embedding=looking_like("Zoo"), models=MODELS | {"embedder": "other"})) == []
    with reasoner_for() as reasoner:
        assert not any(reasoner.derive(make_scene(embedding=unit_vector(seed))).graph.things for seed in range(200))
