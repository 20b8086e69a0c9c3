from tests.kg.search.conftest import reader  # noqa: F401
