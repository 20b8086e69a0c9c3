import pytest

from kg.model.analysis import Thing
from kg.model.photo import TEXT
from kg.model.picture_text import PictureText, TextLine
from tests.scenes import details, make_scene


def kinds(things, text, width=0.4, height=0.1):
    """Of a photo with these things, on grass, and one line of text."""
    line = TextLine(text, 1.0, ((0, 0), (width, 0), (width, height), (0, height)))
    scene = make_scene("sign", [*things, Thing("Grass", 0.9)], [(0, "on", len(things))], says=[text])
    found = details(scene.with_value(TEXT, PictureText("test", (line,))))
    return {thing["kind"] for thing in found["things"]} - {"Grass"}


@pytest.mark.parametrize(
    ("tag", "text", "size", "stays"),
    [
        ("Dog", "NO DOGS!", (0.4, 0.1), False),
        ("Dog", "Puppies for sale", (0.4, 0.1), False),
        ("Puppy", "Dog", (0.4, 0.1), False),
        ("Lion", "Lion King", (0.4, 0.1), False),
        ("Dog", "Dogma", (0.4, 0.1), True),
        ("Dog", "dog", (0.04, 0.01), True),
        ("Receipt", "RECEIPT", (0.8, 0.2), True),
        ("Beach", "Bondi Beach", (0.2, 0.05), True),
        ("Beach", "BEACH", (0.8, 0.2), False),
    ],
)
def test_a_tag_that_a_sign_spells_is_no_thing(tag, text, size, stays):
    assert kinds([Thing(tag, 0.9)], text, *size) == ({tag} if stays else set())


def test_a_dog_with_a_box_is_a_dog_whatever_the_sign_says():
    assert kinds(["Dog"], "dog") == {"Dog"}


def test_a_rule_can_use_words_and_their_boxes():
    rule = """CONSTRUCT { ?photo tr:tag "top" } WHERE {
        ?photo tr:passage [ rdf:value "Corner Shop" ; tr:region "xywh=percent:10,0,50,10" ; tr:score 0.9 ] }"""
    assert details(make_scene(says=["Corner\nShop"]), rules={"top": rule})["tags"] == ["top"]
    assert details(make_scene(says=["Open", "Corner\nShop"]), rules={"top": rule})["tags"] == []
