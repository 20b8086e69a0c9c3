"""Fixtures for tests that run the real models, which are loaded once and look at each picture once."""

import pytest

from triptych import Library

_RESULTS = {}


@pytest.fixture
def analysed(monkeypatch):
    """Lists the inputs that reached the analyser during this test."""
    from ingest.models.analyser import Analyser

    real, inputs = Analyser.analyse, []

    def remembering(self, photos, on_features=lambda *_: None):
        inputs.extend(photos)
        keys = [(id(self), photo.embedder.tobytes()) for photo in photos]
        new = {key: photo for key, photo in zip(keys, photos, strict=True) if key not in _RESULTS}
        if new:
            maps = []
            analyses = real(self, list(new.values()), lambda _, features: maps.append(features))
            _RESULTS.update(zip(new, zip(analyses, maps, strict=True), strict=True))
        for index, key in enumerate(keys):
            on_features(index, _RESULTS[key][1])
        return [_RESULTS[key][0] for key in keys]

    monkeypatch.setattr(Analyser, "analyse", remembering)
    return inputs


@pytest.fixture
def library(tmp_path, analysed):
    with Library(tmp_path / "library") as opened:
        yield opened


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "photos").mkdir()
    return tmp_path / "photos"
