import pytest

from kg.reader import Reader
from kg.search.searcher import Searcher
from kg.writer import Writer
from tests.scenes import make_scene, write_library

JULY = make_scene("july", ["Dog", "Grass"], taken="2021-07-03T19:00:00")
JANUARY = make_scene("january", ["Dog"], taken="2021-01-05T10:00:00")
RULES = {
    "season": """CONSTRUCT { ?photo tr:season ?season }
        WHERE { ?photo tr:month ?month BIND (IF(?month = 7, "Monsoon", "dry") AS ?season) }""",
    "own": """CONSTRUCT { ?photo tr:timeOfDay "golden hour" ; tr:dayType "school holiday" }
        WHERE { ?photo tr:month 7 }""",
}


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    root = write_library(tmp_path_factory.mktemp("times"), [JULY, JANUARY])
    for name, text in RULES.items():
        (root / "rules" / f"{name}.rq").write_text(text)
    with Writer(root) as writer:
        writer.reason()
    with Reader(root) as reader:
        yield Searcher(reader)


@pytest.mark.parametrize(
    ("sentence", "photo"),
    [
        ("monsoon", JULY),
        ("a dog in the monsoon", JULY),
        ("dogs during the dry season", JANUARY),
        ("dry", JANUARY),
        ("season:dry", JANUARY),
        ("a dog at golden hour", JULY),
        ("not in the school holiday", JANUARY),
    ],
)
def test_times_that_a_rule_names_are_searched(taught, sentence, photo):
    assert [hit.id for hit in taught.search(sentence).results if hit.match] == [photo.id]


def test_a_time_that_a_rule_names_gives_way_to_a_description(taught):
    assert taught.search("dry grass").loose_words == ("dry grass",)


def test_seasons_that_a_rule_names_are_facets(taught):
    options = taught.search("a dog", facets=True).facets["season"]
    assert {option.label: taught.search(option.query).total for option in options} == {"Monsoon": 1, "dry": 1}
