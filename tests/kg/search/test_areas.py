import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg.reader import Reader
from kg.search.errors import SearchError
from kg.search.searcher import Searcher
from tests.scenes import make_scene, photo_id, write_library

POSITIONS = {
    "paris": (48.8583701, 2.2944813),
    "suva": (-18.14, 178.44),
    "apia": (-13.83, -171.76),
    "origin": (0.0, 0.0),
    "pole": (90.0, 180.0),
    "corner": (-90.0, -180.0),
    "rio": (-22.9519, -43.2105),
}


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    scenes = [make_scene(name, ["Dog"], latitude=at[0], longitude=at[1]) for name, at in POSITIONS.items()]
    with Reader(write_library(tmp_path_factory.mktemp("areas"), [*scenes, make_scene("nowhere", ["Dog"])])) as opened:
        yield opened


def found(reader, asked):
    """The names of the matches, which the SPARQL that is shown must find too."""
    results = Searcher(reader).search(asked)
    ids = {hit.id for hit in results.results if hit.match}
    with reader.view() as view:
        assert {row[0].value[-16:] for row in view.store.query(results.sparql, use_default_graph_as_union=True)} == ids
    return {name for name in (*POSITIONS, "nowhere") if photo_id(name) in ids}


@pytest.mark.parametrize(
    ("sentence", "names"),
    [
        ('area:"48.8,2.2 to 48.9,2.5"', {"paris"}),
        ('dog, area:"-20, 170, -10, -170"', {"suva", "apia"}),
        ('dog; area:"-25,-170 to -10,170"', {"rio"}),
        ('area:"48.8583701,2.2944813 to 48.8583701,2.2944813"', {"paris"}),
        ('area:"48.8583702,2 to 49,3"', set()),
        ('area:"48,2 to 49,3" or area:"-1,-1 to 1,1"', {"paris", "origin"}),
        ('not area:"-90,-180 to 90,180"', {"nowhere"}),
    ],
)
def test_a_sentence_asks_for_an_area(reader, sentence, names):
    assert found(reader, sentence) == names


def sides(axis, limit):
    return st.sampled_from([at[axis] for at in POSITIONS.values()]) | st.integers(-limit, limit).map(float)


@settings(max_examples=40)
@given(st.tuples(sides(0, 90), sides(0, 90)).map(sorted), sides(1, 180), sides(1, 180))
def test_any_area_holds_the_photos_within_it_as_a_tree_and_as_its_sentence(reader, latitudes, west, east):
    south, north = latitudes
    tree = {"where": {"type": "area", "south": south, "west": west, "north": north, "east": east}}
    within = {
        name
        for name, (latitude, longitude) in POSITIONS.items()
        if south <= latitude <= north and (west <= longitude <= east if west <= east else not east < longitude < west)
    }
    assert found(reader, tree) == found(reader, Searcher(reader).search(tree).query) == within


def test_an_area_is_a_chip(reader):
    chip = Searcher(reader).search('dog, area:"-20,170 to -10.5,-160"').chips[-1]
    assert (chip.label, chip.kind, chip.without) == ("around 15°S 175°W", "place", "a dog")


@pytest.mark.parametrize("value", ["north", '"1,2,3"', '"10,0 to 5,1"', '"0,0 to 91,1"', '"0,0 to 1,181"'])
def test_a_wrong_area_is_refused(reader, value):
    with pytest.raises(SearchError, match="area"):
        Searcher(reader).search(f"area:{value}")
