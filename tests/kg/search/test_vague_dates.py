import pytest

from kg.reader import Reader
from kg.search.searcher import Searcher
from tests.kg.corrections.test_typed_dates import TYPED
from tests.scenes import make_scene, photo_id, photos_matching, write_library

OLDEST_FIRST = [
    "before 1900",
    "1919-12-31T23:00:00",
    "c. 1920",
    "1920s",
    "1920 to 1935",
    "1922",
    "c. 1925",
    "1925-05",
    "1925-06-04 to 1925-06-10",
    "summer 1927",
    "1931-02",
    "after 1945",
]


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    scenes = [make_scene(str(taken), taken=taken) for taken in [None, *sorted(OLDEST_FIRST)]]
    with Reader(write_library(tmp_path_factory.mktemp("scans"), scenes)) as opened:
        yield opened


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("1920s", ["c. 1920", "1920s", *OLDEST_FIRST[5:10]]),
        ("1925", OLDEST_FIRST[6:9]),
        ("c. 1925", OLDEST_FIRST[6:9]),
        ("ca 1921", ["c. 1920", "1922"]),
        ("June 1925", ["1925-06-04 to 1925-06-10"]),
        ("1920 to 1935", OLDEST_FIRST[2:11]),
        ("before 1920", OLDEST_FIRST[:2]),
        ("after 1930", OLDEST_FIRST[10:]),
        ("summer", OLDEST_FIRST[8:10]),
        ("1 to 28 February 1931", ["1931-02"]),
        ("January", []),
        ("undated", [None]),
    ],
)
def test_a_match_lies_wholly_within_the_dates_and_the_sparql_agrees(reader, sentence, expected):
    found = Searcher(reader).search(sentence, sort="oldest")
    matches = [hit for hit in found.results if hit.match]
    assert [hit.taken for hit in matches] == expected
    with reader.view() as view:
        rows = view.store.query(found.sparql, use_default_graph_as_union=True)
        assert {row[0].value.rpartition(":")[2] for row in rows} == {hit.id for hit in matches}


def test_dates_sort_by_where_they_begin_and_those_that_may_fit_follow_the_matches(reader):
    def taken(sentence, sort):
        return [hit.taken for hit in Searcher(reader).search(sentence, sort=sort).results]

    assert taken("", "oldest") == [*OLDEST_FIRST, None]
    assert taken("", "newest") == [*reversed(OLDEST_FIRST), None]
    assert taken("1922", "oldest")[:3] == ["1922", "1920s", "1920 to 1935"]


def test_a_date_of_several_years_is_in_no_years_facet_but_in_a_period(reader):
    searcher = Searcher(reader)
    facets = searcher.search("", facets=True).facets
    assert [option.label for option in facets["year"]] == ["1919", "1920", "1922", "1925", "1927", "1931"]
    assert [option.label for option in facets["period"]] == ["before 1900", "1920s", "1920s to 1930s", "since 1940"]
    for option in (*facets["year"], *facets["period"]):
        assert searcher.search(option.query).total == searcher.search(option.tree).total == option.count


def test_a_date_is_found_by_its_own_words(tmp_path):
    dates = [taken for taken in TYPED if "T" not in taken]
    others = {"c. May 1925": "c. 1925-05", "about 1925": "c. 1925", "c1925": "c. 1925", "1920–35": "1920 to 1935"}
    with Reader(write_library(tmp_path, [make_scene(taken, taken=taken) for taken in dates])) as reader:
        searches = {taken: taken for taken in dates} | others
        assert [text for text, taken in searches.items() if photo_id(taken) not in photos_matching(reader, text)] == []
        assert "around" not in Searcher(reader).search("San Diego CA 1925").understood
