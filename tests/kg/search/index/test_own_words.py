"""Words inside names and inside Chinese or Japanese text, and what else a file says of itself."""

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from ingest.places import OfflineGazetteer
from kg.reader import Reader
from kg.search.searcher import Searcher
from kg.search.text import phrase_pattern, split
from tests.scenes import make_scene, photo_id, write_library

ROOT = "/home/quill/Shared pictures"
PHOTOS = {
    "cliffs": {"things": ["Dog"], "path": "Cornwall holiday 2019/IMG_0001.jpg"},
    "club": {"path": "Club orienteering/shared moments/IMG_0002.jpg"},
    "uncle": {"path": "Uncle Fennimore at the regatta.jpg"},
    "boots": {"path": "muddy boots2020.jpg"},
    "plate": {"path": "MA-1952-0001.tif"},
    "other plate": {"path": "MA-1953-0001.tif", "identifier": "XK-77-0412", "creators": ("Imogen Thwaite",)},
    "dumplings": {"things": ["Dog"], "description": "外婆在院子里包饺子"},
    "bread": {"title": "京都のパン屋"},
    "hamburger": {"title": "ハンバーグ", "path": "東京タワーの夜.jpg"},
    "shore": {"places": (40.5749, -73.9786), "sublocation": "Harrowmere pier"},
    "square": {"places": (50.0617, 19.9373), "keywords": ("screenshot",)},
}


@pytest.fixture(scope="module")
def searcher(tmp_path_factory):
    def scene(name, things=(), path=None, places=None, **fields):
        found = OfflineGazetteer().at(*places) if places else ()
        return make_scene(name, list(things), path=f"{ROOT}/{path or 'IMG_9.jpg'}", places=found, **fields)

    scenes = [scene(name, **fields) for name, fields in PHOTOS.items()]
    with Reader(write_library(tmp_path_factory.mktemp("words"), scenes)) as reader:
        yield Searcher(reader)


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("cornwall", ["cliffs"]),
        ("dog in Cornwall", ["cliffs"]),
        ("orienteering", ["club"]),
        ("fennimore", ["uncle"]),
        ("Uncle Fennimore", ["uncle"]),
        ("MA-1952", ["plate"]),
        ("file:boots", ["boots"]),
        ("muddy dog", []),
        ("shared", ["club"]),
        ("quill", []),
        ("饺子", ["dumplings"]),
        ("院饺", []),
        ("パン", ["bread"]),
        ("タワー", ["hamburger"]),
        ("Brooklyn", ["shore"]),
        ("Harrowmere", ["shore"]),
        ("in Cracow", ["square"]),
        ("screenshots", ["square"]),
        ("XK-77", ["other plate"]),
        ("creator:thwaite", ["other plate"]),
    ],
)
def test_what_a_word_finds(searcher, sentence, expected):
    assert {hit.id for hit in searcher.search(sentence).results if hit.match} == set(map(photo_id, expected))


TEXT = st.text("ab1東京パ 、-", max_size=8)


@given(TEXT, TEXT.map(split).filter(bool))
def test_the_pattern_shown_in_sparql_finds_a_phrase_where_the_index_does(text, phrase):
    text += "".join(phrase)[:3]
    words = split(text)
    in_a_row = any(words[at : at + len(phrase)] == phrase for at in range(len(words)))
    assert bool(regex.search(phrase_pattern([[word] for word in phrase]), text)) == in_a_row
