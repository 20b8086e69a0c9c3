"""A floor under search quality: real photos, the shipped models, and sentences as typed.

It takes a small sample of each search set, so its figures are higher than the benchmark's. Each floor is about five
points under what the sample scores, since other processors round differently.
"""

import random
from pathlib import Path
from statistics import mean

import pytest

from benchmarks.measures import read_queries
from triptych import Library

SAMPLE = 25
FLOORS = {"actions": (91, 69), "everyday": (81, 49), "logic": (84, 72)}
"""mAP and F1."""


@pytest.fixture(scope="module")
def samples(shared_data):
    """For each set, one relevant photo of each of some queries."""
    chosen = {}
    for name in FLOORS:
        chance = random.Random(0)
        queries = chance.sample(read_queries(shared_data / "search" / name), SAMPLE)
        chosen[name] = {shared_data / "search" / name / "photos" / chance.choice(sorted(q.relevant)) for q in queries}
    return chosen


@pytest.fixture(scope="module")
def library(samples, tmp_path_factory):
    with Library(tmp_path_factory.mktemp("quality") / "library") as opened:
        opened.ingest(*sorted(set().union(*samples.values())))
        yield opened


@pytest.mark.parametrize("name", FLOORS)
def test_search_stays_above_its_floor(shared_data, samples, library, name):
    figures, names = [], {path.name for path in samples[name]}
    for query in read_queries(shared_data / "search" / name):
        if relevant := query.relevant & names:
            hits = [hit for hit in library.search(query.text).results if Path(hit.path) in samples[name]]
            ranked, matches = [Path(h.path).name for h in hits], [Path(h.path).name for h in hits if h.match]
            query = query._replace(relevant=relevant)
            figures.append((query.average_precision(ranked), query.f1(matches)))
    mean_precision, f1 = (100 * mean(column) for column in zip(*figures, strict=True))
    assert mean_precision >= FLOORS[name][0]
    assert f1 >= FLOORS[name][1]
