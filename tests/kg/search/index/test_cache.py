import numpy as np

from kg.search.index.cache import ResultCache

PHOTOS = 40_000


def is_kept(cache, key):
    return cache.get(key, lambda: None) is not None


def test_a_flood_of_scores_pushes_out_only_older_scores():
    cache = ResultCache(PHOTOS)
    cache.get("set", lambda: np.zeros(PHOTOS // 8, np.uint8))
    cache.get("edges", lambda: np.zeros(PHOTOS * 30, np.int32))
    for sentence in range(1000):
        cache.get(sentence, lambda: np.zeros(PHOTOS, np.float32))
    assert [is_kept(cache, key) for key in ("set", "edges", 999, 0)] == [True, True, True, False]


def test_a_value_too_large_to_keep_is_still_given():
    cache, huge = ResultCache(PHOTOS), np.zeros(PHOTOS * 2000, np.uint8)
    assert cache.get("huge", lambda: huge) is huge and not is_kept(cache, "huge")
