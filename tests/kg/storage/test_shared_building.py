import os

import pytest

from kg.config.user_config import UserConfig
from kg.model.people import NO_EDITS
from kg.storage import shared_building
from kg.storage.shared_building import shared_out
from tests.scenes import SEOUL, make_scene, make_video, write_library

VIDEO = make_video(make_scene("start", ["Dog"]), make_scene("end", ["Cat"]))
SCENES = [*(make_scene(name, ["Person", "Dog"], [(0, "holds", 1)], places=SEOUL) for name in "abcd"), VIDEO]
IDS = [*(scene.id for scene in SCENES), "0" * 16]


@pytest.fixture(autouse=True)
def few_photos(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    monkeypatch.setattr(shared_building, "LEAST_PHOTOS", 1)
    monkeypatch.setattr(shared_building, "_PHOTOS_A_CALL", 2)


def test_the_child_builds_photos_as_the_writer_would(tmp_path):
    given = write_library(tmp_path, SCENES) / "record.sqlite", UserConfig()
    shared = list(shared_out(IDS, *given, NO_EDITS))
    assert sorted(photo_id for photo_id, _ in shared) == sorted(IDS)
    built = {photo_id: photo for photo_id, photo in shared if photo}
    assert built.keys() == set(IDS[2:5])
    for photo_id, own in shared_building._build(*given, (), IDS[2:5]).items():
        assert built[photo_id]._replace(triples=set(built[photo_id].triples)) == own._replace(triples=set(own.triples))


def test_what_the_child_fails_at_is_left_to_the_caller(tmp_path):
    shared = shared_out(IDS, tmp_path / "missing.sqlite", UserConfig(), NO_EDITS)
    assert sorted(shared) == [(photo_id, None) for photo_id in sorted(IDS)]
