from tests.ingest.analysed import analysed, folder, library  # noqa: F401
