import io
import os
from dataclasses import replace

import pytest
from PIL import Image
from playwright.sync_api import expect

from ingest.decode import read_embedded
from ingest.stages.picture import thumbnail_of
from kg.layout import Layout
from kg.model.photo import METADATA, PICTURE, File
from kg.model.video import Clip
from kg.storage.video_cache import VideoCache
from tests.ingest.pictures import jpeg
from tests.scenes import make_scene, make_video, photo_id, write_library
from tests.videos import slide, slide_number, write_video
from tests.webapp.library import open_library

PLAIN, OLD, MOTION = map(photo_id, ("plain.webm", "old.avi", "motion.jpg"))


def at(record, path):
    return replace(record, files=(File(str(path), path.stat().st_size, path.stat().st_mtime_ns, record.id * 4),))


def build(folder):
    """Two videos of 20 s, whose second halves show a zebra and a horse, and a motion photo."""
    records = []
    for name, codec, sound, animal in (
        ("plain.webm", "libvpx", None, "Zebra"),
        ("old.avi", "mjpeg", "pcm_s16le", "Horse"),
    ):
        path = write_video(folder / name, [slide(0), slide(1)], 10, codec, sound=sound)
        record = make_video(make_scene(name, ["Dog"], width=96, height=64), make_scene(animal, [animal]))
        picture = record.results[PICTURE].value
        video = replace(picture.video, media_type=read_embedded(str(path)).video.media_type)
        records.append(at(record.with_value(PICTURE, replace(picture, video=video)), path))
    still, movie = jpeg(), write_video(folder / "clip.mp4", [slide(2)], 1).read_bytes()
    (folder / "motion.jpg").write_bytes(still + movie + b"trailer")
    record = make_scene("motion.jpg", ["Cat"])
    clip = Clip(1, 'video/mp4; codecs="avc1.640028"', "", len(still), len(movie))
    records.append(at(record.with_value(METADATA, replace(record.metadata, clip=clip)), folder / "motion.jpg"))
    root = write_library(folder / "library", records)
    for record in records:
        Layout(root).write_thumbnail(record.id, thumbnail_of(record))
    return root


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return build(tmp_path_factory.mktemp("videos"))


@pytest.mark.parametrize("picture", ["thumbnail", "preview"])
def test_each_frame_has_its_pictures(client, picture):
    shown = [Image.open(io.BytesIO(client.get(f"/photos/{OLD}/{picture}?frame={n}").data)) for n in (0, 1)]
    assert list(map(slide_number, shown)) == [0, 1]
    assert client.get(f"/photos/{OLD}/{picture}?frame=2").status_code == 400


@pytest.mark.parametrize(("photo", "name"), [(PLAIN, "plain.webm"), (MOTION, "clip.mp4")])
def test_ranges(client, library, photo, name):
    whole, address = (library.parent / name).read_bytes(), f"/photos/{photo}/video"
    for asked, status, part in [
        ("", 200, whole),
        ("10-19", 206, whole[10:20]),
        ("-5", 206, whole[-5:]),
        ("9-", 206, whole[9:]),
    ]:
        with client.get(address, headers={"Range": f"bytes={asked}"} if asked else {}) as response:
            assert (response.status_code, response.data, response.content_length) == (status, part, len(part))
    assert client.get(address, headers={"Range": f"bytes={len(whole)}-"}).status_code == 416


def test_segments_are_kept_until_a_prune_and_only_videos_are_served(tmp_path, open_client):
    root = build(tmp_path)
    client, cache = open_client(root), Layout(root).converted
    first = client.get(f"/photos/{OLD}/video/4.mp4")
    assert (first.mimetype, [path.read_bytes() for path in cache.iterdir()]) == ("video/mp4", [first.data])
    assert client.get(f"/photos/{OLD}/video/5.mp4").status_code == 404
    (tmp_path / "plain.webm").write_text("a secret")
    for ending in ("", "/0.webm"):
        assert client.get(f"/photos/{PLAIN}/video{ending}").status_code == 404
    (tmp_path / "old.avi").unlink()
    with open_library(root) as opened:
        assert list(opened.prune(lambda plan: True).photos) == [OLD]
    assert not cache.exists()


def test_the_cache_drops_what_was_played_longest_ago(tmp_path):
    layout = Layout(tmp_path)
    cache = VideoCache(layout, most_bytes=25)
    for age, name in enumerate("ab"):
        cache.get(name, lambda: bytes(10), lambda: True)
        os.utime(layout.converted / name, (age, age))
    assert cache.get("a", pytest.fail, lambda: True) == bytes(10)
    cache.get("c", lambda: bytes(10), lambda: True)
    cache.get("pruned", lambda: bytes(1), lambda: False)
    assert sorted(path.name for path in layout.converted.iterdir()) == ["a", "c"]


def reaches(page, seconds):
    """Waits for the player to pass a time, and gives the time that it is at."""
    script = """(video, seconds) => new Promise((resolve, reject) => {
        video.addEventListener("timeupdate", () => video.currentTime > seconds && resolve(video.currentTime));
        setTimeout(() => reject(new Error(`stuck at ${video.currentTime}`)), 60000);
    })"""
    return page.locator("video").evaluate(script, seconds)


def test_a_video_plays_from_the_frame_that_matched(open_page, start_server, library):
    page = open_page(start_server(library))
    for animal, scheme in (("zebra", "http"), ("horse", "blob")):
        page.goto(f"/?q={animal}")
        tile = page.locator('.tile[data-match="true"]')
        expect(tile.locator(".tile-length")).to_contain_text("0:20")
        assert tile.locator("img").get_attribute("src").endswith("frame=1")
        tile.click()
        expect(page.locator(".box.matched")).to_have_text(animal)
        page.get_by_role("button", name="Play from 0:10").click()
        assert reaches(page, 0.1) >= 10 and reaches(page, 10.2) < 14
        assert page.locator("video").evaluate("video => video.currentSrc").startswith(scheme)
        page.locator("video").evaluate("video => { video.currentTime = 4.5 }")
        assert reaches(page, 5) < 9
        page.get_by_role("button", name="The frame at 0:00").click()
        expect(page.locator(".box")).to_have_text("dog")
        expect(page.locator("video")).to_be_hidden()

    page.goto(f"/photos/{PLAIN}?q=zebra")
    expect(page.locator(".box.matched")).to_have_text("zebra")

    page.goto(f"/photos/{MOTION}")
    page.get_by_role("button", name="Play the clip").click()
    assert reaches(page, 0.1) <= 1
    expect(page.get_by_role("button", name="Play the clip")).to_be_visible()
