import pytest

from kg.reader import Reader
from kg.search.searcher import Searcher
from ontology.namespaces import PREFIXES
from tests.scenes import SEOUL, details, make_scene, photo_id, write_library

SCENES = {
    "sign": {"says": ["Paris", "DOG", "Seoul", "seaweed"]},
    "beach": {"things": ["Beach", "Dog"], "says": ["NO DOGS", "BIG SALE"], "taken": "2019-07-04"},
    "hotel": {"says": ["STAR GUEST\nHOUSE", "Café Größe", "星華旅店"], "places": SEOUL},
    "stall": {"things": ["Person"], "says": ["HOT DOG", "a book", "hrose"]},
    "receipt": {"things": ["Document"], "says": ["IKEA", "Billy 49.00", "Total", "21264"], "taken": "2021-03-01"},
    "bike": {"things": ["Motorcycle"], "says": ["YAMAHA"]},
    "poster": {"says": ["Yamaha", "Big sale"], "taken": "2021-03-01"},
    "titled": {"title": "Yamaha in Paris"},
}
NAMES = {photo_id(name): name for name in SCENES}
EVERY = set(SCENES)


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    root = write_library(tmp_path_factory.mktemp("words") / "library", [make_scene(n, **s) for n, s in SCENES.items()])
    with Reader(root) as opened:
        yield opened


def matches(results):
    return {NAMES[hit.id] for hit in results.results if hit.match}


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("ikea", {"receipt"}),
        ("21264", {"receipt"}),
        ("yamaha", {"bike", "poster", "titled"}),
        ("yamaha in 2021", {"poster"}),
        ("star guest house", {"hotel"}),
        ("photos of star guest house", {"hotel"}),
        ("cafe grosse", {"hotel"}),
        ("旅店", {"hotel"}),
        ("hrose", {"stall"}),
        ("ikea receipt", {"receipt"}),
        ("receipt from ikea", {"receipt"}),
        ("ikea billy", {"receipt"}),
        ("yamaha motorcycle", {"bike"}),
        ('"dog"', {"sign", "stall"}),
        ('"49.00"', {"receipt"}),
        ('"ikea billy"', set()),
        ("text:yamaha", {"bike", "poster", "titled"}),
        ("says:yamaha", {"bike", "poster"}),
        ("own:yamaha", {"titled"}),
        ("sign that says Paris", {"sign"}),
        ("a sign saying no dogs", {"beach"}),
        ("photos of a sign that reads 'hot dog'", {"stall"}),
        ("sign that says big sale in 2021", {"poster"}),
        ("a motorcycle that says yamaha", {"bike"}),
        ("photos with the word total", {"receipt"}),
        ("the word dog", {"sign", "stall", "beach"}),
        ('a dog, without a sign that says "no dogs"', set()),
        ("sign that says nothing of the kind", set()),
        ("has:text", EVERY - {"titled"}),
        # What is only written is no thing, place or absence.
        ("dog", {"beach"}),
        ("a dog", {"beach"}),
        ("hot dog", set()),
        ("in Seoul", {"hotel"}),
        ("Seoul", {"hotel"}),
        ("in Paris or in Seoul", {"titled", "hotel"}),
        ("no dogs", EVERY - {"beach"}),
        ("without seaweed", EVERY),
        ("a big dog", set()),
        ("a person reading a book", set()),
    ],
)
def test_what_a_sentence_finds_and_so_do_its_tree_and_its_sparql(reader, sentence, expected):
    searcher = Searcher(reader)
    found = searcher.search(sentence)
    assert (matches(found), found.respelling) == (expected, None)
    from_tree = searcher.search(found.tree)
    assert matches(from_tree) == expected
    assert {name for name in SCENES if searcher.evidence(photo_id(name), sentence).match} == expected
    if "looksLike" not in found.sparql:
        with reader.view() as view:
            rows = view.store.query(found.sparql, prefixes=PREFIXES, use_default_graph_as_union=True)
            assert {NAMES[row[0].value[-16:]] for row in rows} == expected
    assert matches(searcher.search(from_tree.query)) == expected


@pytest.mark.parametrize(("sentence", "expected"), [("dog", {"sign", "stall", "beach"}), ("no dogs", {"beach"})])
def test_a_chip_offers_the_pictures_that_have_the_words(reader, sentence, expected):
    searcher = Searcher(reader)
    (offer,) = [one for chip in searcher.search(sentence).chips for one in chip.readings if "written" in one.label]
    assert matches(searcher.search(offer.query)) == expected


def test_the_evidence_points_at_the_lines_that_matched(reader):
    lines = details(make_scene("hotel", **SCENES["hotel"]))["text_lines"]

    def lit(sentence):
        found = Searcher(reader).evidence(photo_id("hotel"), sentence).text
        return [
            line["text"]
            for line in lines
            if any(
                iri == line["iri"] and start < line["span"][1] and end > line["span"][0] for iri, start, end in found
            )
        ]

    assert lit("star guest house") == ["STAR GUEST", "HOUSE"]
    assert lit("says:house") == ["HOUSE"]
    assert lit("not says:house") == lit("in Seoul") == []


def test_a_saved_tree_finds_words_that_are_read_later(reader):
    assert Searcher(reader).search('"zanzibar"').tree["where"] == {"type": "text", "text": "zanzibar", "exact": True}
