"""Corrections stay with their things when the picture is edited, and when the weights change."""

import pytest
from PIL import Image, ImageOps

from ingest.models import thresholds
from kg.model.boxes import iou
from tests.ingest.pictures import exif, jpeg, write, xmp

DRAWN = (0.3, 0.1, 0.1, 0.2)


@pytest.fixture
def two_people(sample_photos):
    picture = Image.new("RGB", (1024, 512))
    for left, name in (0, "astronaut"), (512, "photographer"):
        picture.paste(Image.open(sample_photos / f"{name}.jpg"), (left, 0))
    return picture


@pytest.fixture
def corrected(library, folder, two_people):
    """The left person is a chef, the right one is rejected, and a kite is drawn in. Gives the id and both boxes."""
    library.ingest(write(folder / "a.jpg", jpeg(two_people)))
    photo = library.photo(folder / "a.jpg")
    left, right = sorted(boxed(photo, "person"), key=lambda thing: thing["box"])
    library.correct(photo["id"], "add-class", thing=left["id"], kind="chef")
    library.correct(photo["id"], "reject-thing", thing=right["id"])
    library.correct(photo["id"], "add-thing", kind="kite", box=list(DRAWN))
    return photo["id"], tuple(left["box"]), tuple(right["box"])


def boxed(photo, label):
    return [thing for thing in photo["things"] if label in thing["classes"] and thing["box"]]


def check(photo, corrected, move, applied=(True, True, True)):
    photo_id, chef, rejected = corrected
    assert (photo["id"], tuple(correction["applied"] for correction in photo["corrections"])) == (photo_id, applied)
    assert [iou(tuple(thing["box"]), move(*chef)) > 0.5 for thing in boxed(photo, "chef")] == [True]
    assert not [thing for thing in boxed(photo, "person") if iou(tuple(thing["box"]), move(*rejected)) > 0.3]
    assert [thing["box"] for thing in boxed(photo, "kite")] == [pytest.approx(move(*DRAWN), abs=0.01)]


def half_turn(x, y, width, height):
    return 1 - x - width, 1 - y - height, width, height


def mirrored(x, y, width, height):
    return 1 - x - width, y, width, height


def cropped(x, y, width, height):
    """To the left three quarters."""
    return x / 0.75, y, min(width, 0.75 - x) / 0.75, height


@pytest.mark.parametrize(
    ("edit", "move"),
    [
        (lambda image: jpeg(image.rotate(180)), half_turn),
        (lambda image: jpeg(image, exif=exif(Orientation=3)), half_turn),
        (lambda image: jpeg(ImageOps.mirror(image)), mirrored),
        (lambda image: jpeg(image.crop((0, 0, 768, 512))), cropped),
    ],
    ids=["turned", "orientation tag", "mirrored", "cropped"],
)
def test_through_an_edit_and_back(library, folder, two_people, corrected, edit, move):
    library.ingest(write(folder / "a.jpg", edit(two_people)))
    check(library.photo(folder / "a.jpg"), corrected, move)
    library.ingest(write(folder / "a.jpg", jpeg(two_people)))
    check(library.photo(folder / "a.jpg"), corrected, lambda *box: box)


def test_through_a_sidecars_orientation(library, folder, corrected):
    sidecar = write(folder / "a.jpg.xmp", xmp('tiff:Orientation="2"'))
    assert library.ingest(folder).reanalysed == 1
    check(library.photo(folder / "a.jpg"), corrected, mirrored)
    sidecar.unlink()
    library.ingest(folder)
    check(library.photo(folder / "a.jpg"), corrected, lambda *box: box)


def test_through_two_edits_and_a_move_with_a_correction_between(library, folder, two_people, corrected):
    mirror = ImageOps.mirror(two_people)
    library.ingest(write(folder / "a.jpg", jpeg(mirror)))
    library.correct(folder / "a.jpg", "add-thing", kind="banana", box=[0.6, 0.5, 0.1, 0.1])
    (folder / "a.jpg").unlink()
    write(folder / "half.jpg", jpeg(mirror.crop((512, 0, 1024, 512))))
    library.ingest(folder)
    photo = library.photo(folder / "half.jpg")

    def move(*box):
        x, y, width, height = mirrored(*box)
        return 2 * x - 1, y, 2 * width, height

    check(photo, corrected, move, applied=(True, False, True, True))
    assert [thing["box"] for thing in boxed(photo, "banana")] == [pytest.approx((0.2, 0.5, 0.2, 0.1), abs=0.01)]
    assert len(boxed(photo, "person")) == 1


def test_into_the_edit_of_a_copy(library, folder, two_people, corrected):
    library.ingest(write(folder / "backup.jpg", jpeg(two_people)))
    library.ingest(write(folder / "a.jpg", jpeg(ImageOps.mirror(two_people))))
    edit = library.photo(folder / "a.jpg")
    check(edit, (edit["id"], *corrected[1:]), mirrored)
    check(library.photo(folder / "backup.jpg"), corrected, lambda *box: box)


def test_through_new_weights(library, folder, corrected, monkeypatch):
    """Another version of the models, whose detector draws its boxes a little elsewhere."""
    from ingest.models.backbones.networks import Networks

    monkeypatch.undo()  # No remembered analyses.
    real = Networks.__call__

    def retrained(self, photos):
        return [maps._replace(boxes=maps.boxes * 0.96) for maps in real(self, photos)]

    before = boxed(library.photo(corrected[0]), "chef")
    monkeypatch.setattr(Networks, "__call__", retrained)
    monkeypatch.setattr(thresholds, "RETRAINED", True, raising=False)
    assert library.ingest(folder).reanalysed == 1
    photo = library.photo(folder / "a.jpg")
    assert boxed(photo, "chef")[0]["box"] != before[0]["box"]
    check(photo, corrected, lambda *box: box)
