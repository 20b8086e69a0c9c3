"""Working on a part of the library, and ranking only what a page needs, change no answer."""

import random
from contextlib import contextmanager
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg.reader import Reader
from kg.search.assist import preloading
from kg.search.context import SearchContext
from kg.search.english.lexicon import lexicon_of
from kg.search.english.periods import Calendar
from kg.search.evaluate import by_index, paging
from kg.search.evaluate.by_index import Matcher
from kg.search.evaluate.look_scores import LookScorer
from kg.search.evaluate.probabilities import leaves_of
from kg.search.index import blocks, posting_list, schema
from kg.search.index.reader import IndexLoader
from kg.search.query import Query
from kg.search.relevance import ceiling, relevance
from kg.search.searcher import Searcher
from kg.search.taxonomy import Taxonomy
from kg.writer import Writer
from ontology.vocabulary import builtin_vocabulary
from tests.kg.search.album import TODAY
from tests.kg.search.evaluate.test_agreement import conditions, library, random_photo_or_video, searched, sentences  # noqa: F401
from tests.scenes import WordEncoder


@contextmanager
def matcher_of(reader, in_parts, largest_part=1):
    with pytest.MonkeyPatch.context() as patch, reader.view() as view:
        patch.setattr(by_index, "_LARGEST_PART", largest_part if in_parts else -1)
        patch.setattr(by_index, "_PART_OVERHEAD", -1000 if in_parts else 1000)
        patch.setattr(posting_list, "_STEPS_A_SEARCH", 1 if in_parts else 1000)
        patch.setattr(posting_list, "_BYTES_A_BATCH", 100 if in_parts else 10**6)
        patch.setattr(blocks, "_BLOCKS_A_SEGMENT", 2 if in_parts else 1000)
        index = IndexLoader().open(view.db)
        yield Matcher(index, LookScorer(index, WordEncoder()))


@settings(max_examples=80)
@given(conditions, conditions, st.integers(0, 99), st.sampled_from([0, 0.05, 0.5, 1]), st.sampled_from([1, 0.1]))
def test_a_part_of_the_library_gives_what_the_whole_does(library, condition, within, seed, share, largest):  # noqa: F811
    def answers(in_parts):
        with matcher_of(library[0], in_parts, largest) as matcher:
            photos = np.flatnonzero(np.random.default_rng(seed).random(matcher.index.size) < share)
            count = matcher.counter(within)(condition)
            leaves = leaves_of(matcher, Taxonomy(builtin_vocabulary()), condition, photos)
            cosines = matcher.looks.cosines("a cat", photos=photos)
            assert cosines.tolist() == matcher.looks.cosines("a cat")[photos].tolist()
            each = [values.tolist() for leaf in leaves for values in (leaf.probability, *leaf.ends)]
            return count, matcher.photos(condition).tolist(), each, cosines.tolist()

    assert answers(in_parts=True) == answers(in_parts=False)


@settings(max_examples=50)
@given(sentences, st.integers(0, 40), st.integers(1, 12), st.sampled_from(["relevance", "newest", "oldest"]))
def test_a_page_is_a_slice_of_the_whole_list(library, sentence, offset, limit, sort):  # noqa: F811
    _, searcher = library
    whole = searched(searcher, sentence, limit=1000, sort=sort)
    assert len(whole.results) == whole.photos
    assert searcher.search(sentence, limit, offset, sort).results == whole.results[offset : offset + limit]


@settings(max_examples=80)
@given(conditions, st.integers(0, 99), st.integers(1, 25), st.sampled_from([0, 0.2, 2]))
def test_neither_a_ceiling_nor_photos_left_out_change_a_page(library, condition, seed, limit, slack):  # noqa: F811
    with matcher_of(library[0], in_parts=True) as matcher, pytest.MonkeyPatch.context() as patch:
        patch.setattr(paging, "_TRIED_A_PLACE", 3)
        patch.setattr(paging, "_WORTH_PRUNING", 3)
        odds, above, chance = np.random.default_rng(seed).random((3, matcher.index.size), np.float32).round(1)
        page_of = partial(paging.page_of, matcher, Query(condition), "relevance", 0, relevance=odds.take)
        page = page_of(limit, left_out=chance < 0.3, ceiling=odds + slack * above).photos
        assert page.tolist() == page_of(1000, left_out=chance < 0.3).photos[:limit].tolist()
        assert (chance[page] >= 0.3).all()


@pytest.mark.parametrize("ending", ["on a beach", "without a chair", "and two horses", "left of a horse", "; a pug"])
def test_no_photo_is_more_relevant_than_its_ceiling(library, ending):  # noqa: F811
    with library[0].view() as view:
        index, lexicon = IndexLoader().open(view.db), lexicon_of(view.vocabulary)
        context = SearchContext(index, lexicon, Calendar(TODAY, False), WordEncoder())
        query = context.parse(f"a black dog next to a person in a red hat {ending}").query
        assert (relevance(context, query, np.arange(index.size)) <= ceiling(context, query)).all()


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
