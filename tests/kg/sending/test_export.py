import csv
import gzip
import json
import os
import shutil
import subprocess
import sys
import zipfile
from xml.etree import ElementTree

import pytest
import rdflib
from click.testing import CliRunner
from PIL import ExifTags, Image

from kg.model.analysis import Thing
from kg.model.attributes import Attributes, ThingAttributes
from kg.model.sources import Sidecar, SourceKind
from tests.kg.sending.files import picture, scene_of
from tests.scenes import SEOUL
from triptych import TriptychError
from triptych.cli import main

FORMULAS = {"title": "=1+1", "description": "\t@SUM(1,2)\n=2+2", "camera": "-2+3", "keywords": ("+A1", "=B1")}


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def catalogue(holding, tmp_path):
    ride = {"things": ["Person", "Horse"], "relations": [(0, "rides", 1)], "latitude": -33.5, "longitude": 25.0}
    return holding(
        scene_of(picture(tmp_path / "ride.jpg"), title='Zoë’s "leçon", 서울', taken="2001", places=SEOUL, **ride),
        scene_of(picture(tmp_path / "=cmd.jpg", "blue"), things=["Cat"], **FORMULAS),
    )


def test_a_table_has_a_row_for_each_photo_as_corrected(catalogue, tmp_path):
    catalogue.correct(tmp_path / "ride.jpg", "set-date", taken="1998-07")
    assert catalogue.export(tmp_path / "all.csv") == 2
    ride, cat = rows_of(tmp_path / "all.csv")
    assert (ride["file"], ride["taken"], ride["latitude"], ride["country"]) == (
        "ride.jpg",
        "1998-07",
        "-33.5",
        "South Korea",
    )
    assert (ride["things"], ride["relations"]) == ("person (riding); horse", "person rides horse")
    assert (cat["file"], cat["title"], cat["keywords"]) == ("'=cmd.jpg", "'=1+1", "'+A1; '=B1")
    arguments = [
        "export",
        str(tmp_path / "cats"),
        "--format",
        "csv",
        "--search",
        "cat",
        "--library",
        str(catalogue.path),
    ]
    assert CliRunner().invoke(main, arguments).exit_code == 0
    assert rows_of(tmp_path / "cats") == [cat]


@pytest.mark.skipif(not shutil.which("ssconvert"), reason="needs Gnumeric's ssconvert")
def test_a_spreadsheet_finds_the_accents_and_no_formula(catalogue, tmp_path):
    catalogue.export(tmp_path / "all.csv")
    subprocess.run(["ssconvert", tmp_path / "all.csv", tmp_path / "all.gnumeric"], check=True, capture_output=True)
    sheet = ElementTree.fromstring(gzip.decompress((tmp_path / "all.gnumeric").read_bytes()))
    cells = sheet.findall(".//{*}Cell")
    assert all("ValueType" in cell.attrib for cell in cells)  # A formula has none.
    assert {'Zoë’s "leçon", 서울', "=1+1", "-33.5"} <= {cell.text for cell in cells}
    assert {cell.get("Row") for cell in cells} == {"0", "1", "2"}


def test_albums_marks_and_hidden_photos_are_in_the_table_and_the_graph(catalogue, tmp_path):
    catalogue.add_to_album("Grand tour", search="")
    catalogue.hide(ride := tmp_path / "ride.jpg")
    catalogue.export(tmp_path / "all.csv")
    rows = [(row["albums"], row["marks"]) for row in rows_of(tmp_path / "all.csv")]
    assert rows == [("Grand tour", ""), ("Grand tour", "hidden")]
    graph = catalogue.graph(search="cat")
    assert graph.query('ASK { ?photo tr:inAlbum/rdfs:label "Grand tour" }')
    assert catalogue.photo_id(ride) not in graph.serialize()


def test_a_training_set_takes_a_hidden_photo_only_when_asked(catalogue, tmp_path):
    catalogue.hide(tmp_path / "ride.jpg")
    for search, sent in ((None, "=cmd.jpg"), ("hidden photos", "ride.jpg")):
        catalogue.export(tmp_path / "set.zip", format="coco", search=search, overwrite=True)
        with zipfile.ZipFile(tmp_path / "set.zip") as archive:
            assert archive.namelist() == [f"images/{sent}", "annotations.json"]


def test_some_photos_graph_is_exported_but_is_no_backup(catalogue, tmp_path):
    catalogue.export(tmp_path / "horses.ttl", search="horse")
    assert set(rdflib.Graph().parse(tmp_path / "horses.ttl")) == set(catalogue.graph(search="horse"))
    with pytest.raises(TriptychError, match="whole library"):
        catalogue.export(tmp_path / "horses.nq", search="horse")


@pytest.mark.parametrize("format", ["csv", "coco", None])
def test_an_export_replaces_no_photo_and_nothing_of_the_library(holding, tmp_path, format):
    suffix = ".csv" if format == "csv" else ".json"
    misnamed, sidecar = picture(tmp_path / f"photo{suffix}", format="JPEG"), tmp_path / f"a.jpg{suffix}"
    sidecar.write_text("{}")
    (other := tmp_path / f"other{suffix}").write_text("mine")
    sidecars = (Sidecar(SourceKind.TAKEOUT, str(sidecar), "", ()),)
    library = holding(scene_of(misnamed), scene_of(picture(tmp_path / "a.jpg"), sidecars=sidecars))
    (tmp_path / "link").symlink_to(library.path)
    unknown = picture(tmp_path / "not ingested.jpg")
    for kept in (misnamed, sidecar, unknown, tmp_path / "link/library.json", library.path / "record.sqlite"):
        before = kept.read_bytes()
        with pytest.raises(TriptychError):
            library.export(kept, format=format, overwrite=True)
        assert kept.read_bytes() == before
    with pytest.raises(TriptychError, match="exists already"):
        library.export(other, format=format)
    assert library.export(other, format=format, overwrite=True) == 2


@pytest.fixture
def labelled(holding, tmp_path):
    """In each upright picture, the red quarter is the person."""

    def scene(path, box, **fields):
        things = [Thing("Person", 0.9, box), Thing("Horse", 0.6, (0.5, 0.5, 0.5, 0.5)), Thing("Beach", 0.8)]
        attributes = Attributes("test", (ThingAttributes("Horse", things[1].box, {"grey": 0.7}),))
        return scene_of(path, things=things, relations=[(0, "rides", 1, 0.7)], attributes=attributes, **fields)

    (exif := Image.Exif())[ExifTags.Base.Orientation] = 6
    (upside_down := Image.Exif())[ExifTags.Base.Orientation] = 3
    odd = os.fsdecode(b"caf\xe9.jpg") if sys.platform == "linux" else "odd.jpg"
    return holding(
        scene(picture(tmp_path / "2020/서울.jpg"), (0, 0, 0.5, 0.5)),
        scene(picture(tmp_path / "2021/서울.jpg", exif=exif), (0.5, 0, 0.5, 0.5)),
        scene(picture(tmp_path / "over.jpg", exif=upside_down), (0.5, 0.5, 0.5, 0.5)),
        scene(picture(tmp_path / "sidecar.png"), (0, 0.5, 0.5, 0.5), turn=8),
        scene(picture(tmp_path / "phone.heic", size=(128, 64)), (0, 0, 0.5, 0.5)),
        scene(picture(tmp_path / odd), (0, 0, 0.5, 0.5)),
    )


@pytest.mark.parametrize("name", ["set.json", "set.zip"])
def test_torchvision_finds_each_thing_in_its_box(labelled, tmp_path, name):
    from torchvision.datasets import CocoDetection

    annotations = tmp_path / name
    assert labelled.export(annotations, search="person riding a horse", format="coco") == 6
    if name == "set.zip":
        zipfile.ZipFile(annotations).extractall(tmp_path / "moved")
        annotations = tmp_path / "moved/annotations.json"
    assert annotations.read_bytes().isascii()
    data = CocoDetection(annotations.parent, annotations)
    assert len(data) == 6
    for image, (person, _) in data:
        listed, (left, top, width, height) = data.coco.imgs[person["image_id"]], person["bbox"]
        assert image.size == (listed["width"], listed["height"]) == (2 * width, 2 * height)
        red, green, _ = image.crop((left, top, left + width, top + height)).resize((1, 1)).getpixel((0, 0))
        assert red > 220 and green < 40


def test_pycocotools_reads_relations_attributes_scores_and_origins(labelled, tmp_path):
    from pycocotools.coco import COCO

    photo = tmp_path / "2020/서울.jpg"
    labelled.correct(photo, "add-thing", kind="dog", box=[0.1, 0.1, 0.2, 0.5])
    labelled.export(tmp_path / "set.json", photo, format="coco")
    coco = COCO(tmp_path / "set.json")
    person, horse, dog = coco.loadAnns(coco.getAnnIds())
    assert [coco.cats[one["category_id"]]["name"] for one in (person, horse, dog)] == ["person", "horse", "dog"]
    assert [(one["score"], one["origin"]) for one in (horse, dog)] == [(0.6, "model"), (1, "user")]
    assert (dog["bbox"], dog["area"]) == ([6, 4, 12, 20], 240)
    assert horse["attributes"] == [{"name": "grey", "group": "colour", "score": 0.7, "origin": "model"}]
    (rides,) = (one for one in coco.dataset["relations"] if one["origin"] == "model")
    assert (rides["subject_id"], rides["predicate"], rides["object_id"]) == (person["id"], "rides", horse["id"])
    assert coco.imgs[1]["file_name"] == str(photo)
    assert [coco.cats[tag["category_id"]]["name"] for tag in coco.imgs[1]["tags"]] == ["beach"]
    assert not (tmp_path / "set-images").exists()


def test_a_least_score_and_a_missing_file_leave_nothing_dangling(labelled, tmp_path):
    (tmp_path / "over.jpg").unlink()
    with pytest.warns(match=r"over\.jpg: missing"):
        assert labelled.export(tmp_path / "set.json", format="coco", min_score=0.65) == 5
    written = json.loads((tmp_path / "set.json").read_text())
    assert (len(written["images"]), len(written["annotations"])) == (5, 5)
    assert "rides" not in {relation["predicate"] for relation in written["relations"]}
