import pytest

from kg.reader import Reader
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
