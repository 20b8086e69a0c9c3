import json
import os
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from ingest.decode.embedded import Embedded
from ingest.metadata import read_metadata
from ingest.places import OfflineGazetteer
from kg.editor import Editor
from kg.exchange.xmp_export import export_sidecars
from kg.reader import Reader
from tests.scenes import SEOUL, make_scene, write_library

needs_exiftool = pytest.mark.skipif(not shutil.which("exiftool"), reason="needs ExifTool")

AWKWARD = 'Ann\'s <b>"ride"</b> & \\ 馬 🐎'
OWN = {"creators": ("Ann",), "rights": "© Ann", "sublocation": "Old bridge", "description": "By me", "rating": 4}


@pytest.fixture
def photos(tmp_path):
    (tmp_path / "photos").mkdir()
    return tmp_path / "photos"


@pytest.fixture
def reader(tmp_path, photos):
    ride = make_scene(
        "ride",
        ["Person", "Horse"],
        [(0, "rides", 1)],
        path=str(photos / "2021/a.jpg"),
        taken="2021-07-04T10:15:00",
        latitude=-37.5,
        longitude=127.25,
        places=SEOUL,
        keywords=("holi\x01day", "Music", "AC/DC"),
        keyword_paths=("Music|AC/DC",),
    )
    coast = make_scene("coast", path=str(photos / "b.CR2"), written_place=("Toledo", "", "España"), **OWN)
    with Reader(write_library(tmp_path / "library", [ride, coast]), gazetteer=OfflineGazetteer()) as reader:
        reader.ids = {"ride": ride.id, "coast": coast.id}
        yield reader


def correct(reader, photo, action, **fields):
    with Editor(reader, patience=60) as editor:
        editor.correct(reader.ids[photo], {"action": action, **fields})


def listed(path, name):
    return [item.text for item in ElementTree.parse(path).findall(f".//{{*}}{name}//{{*}}li")]


def exiftool(path, *options):
    return json.loads(subprocess.check_output(["exiftool", "-json", "-n", *options, path]))[0]


def test_guesses_stay_under_one_parent_and_the_users_keywords_keep_theirs(reader, tmp_path):
    assert export_sidecars(reader, tmp_path / "out").written == 3
    ride = tmp_path / "out/2021/a.jpg.xmp"
    assert listed(ride, "subject") == ["holiday", "Music", "AC/DC"]
    assert listed(ride, "hierarchicalSubject") == ["Music|AC/DC", "holiday", "Triptych|person", "Triptych|horse"]
    assert listed(ride, "TagsList") == ["Music/AC|DC", "holiday", "Triptych/person", "Triptych/horse"]
    assert os.name == "nt" or ride.stat().st_mode & 0o777 == 0o600


def test_exporting_again_updates_only_what_nobody_has_changed(reader, tmp_path):
    export_sidecars(reader, tmp_path / "out")
    ride, coast = tmp_path / "out/2021/a.jpg.xmp", tmp_path / "out/b.CR2.xmp"
    coast.write_bytes(edited := coast.read_bytes().replace(b"By me", b"By us"))
    correct(reader, "ride", "set-caption", caption=AWKWARD)
    report = export_sidecars(reader, tmp_path / "out")
    assert (report.written, report.up_to_date, report.existing) == (1, 1, [str(coast)])
    assert (listed(ride, "description"), coast.read_bytes()) == ([AWKWARD], edited)
    assert os.name == "nt" or ride.stat().st_mode & 0o777 == 0o600


def test_no_sidecar_is_made_that_could_be_copied_over_lightrooms_edits(reader, photos, tmp_path):
    (photos / "b.xmp").write_text("edits")
    assert export_sidecars(reader, tmp_path / "out").existing == [str(photos / "b.xmp")]
    assert not (tmp_path / "out/b.xmp").exists()


@needs_exiftool
def test_exiftool_finds_what_each_app_reads(reader, tmp_path):
    correct(reader, "coast", "set-caption", caption="A corrected caption")
    export_sidecars(reader, tmp_path / "out")
    ride, coast = (exiftool(tmp_path / "out" / name, "-validate", "-all") for name in ("2021/a.jpg.xmp", "b.xmp"))
    assert (ride["Validate"], coast["Validate"]) == ("0 0 0", "0 0 0")
    assert (ride["TagsList"][-1], ride["HierarchicalSubject"][-1]) == ("Triptych/horse", "Triptych|horse")
    assert (ride["DateTimeOriginal"], ride["GPSLatitude"], ride["GPSLongitude"]) == (
        "2021:07:04 10:15:00",
        -37.5,
        127.25,
    )
    assert "City" not in ride
    own = {"Description": "By me", "Creator": "Ann", "Rights": "© Ann", "City": "Toledo", "Country": "España"}
    assert coast.items() >= (own | {"Location": "Old bridge", "Rating": 4}).items()

    correct(reader, "coast", "set-place", place="Lyon")
    export_sidecars(reader, tmp_path / "out")
    coast = exiftool(tmp_path / "out/b.xmp")
    assert (coast["City"], coast["Country"], "Location" in coast) == ("Lyon", "France", False)


@needs_exiftool
def test_guesses_do_not_come_back_after_another_app_has_saved_the_sidecar(reader, tmp_path):
    export_sidecars(reader, tmp_path / "out")
    ride = tmp_path / "out/2021/a.jpg.xmp"
    assert read_metadata(Embedded(), [], [str(ride)])[0].sidecars == ()
    flattened = ["-Subject+=horse", "-Subject+=Triptych"]
    subprocess.run(
        ["exiftool", "-q", "-overwrite_original", "-Rating=5", "-Subject+=mine", *flattened, ride], check=True
    )
    found, _ = read_metadata(Embedded(), [], [str(ride)])
    assert (found.rating, found.description, found.keywords) == (5, None, ("holiday", "Music", "AC/DC", "mine"))
