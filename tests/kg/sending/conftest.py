from contextlib import ExitStack

import pytest

from tests.kg.sending.files import library_of


@pytest.fixture
def holding(tmp_path):
    """Makes a library of some scenes."""
    with ExitStack() as opened:
        yield lambda *scenes: opened.enter_context(library_of(tmp_path / "library", *scenes))
