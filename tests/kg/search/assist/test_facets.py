import pytest

from kg.model.metadata import Place
from kg.reader import Reader
from kg.search.searcher import Searcher
from tests.scenes import ASIA, make_scene, write_library

COUNTRIES = [Place(f"country/{n}", "country", f"Land{letter}") for n, letter in enumerate("abcdefghijklmn")]
VIENNA = (Place("town/v", "town", "Vienna"), Place("region/v", "region", "Vienna"), COUNTRIES[0], ASIA)
TYROL = (Place("region/t", "region", "Tyrol"), COUNTRIES[0], ASIA)


@pytest.fixture(scope="module")
def travels(tmp_path_factory):
    towns = [(Place(f"town/{name}", "town", name), *TYROL) for name in ("Innsbruck", "Innsbruck", "Lienz")]
    chains = [VIENNA, *towns, *((country, ASIA) for country in COUNTRIES[1:])]
    scenes = [make_scene(str(n), ["Dog"], places=chain, taken="2019-07-01") for n, chain in enumerate(chains)]
    scenes += [
        make_scene("cat", ["Cat", "Person"], places=VIENNA, taken="2020-01-05"),
        make_scene("told", [], places=(COUNTRIES[5], ASIA), description="the person who says cat and dog"),
    ]
    with Reader(write_library(tmp_path_factory.mktemp("travels"), scenes)) as reader:
        yield Searcher(reader)


def rows(searcher, text, opened=()):
    places = searcher.search(text, limit=0, facets=True, open_places=opened).facets["place"]
    return [place for place in places if place.depth is not None]


def test_every_country_is_listed_and_every_place_is_within_reach(travels):
    top = rows(travels, "a dog")
    assert [place.label for place in top] == [country.name for country in COUNTRIES]
    assert [place.expanded for place in top[:2]] == [False, None]
    opened = {top[0].name}
    opened |= {place.name for place in rows(travels, "a dog", opened)}
    tree = rows(travels, "a dog", opened)[:5]
    assert [(place.depth, place.label, place.count) for place in tree] == [
        (0, "Landa", 4),
        (1, "Tyrol", 3),
        (2, "Innsbruck", 2),
        (2, "Lienz", 1),
        (1, "Vienna", 1),
    ]
    assert [travels.search(place.query).total for place in tree] == [place.count for place in tree]


def test_a_place_and_a_season_that_every_match_shares_are_listed(travels):
    results = travels.search("a dog in Tyrol", facets=True)
    assert [place.label for place in results.facets["place"]] == ["Landa", "Tyrol", "Innsbruck", "Lienz"]
    assert results.facets["place"][1].query == "a dog in Tyrol"
    assert [(season.label, season.count) for season in results.facets["season"]] == [("summer", 3)]


@pytest.mark.parametrize("text", ["person", "cat and dog", "who says cat"])
def test_photos_that_match_by_their_own_text_have_facets_too(travels, text):
    countries = [place for place in rows(travels, text) if place.depth == 0]
    assert "Landf" in [place.label for place in countries]
    assert sum(place.count for place in countries) == travels.search(text).total
    assert [travels.search(place.query).total for place in countries] == [place.count for place in countries]


def test_a_things_count_is_that_of_typing_its_name(travels):
    things = travels.search("", facets=True).facets["thing"]
    assert {thing.label: thing.count for thing in things}["person"] == 2
    for thing in things:
        assert {travels.search(asked).total for asked in (thing.label, thing.query, thing.tree)} == {thing.count}
