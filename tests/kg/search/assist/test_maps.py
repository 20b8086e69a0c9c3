from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg.reader import Reader
from kg.search.areas import in_area
from kg.search.searcher import Searcher
from tests.scenes import make_scene, write_library

TRIPS = {"Dog": (48.85, 2.35, 0.05), "Cat": (-17, 180, 2), "Horse": (20, 40, 25)}


@pytest.fixture(scope="module")
def searcher(tmp_path_factory):
    rng, scenes = np.random.default_rng(1), [make_scene("nowhere", ["Cat"])]
    for kind, (latitude, longitude, spread) in TRIPS.items():
        for number, (north, east) in enumerate(rng.uniform(-spread, spread, (30, 2)).tolist()):
            position = {"latitude": latitude + north, "longitude": (longitude + east + 180) % 360 - 180}
            scenes.append(make_scene(f"{kind} {number}", [kind], **position))
    with Reader(write_library(tmp_path_factory.mktemp("trips"), scenes)) as reader:
        yield Searcher(reader)


def test_the_extent_takes_the_short_way_across_the_180th_meridian(searcher):
    extent = searcher.extent("cat")
    assert (extent.total, extent.located) == (31, 30)
    assert extent.bounds == pytest.approx((-19, 178, -15, -178), abs=0.5)
    assert len(searcher.matches(searcher.with_area("", in_area(*extent.bounds)))) == 30
    (cluster,) = searcher.clusters("cat", in_area(-90, -180, 90, 180), 1)
    assert cluster.bounds == pytest.approx(extent.bounds)
    assert searcher.extent("zebra").bounds is None


@settings(max_examples=30)
@given(st.sampled_from(["", "cat", "dog or horse"]), st.integers(0, 22), st.integers(-180, 180), st.integers(-180, 180))
def test_clusters_count_each_match_in_the_area_once(searcher, sentence, zoom, west, east):
    area = in_area(-60, west, 60, east)
    matches = searcher.matches(searcher.with_area(sentence, area))
    clusters = searcher.clusters(sentence, area, zoom)
    assert sum(cluster.count for cluster in clusters) == len(matches)
    assert {cluster.photo for cluster in clusters} <= set(matches)


@pytest.mark.parametrize(("zoom", "fewest", "most"), [(0, 1, 1), (11, 2, 12), (15, 26, 30)])
def test_clusters_come_apart_and_never_overlap(searcher, zoom, fewest, most):
    clusters = searcher.clusters("dog", in_area(48.79, 2.29, 48.91, 2.41), zoom)
    assert fewest <= len(clusters) <= most
    pixels = 256 * 2**zoom / 360
    for one, other in combinations(clusters, 2):
        down = abs(one.latitude - other.latitude) / np.cos(np.radians(48.85))
        assert max(abs(one.longitude - other.longitude), down) * pixels > 63


def test_a_new_area_takes_the_place_of_the_last(searcher):
    first = searcher.with_area("dogs", in_area(1, 2, 3, 4))
    assert first == 'dogs, area:"1,2 to 3,4"'
    assert searcher.extent(first).areas == ((1, 2, 3, 4),)
    assert searcher.with_area(first, in_area(48, 2, 49, 3)) == 'a dog, area:"48,2 to 49,3"'
