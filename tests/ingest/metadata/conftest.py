import json
import shutil

import pytest

from tests.ingest.metadata.reading import read
from tests.ingest.pictures import jpeg, write


@pytest.fixture
def metadata(tmp_path):
    """The metadata of a new JPEG, alone in its folder with the given sidecars."""

    def of(name="photo.jpg", sidecar=None, takeout=None, **options):
        shutil.rmtree(tmp_path)
        if sidecar:
            write(tmp_path / f"{name}.xmp", sidecar)
        if takeout:
            write(tmp_path / f"{name}.json", json.dumps(takeout))
        result, warnings = read(write(tmp_path / name, jpeg(**options)))
        assert warnings == []
        return result

    return of
