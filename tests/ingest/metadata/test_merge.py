"""A source's values go only when that source changes."""

import hashlib
import json
import shutil
from dataclasses import replace
from itertools import count
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.decode import read_embedded
from ingest.files.scan import Scanner
from ingest.metadata import read_metadata
from ingest.metadata.merge import carried_over, sources_changed
from ingest.metadata.raw_pairs import completed
from kg.exchange import xmp_format
from kg.model.metadata import Metadata
from kg.model.photo import File
from kg.storage.serialisation import dump, load
from tests.ingest.pictures import bag, dng, jpeg, quadrants, write, xmp

PICTURE = jpeg()
DIGEST = f"<{xmp_format.DIGEST}>{xmp_format.BLANK_DIGEST}</{xmp_format.DIGEST}>"
EXPORT = xmp_format.with_digest(
    xmp('xmlns:triptych="urn:triptych:xmp/1.0/"', bag("dc:subject", "guess") + DIGEST).encode()
)


class OnePhoto:
    """Follows the files under a folder as an ingest does, and keeps its metadata as the record does."""

    def __init__(self, root):
        self.root, self.files, self.metadata = root, (), None

    def ingest(self):
        found = list(Scanner((), lambda: None).scan([str(self.root)]))
        files = tuple(File(f.path, 0, 0, hashlib.sha256(Path(f.path).read_bytes()).hexdigest(), f.stamp) for f in found)
        if sources_changed(self.files, files):
            embedded = completed(read_embedded(files[0].path), files[0].path, files)
            fresh, _ = read_metadata(embedded, [f.path for f in files], [s for f in found for s in f.sidecars])
            merged = carried_over(fresh, self.metadata, self.files, files) if self.metadata else fresh
            self.metadata = load(dump(merged), Metadata)
            assert self.metadata == merged
        self.files = files
        return self.metadata

    def migrate(self):
        """Format 1 kept the values and their sources, and no claims."""
        self.metadata = replace(self.metadata, claims=(), sidecars=(), keyword_paths=(), written_place=())


def takeout(name):
    taken = {"timestamp": "1625400000"}
    place = {"latitude": 37.57, "longitude": 126.98}
    return json.dumps({"photoTakenTime": taken, "geoData": place, "description": name, "people": [{"name": name}]})


def format_1_can_tell(beside, left_behind):
    """It kept the values of one sidecar of a kind, and not which kinds lay beside the file."""
    one_of_each = all(len(names) + (kind in beside) < 2 for kind, names in left_behind.items())
    return one_of_each and not (left_behind["xmp"] and "json" in beside)


KINDS = st.sampled_from(["xmp", "json"])
STEPS = st.one_of(
    st.tuples(st.sampled_from(["write", "delete"]), KINDS),
    st.tuples(st.sampled_from(["move", "rename"]), st.sets(KINDS)),
    st.tuples(st.sampled_from(["export", "migrate", "tidy up"]), st.none()),
)


@settings(max_examples=150)
@given(st.lists(STEPS, max_size=8))
def test_values_stay_until_their_own_sidecar_changes(tmp_path_factory, steps):
    photo, numbers = OnePhoto(tmp_path_factory.mktemp("photos")), count()
    path = write(photo.root / "start/IMG_20200101_101500.jpg", PICTURE)
    beside, left_behind, strays = {}, {"xmp": [], "json": []}, []
    named = photo.ingest().taken
    for action, which in steps:
        name = f"n{next(numbers)}"
        if action == "write":
            beside[which] = name
            write(Path(f"{path}.{which}"), takeout(name) if which == "json" else xmp("", bag("dc:subject", name)))
        elif action == "delete" and beside.pop(which, None):
            Path(f"{path}.{which}").unlink()
        elif action == "export":
            write(path.with_suffix(".xmp"), EXPORT)
        elif action in ("move", "rename"):
            new = photo.root / name / path.name if action == "move" else path.with_name(f"{name}.jpg")
            new.parent.mkdir(exist_ok=True)
            for kind in list(beside):
                if kind in which:
                    shutil.move(f"{path}.{kind}", f"{new}.{kind}")
                else:
                    left_behind[kind].append(beside.pop(kind))
                    strays.append(Path(f"{path}.{kind}"))
            path = path.rename(new)
        elif action == "tidy up":
            while strays:
                strays.pop().unlink()
        elif action == "migrate" and format_1_can_tell(beside, left_behind):
            photo.migrate()
            if photo.metadata.taken != named and not path.name.startswith("IMG"):
                named = None  # Nor did it keep an earlier name's date that was outranked.
        found = photo.ingest()
        said = {kind: [*filter(None, [beside.get(kind)]), *reversed(names)] for kind, names in left_behind.items()}
        assert (set(found.keywords), set(found.people)) == (set(said["xmp"]), set(said["json"]))
        assert found.description == next(iter(said["json"]), None)
        expected = ("2021-07-04T21:00:00", "Seoul") if said["json"] else (named, "")
        assert (found.taken, found.place_names[0]) == expected


def test_a_value_that_was_outranked_comes_back_though_its_sidecar_is_gone(tmp_path):
    photo, path = OnePhoto(tmp_path), write(tmp_path / "a.jpg", PICTURE)
    write(tmp_path / "a.jpg.json", takeout("From Google"))
    photo.ingest()
    path.rename(tmp_path / "b.jpg")
    photo.ingest()
    sidecar = write(tmp_path / "b.xmp", xmp('dc:description="Mine"'))
    assert photo.ingest().description == "Mine"
    sidecar.unlink()
    assert photo.ingest().description == "From Google"


def test_a_half_written_sidecar_withdraws_nothing(tmp_path):
    photo = OnePhoto(tmp_path)
    write(tmp_path / "a.jpg", PICTURE)
    sidecar = write(tmp_path / "a.xmp", xmp('xmp:Rating="3"'))
    photo.ingest()
    write(sidecar, "<x:xmpm")
    assert photo.ingest().rating == 3
    write(sidecar, xmp())
    assert photo.ingest().rating is None


def test_the_dates_of_a_folder_and_of_a_raw_file_outlast_them(tmp_path):
    scan, path = OnePhoto(tmp_path / "scans"), write(tmp_path / "scans/1987-06 Lakeside/a.jpg", PICTURE)
    scan.ingest()
    path.rename(tmp_path / "scans/a.jpg")
    assert scan.ingest().taken == "1987-06"

    for migrated in (False, True):
        pair = OnePhoto(tmp_path / f"pair {migrated}")
        write(pair.root / "x.jpg", PICTURE)
        raw = write(pair.root / "x.dng", dng(quadrants()))
        pair.ingest()
        if migrated:
            pair.migrate()
            pair.metadata = load(dump(pair.metadata).replace("raw-exif", "exif"), Metadata)
        raw.unlink()
        write(pair.root / "x.xmp", xmp('xmp:Rating="3"'))
        assert (pair.ingest().taken, pair.metadata.camera) == ("2021-07-04T10:15:00", "Test Mosaic")
