"""What sidecars do to a library, through the real ingest."""

import json
import shutil

import pytest
from PIL import Image

from tests.ingest.pictures import jpeg, noise, write, xmp

TAKEOUT = {"photoTakenTime": {"timestamp": "1625400000"}, "description": "At last"}


def test_a_turn_in_a_sidecar_turns_the_thumbnail_and_the_boxes(library, folder, sample_photos):
    path = folder / "a.jpg"
    Image.open(sample_photos / "cat.jpg").transpose(Image.Transpose.ROTATE_90).save(path)
    library.ingest(folder)
    library.correct(path, "add-thing", kind="Bowl", box=[0.0, 0.0, 0.5, 0.25])
    write(folder / "a.xmp", xmp('tiff:Orientation="6"'))
    assert library.ingest(folder).reanalysed == 1
    photo = library.photo(path)
    boxes = {thing["kind"]: thing["box"] for thing in photo["things"]}
    assert (photo["width"], photo["height"], "Cat" in boxes) == (451, 300, True)
    assert boxes["Bowl"] == pytest.approx([0.75, 0.0, 0.25, 0.5])
    [thumbnail] = (folder.parent / "library/thumbnails").rglob("*.webp")
    assert Image.open(thumbnail).size == (451, 300)

    moved = path.rename(folder / "b.jpg")
    assert library.ingest(folder).stages == {"metadata": 1}
    assert library.photo(moved)["width"] == 451


def test_trash_and_previews_stay_out_and_leave_unless_they_were_corrected(library, folder):
    names = ("plain.jpg", "corrected.jpg", "always trashed.jpg")
    plain, corrected, _ = (write(folder / name, jpeg(noise(seed))) for seed, name in enumerate(names))
    write(folder / f"{names[2]}.json", json.dumps(TAKEOUT | {"trashed": True}))
    previews = folder / "Photos.photoslibrary/resources"
    spare = write(previews / "a.jpg", jpeg(noise(3)))
    only_copy = write(previews / "0A1B2C3D-0000-4000-8000-00000000ABCD_1_105_c.jpeg", jpeg(noise(4)))
    assert list(library.ingest(folder, previews).skipped.values()) == ["in the trash of Google Photos"]
    assert library.photo(spare)["width"] == 96
    library.correct(corrected, "set-caption", caption="Mine")

    for path in (plain, corrected):
        shutil.copy(folder / f"{names[2]}.json", f"{path}.json")
    assert library.ingest(folder).removed == 2
    assert (library.ingest(folder).added, library.status()["photos"]) == (0, 2)
    assert (library.photo(corrected)["caption"], library.photo(only_copy)["missing"]) == ("Mine", False)
