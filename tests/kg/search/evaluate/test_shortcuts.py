"""Working on a part of the library, and ranking only what a page needs, change no answer."""

import random
from contextlib import contextmanager

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg.reader import Reader
from kg.search.assist import preloading
from kg.search.evaluate import by_index, paging
from kg.search.evaluate.by_index import Matcher
from kg.search.evaluate.look_scores import LookScorer
from kg.search.evaluate.probabilities import leaves_of
from kg.search.index import blocks, posting_list, schema
from kg.search.index.reader import IndexLoader
from kg.search.query import Query
from kg.search.searcher import Searcher
from kg.search.taxonomy import Taxonomy
from kg.writer import Writer
from ontology.vocabulary import builtin_vocabulary
from tests.kg.search.evaluate.test_agreement import conditions, library, random_photo_or_video, searched, sentences  # noqa: F401
from tests.scenes import WordEncoder


@contextmanager
def matcher_of(reader, in_parts):
    with pytest.MonkeyPatch.context() as patch, reader.view() as view:
        patch.setattr(by_index, "_LARGEST_PART", 1 if in_parts else -1)
        patch.setattr(by_index, "_PART_OVERHEAD", -1000 if in_parts else 1000)
        patch.setattr(posting_list, "_STEPS_A_SEARCH", 1 if in_parts else 1000)
        patch.setattr(posting_list, "_BYTES_A_BATCH", 100 if in_parts else 10**6)
        patch.setattr(blocks, "_BLOCKS_A_SEGMENT", 2 if in_parts else 1000)
        index = IndexLoader().open(view.db)
        yield Matcher(index, LookScorer(index, WordEncoder()))


@settings(max_examples=80)
@given(conditions, conditions, st.integers(0, 99), st.sampled_from([0, 0.05, 0.5, 1]))
def test_a_part_of_the_library_gives_what_the_whole_does(library, condition, within, seed, share):  # noqa: F811
    def answers(in_parts):
        with matcher_of(library[0], in_parts) as matcher:
            photos = np.flatnonzero(np.random.default_rng(seed).random(matcher.index.size) < share)
            count = matcher.counter(within)(condition)
            leaves = leaves_of(matcher, Taxonomy(builtin_vocabulary()), condition, photos)
            cosines = matcher.looks.cosines("a cat", photos=photos)
            assert cosines.tolist() == matcher.looks.cosines("a cat")[photos].tolist()
            each = [values.tolist() for leaf in leaves for values in (leaf.probability, *leaf.ends)]
            return count, matcher.photos(condition).tolist(), each, cosines.tolist()

    assert answers(in_parts=True) == answers(in_parts=False)


long_sentences = st.builds(
    "a {} dog next to a person in a red hat {}".format,
    st.sampled_from(["rusty", "black", "running"]),
    st.sampled_from(["on a beach", "in 2019", "without a chair", "and two horses", "; a pug"]),
)


@settings(max_examples=70)
@given(
    sentences | long_sentences,
    st.integers(0, 20),
    st.integers(1, 12),
    st.sampled_from(["relevance", "relevance", "newest", "oldest"]),
)
def test_a_page_is_a_slice_of_the_whole_list(library, sentence, offset, limit, sort):  # noqa: F811
    _, searcher = library
    whole = searched(searcher, sentence, limit=1000, sort=sort)
    assert len(whole.results) == whole.photos
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(paging, "_TRIED_A_PLACE", 3)
        patch.setattr(paging, "_WORTH_PRUNING", 3)
        assert searcher.search(sentence, limit, offset, sort).results == whole.results[offset : offset + limit]


@settings(max_examples=30)
@given(conditions, st.integers(0, 99), st.integers(1, 30))
def test_photos_that_are_left_out_do_not_shorten_a_page(library, condition, seed, limit):  # noqa: F811
    with matcher_of(library[0], in_parts=True) as matcher:
        left_out = np.random.default_rng(seed).random(matcher.index.size) < 0.4
        page, whole = (
            paging.page_of(matcher, Query(condition), "newest", 0, n, left_out=left_out) for n in (limit, 1000)
        )
    assert page.photos.tolist() == whole.photos[:limit].tolist() and not left_out[whole.photos].any()


def test_a_warm_searcher_answers_as_a_new_one_does_after_each_write(tmp_path, monkeypatch):
    monkeypatch.setattr(schema, "BLOCK", 4)
    monkeypatch.setattr(blocks, "_BLOCKS_A_SEGMENT", 2)
    monkeypatch.setattr(preloading, "_LARGE", 0)
    rng = random.Random(1)
    with Writer(tmp_path) as writer, Reader(tmp_path) as reader:
        writer.put(random_photo_or_video(rng, str(number)) for number in range(20))
        writer.publish()
        warm = Searcher(reader, WordEncoder())
        warm.warm_up()
        for numbers in ([], [3], [0, 1, 2, 20]):
            writer.put(random_photo_or_video(rng, str(number)) for number in numbers)
            writer.publish()
            for sentence in ("a black dog", "a rusty chair next to a person"):
                new = Searcher(reader, WordEncoder())
                assert warm.search(sentence, facets=True) == new.search(sentence, facets=True)
