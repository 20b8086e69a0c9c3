"""Working on a part of the library, and ranking only what a page needs, change no answer."""

from contextlib import contextmanager

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg.search.evaluate import by_index
from kg.search.evaluate.by_index import Matcher
from kg.search.evaluate.look_scores import LookScorer
from kg.search.evaluate.probabilities import leaves_of
from kg.search.index import blocks, posting_list
from kg.search.index.reader import IndexLoader
from kg.search.taxonomy import Taxonomy
from ontology.vocabulary import builtin_vocabulary
from tests.kg.search.evaluate.test_agreement import conditions, library, searched, sentences  # noqa: F401
from tests.scenes import WordEncoder


@contextmanager
def matcher_of(reader, in_parts):
    with pytest.MonkeyPatch.context() as patch, reader.view() as view:
        patch.setattr(by_index, "_LARGEST_PART", 1 if in_parts else -1)
        patch.setattr(by_index, "_PART_OVERHEAD", -1000 if in_parts else 1000)
        patch.setattr(posting_list, "_STEPS_A_SEARCH", 1 if in_parts else 1000)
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


@settings(max_examples=60)
@given(sentences, st.integers(0, 40), st.integers(1, 12), st.sampled_from(["relevance", "newest", "oldest"]))
def test_a_page_is_a_slice_of_the_whole_list(library, sentence, offset, limit, sort):  # noqa: F811
    _, searcher = library
    whole = searched(searcher, sentence, limit=1000, sort=sort)
    assert len(whole.results) == whole.photos
    assert searcher.search(sentence, limit, offset, sort).results == whole.results[offset : offset + limit]
