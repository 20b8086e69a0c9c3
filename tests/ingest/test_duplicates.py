import io
import random
from dataclasses import replace

import pytest
from PIL import Image, ImageDraw, ImageEnhance, ImageOps

from ingest.decode import thumbnail_webp
from ingest.duplicates import find_duplicates, uncompared
from kg.model.photo import PICTURE, StageResult
from kg.model.picture import Picture
from kg.writer import Writer
from tests.scenes import make_scene, photo_id, unit_vector

NOON = "2020-01-01T12:00:00"


def add(writer, name, image, shot=None, like=0.95):
    """All embeddings are `like` each other, so the pictures must decide."""
    embedding = like**0.5 * unit_vector("all") + (1 - like) ** 0.5 * unit_vector(name)
    scene, picture = make_scene(name, embedding=embedding), Picture(name + str(image.size), *image.size, shot)
    image.save(saved := io.BytesIO(), "JPEG", quality=70)
    writer.layout.write_thumbnail(scene.id, thumbnail_webp(Image.open(saved)))
    writer.put([replace(scene, results={**scene.results, PICTURE: StageResult("test", picture)})])


def groups(writer):
    find_duplicates(writer)
    assert uncompared(writer.records) == []
    return [set(group) for group in writer.records.collections.duplicates().groups()]


def page(seed):
    """The same form, filled with other words."""
    chance, image = random.Random(seed), Image.new("RGB", (1240, 1754), "white")
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, 0, 1240, 160), "navy")
    for top in range(220, 1650, 40):
        words = ("".join(chance.choices("etaoinshrdlu", k=chance.randint(2, 9))) for _ in range(14))
        draw.text((80, top), " ".join(words), "black", font_size=24)
    return image


@pytest.fixture
def writer(tmp_path):
    with Writer(tmp_path / "library") as opened:
        yield opened


@pytest.fixture(scope="module")
def photos(sample_photos):
    return [Image.open(path).convert("RGB") for path in sorted(sample_photos.iterdir())]


def test_copies_and_edits_join_their_original_in_later_runs_and_other_photos_do_not(writer, photos):
    photo = photos[0]
    add(writer, "original", photo, NOON)
    add(writer, "other", photos[1])
    assert groups(writer) == []
    edits = {
        "small": photo.reduce(3),
        "grey": ImageOps.grayscale(photo).rotate(90, expand=True),
        "cropped": ImageEnhance.Brightness(ImageOps.crop(photo, min(photo.size) // 8)).enhance(1.3),
    }
    for name, edit in edits.items():
        add(writer, name, edit)
        assert {photo_id("original"), photo_id(name)} <= groups(writer)[0]
    qualities = writer.records.collections.duplicates().qualities
    assert max(qualities, key=qualities.get) == photo_id("original")
    assert photo_id("other") not in qualities

    add(writer, "small", photos[2])
    assert photo_id("small") not in groups(writer)[0]


@pytest.mark.parametrize(("later", "stacked"), [("2020-01-01T12:00:01", True), ("2020-01-01T12:03:20", False)])
def test_a_moved_camera_makes_a_burst_only_within_seconds(writer, photos, later, stacked):
    width, height = photos[0].size
    add(writer, "first", photos[0].crop((0, 0, width - 40, height)), NOON)
    add(writer, "second", photos[0].crop((40, 0, width, height)), later)
    assert bool(groups(writer)) == stacked


def test_pages_of_one_form_and_halves_of_a_panorama_are_no_duplicates(writer, photos):
    for number in range(3):
        add(writer, f"page {number}", page(number), like=0.98)
    width, height = photos[0].size
    add(writer, "left", photos[0].crop((0, 0, width * 0.65, height)))
    add(writer, "right", photos[0].crop((width * 0.35, 0, width, height)))
    assert groups(writer) == []


def test_a_lost_thumbnail_stops_nothing(writer, photos):
    for name in ("one", "two"):
        add(writer, name, photos[0])
    writer.layout.thumbnail(photo_id("one")).write_bytes(b"damaged")
    assert groups(writer) == []
