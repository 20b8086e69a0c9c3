import os

from kg.writer import Writer
from tests.ingest.pictures import dng, jpeg, noise, write


def test_the_newest_are_analysed_first_and_a_pair_from_its_jpeg(library, folder, analysed, monkeypatch):
    files = {"a.jpg": 1, "b/b.jpg": 5, "c.jpg": 2, "c.dng": 4, "d.jpg": 3}
    for seed, (name, day) in enumerate(files.items()):
        os.utime(write(folder / name, (dng if "dng" in name else jpeg)(noise(seed))), (0, 10**9 + day * 86400))
    order, put = [], Writer.put
    monkeypatch.setattr(Writer, "put", lambda self, records: order.extend(records) or put(self, records))
    assert library.ingest(folder).added == len(analysed) == 4
    assert list(dict.fromkeys(record.files[0].path[-5:] for record in order)) == ["b.jpg", "c.jpg", "d.jpg", "a.jpg"]
