import io
import os

import pytest

from ingest.watch import arrival
from tests.ingest.pictures import jpeg, noise, write

WHOLE = jpeg(noise(0))
WITH_THUMBNAIL = WHOLE[:2] + b"\xff\xe1" + (len(jpeg()) + 2).to_bytes(2) + jpeg() + WHOLE[2:]


def tiff():
    noise(0).save(output := io.BytesIO(), "TIFF")
    return output.getvalue()


@pytest.mark.parametrize(
    ("name", "data", "arriving"),
    [
        ("a.jpg", WHOLE, False),
        ("padded.jpg", WHOLE + bytes(1 << 19), False),
        ("motion.jpg", WHOLE + b"\0\0\0\x18ftypmp42" * 50_000, False),
        ("a.tif", tiff(), False),
        ("empty.jpg", b"", True),
        ("cut.jpg", WHOLE[:-1], True),
        ("cut.jpg", WITH_THUMBNAIL[:-100], True),
        ("allocated.jpg", WITH_THUMBNAIL[:-100] + bytes(100), True),
        ("allocated.jpg", bytes(5000), True),
        ("allocated.tif", tiff()[:9000].ljust(len(tiff()), b"\0"), True),
        ("a.jpg~", WHOLE, True),
        ("a.jpg.part", WHOLE, True),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_looks_unfinished_is_given_more_time(tmp_path, monkeypatch, name, data, arriving):
    path = str(write(tmp_path / name, data))
    monkeypatch.setattr(arrival, "QUIET_SECONDS", 50)
    assert arrival.is_arriving(path)
    monkeypatch.setattr(arrival, "QUIET_SECONDS", 0)
    os.utime(path, (0, 0))
    assert arrival.is_arriving(path) == arriving
    monkeypatch.setattr(arrival, "DOUBT_SECONDS", 0)
    assert not arrival.is_arriving(path)
