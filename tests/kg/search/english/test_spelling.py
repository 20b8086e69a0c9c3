import json
import random

import pytest

from kg.reader import Reader
from kg.search.english.dictionary import is_english
from kg.search.english.parse import parse
from kg.search.english.spelling import typos_in
from kg.search.english.tokeniser import phrases_of
from kg.search.searcher import Searcher
from tests.scenes import make_scene, write_library


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("dog wihtout people", "dog without people"),
        ("Poeple on a bycicle", "people on a bicycle"),
        ("teh dog adn a yelow car", "the dog and a yellow car"),
        ("dog in Tbilsi befor Septmber 2019", "dog in Tbilisi before september 2019"),
        ("horse in malgaa", "horse in Málaga"),
        ("womna's hat, not in zuirch", "woman's hat, not in Zürich"),
        ("man riding an elefant", "man riding an elephant"),
        ("at laest two dogs", "at least two dogs"),
        ("dog runing", "dog running"),
        ("a swiming boy", "a swimming boy"),
    ],
)
def test_a_typo_is_searched_as_the_word_meant(searcher, typed, meant):
    found = searcher.search(typed)
    assert (found.query, found.respelling.typed) == (meant, typed)
    assert found.tree == searcher.search(meant).tree
    insisted = searcher.search(typed, as_typed=True)
    assert insisted.respelling is None and insisted.tree != found.tree
    assert searcher.search(found.respelling.query).tree == insisted.tree


@pytest.mark.parametrize(
    "typed",
    [
        "a hose and a doe in a dell",
        "selfie with a labradoodle and a snowcat",
        "a colourful neighbour in pyjamas",
        "hund am strand",
        "Zwei Elefanten im Garten",
        "un chien et une girafe",
        "perro en la playa",
        '"wihtout"',
        "word:hrose keyword:poeple",
        "img4 x9z",
        "a traveling man shoveling",
    ],
)
def test_a_real_word_or_a_forced_one_is_left(searcher, typed):
    assert searcher.search(typed).respelling is None


def test_a_word_that_the_library_holds_is_left(tmp_path):
    scenes = [make_scene("band", keywords=("Hrose",), people=("Womna Lee",), path="/photos/bycicle/1.jpg")]
    with Reader(write_library(tmp_path, [*scenes, make_scene("other")])) as reader:
        for word in ("hrose", "womna", "bycicle"):
            found = Searcher(reader).search(word)
            assert (found.respelling, found.total) == (None, 1)


def test_two_swapped_letters_in_a_things_name_are_mended(library_names):
    rng, right, tried = random.Random(0), 0, 0
    for word in sorted({kind.label for kind in library_names.lexicon.classes.values() if kind.label.isalpha()})[::4]:
        at = rng.randrange(len(word) - 1)
        typo = word[:at] + word[at + 1] + word[at] + word[at + 2 :]
        if len(word) > 4 and typo != word and not is_english(typo):
            tried, right = tried + 1, right + (parse(f"with the {typo}", library_names).sentence == f"with the {word}")
    assert right >= 0.95 * tried > 50


def test_no_word_of_a_sentence_in_another_language_is_changed(library_names, shared_data):
    sentences = [one["query"] for one in json.loads((shared_data / "search/everyday/languages.json").read_bytes())]
    assert [text for text in sentences if typos_in(phrases_of(text, library_names, []), library_names, [])] == []
