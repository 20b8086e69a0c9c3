"""The kinds of file that other photo apps' users reported."""

import json

import pytest

from ingest.decode import decode
from tests.ingest.metadata.reading import read
from tests.ingest.pictures import close


def test_every_reported_value(shared_data):
    folder = shared_data / "reported"
    for name, expected in json.loads((folder / "expected.json").read_bytes()).items():
        found, _ = read(folder / "photos" / name)
        actual = vars(found) | {"places": [p.name for p in found.places], "country": found.place_names[2] or None}
        for key, value in expected.items():
            if isinstance(value, list):
                assert set(value) <= set(actual[key]), name
            else:
                assert actual[key] == pytest.approx(value, abs=1e-4), name
    for name, colour in json.loads((folder / "pixels.json").read_bytes()).items():
        image = decode(str(folder / "photos" / name)).image
        assert close(image.getpixel((image.width // 2, image.height // 2)), colour, 25), name
