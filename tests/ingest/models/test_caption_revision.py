import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from captioner.lexicon import lexicon
from captioner.wording import sentence_of
from ingest.models.attributes.caption import revised_caption
from kg.model.analysis import Analysis, Thing
from kg.model.attributes import Garment, ThingAttributes


def wearing(colour):
    return (Garment("Shirt", (0, 0, 1, 1), {"Clothing": 0.9, "Shirt": 0.8}, {colour: 0.95}),)


PUG = "Dog", {"black": 0.95, "white": 0.1, "standing": 0.8}
COLLIE = "Dog", {"white": 0.95, "black": 0.9, "running": 0.9}
VAGUE_DOG = "Dog", {"brown": 0.3, "tan": 0.3, "sitting": 0.4}
MAN, WOMAN = ("Man", {}, wearing("orange")), ("Woman", {}, wearing("grey"))


def revised(caption, *things):
    boxed = [(kind, (0, 0, 1 / n, 1), *rest) for n, (kind, *rest) in enumerate(things, 1)]
    analysis = Analysis(tuple(Thing(kind, 0.9, box) for kind, box, *_ in boxed), (), (), caption, b"", {})
    return revised_caption(analysis, [ThingAttributes(*thing) for thing in boxed])


@pytest.mark.parametrize(
    ("caption", "things", "expected"),
    [
        ("A black and white dog.", [PUG], "A black dog."),
        ("A small dog on a leash.", [PUG], "A small black dog on a leash."),
        ("A brown dog and a brown dog.", [PUG, COLLIE], "A black dog and a black and white dog."),
        ("A large white dog is sitting on a blue couch.", [VAGUE_DOG], "A large dog is sitting on a couch."),
        (
            "A woman in a red shirt and a man in a blue shirt.",
            [MAN, WOMAN],
            "A woman in a gray shirt and a man in an orange shirt.",
        ),
        ("A man in red is smiling.", [MAN], "A man in orange is smiling."),
        ("A dog runs through the grass.", [PUG], "A black dog stands in the grass."),
        ("Two dogs are running on the beach.", [PUG, COLLIE], "Two dogs are running on the beach."),
        ("A dog playing with a ball.", [VAGUE_DOG], "A dog playing with a ball."),
        ("A teddy bear laying on top of each other.", [], "A teddy bear."),
        ("Two cats sitting next to each other.", [], "Two cats sitting next to each other."),
        ("An apple and an orange on a table.", [], "An apple and an orange on a table."),
        ("A close up of an orange.", [], "A close up of an orange."),
        ("A man in a white T-shirt next to a TV.", [], "A man in a T-shirt next to a TV."),
    ],
)
def test_a_caption_takes_the_graphs_colours_and_doings(caption, things, expected):
    assert revised(caption, *things) == expected


_COLOURS = ["black", "white", "red", "orange", "and", "a", "in", "dog", "shirt", "man", "runs", "through"]


@given(st.lists(st.sampled_from(_COLOURS) | st.sampled_from(sorted(lexicon())), max_size=10))
def test_any_sentence_keeps_the_things_that_it_names(words):
    caption = sentence_of(["a", "dog", *words])

    def nouns(text):
        return re.findall(r"\b(?:dog|shirt|man)\b", text)

    assert nouns(revised(caption, PUG, MAN)) == nouns(caption)
