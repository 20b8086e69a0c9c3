import pytest

from kg.reader import Reader
from kg.search.english.lexicon import lexicon_of
from kg.search.english.periods import Calendar
from kg.search.evaluate.by_index import Matcher
from kg.search.index.reader import IndexLoader
from kg.search.names import LibraryNames
from kg.search.searcher import Searcher
from tests.kg.search.album import SCENES, TODAY
from tests.scenes import write_library


@pytest.fixture(scope="session")
def reader(tmp_path_factory):
    with Reader(write_library(tmp_path_factory.mktemp("album"), SCENES)) as opened:
        yield opened


@pytest.fixture(scope="session")
def searcher(reader):
    return Searcher(reader, today=lambda: TODAY)


@pytest.fixture(scope="module")
def library_names(reader):
    with reader.view() as view:
        yield LibraryNames(Matcher(IndexLoader().open(view.db)), lexicon_of(view.vocabulary), Calendar(TODAY, False))
