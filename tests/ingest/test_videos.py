import io
import json
import shutil
import struct
from pathlib import Path

import av
import pytest
from PIL import Image, ImageOps
from PIL.ExifTags import Base

from ingest.decode import read_embedded
from ingest.files.reading import content_hash
from ingest.files.scan import ScannedFile
from ingest.metadata import read_metadata
from ingest.metadata.clips import clip_of
from ingest.metadata.video_tags import video_claims
from kg.layout import Layout
from kg.thumbnails import read_thumbnail
from tests.ingest.pictures import exif, jpeg, noise, with_tags, write, xmp
from tests.videos import slide, write_video

APPLE = "com.apple.quicktime."
KEYS = {"movflags": "use_metadata_tags"}
TOKYO, UTC = "+35.6812+139.7671/", "2023-04-01T22:10:00Z"


def clip(path, seconds=2, **tags):
    return write_video(path, [slide(0)], seconds, form="mov", tags=tags, muxing=KEYS)


def matches(library, text):
    return [hit for hit in library.search(text).results if hit.match]


def test_the_shared_videos_come_out_right(library, shared_data):
    folder = shared_data / "videos"
    summary = library.ingest(folder / "photos")
    assert summary.skipped == {str(folder / "photos" / "cut_short.mp4"): "broken (the video is cut short)"}
    assert summary.added == 4
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        details = library.photo(folder / "photos" / name)
        for thing in expected.pop("objects"):
            assert [hit.id for hit in matches(library, thing)] == [details["id"]]
        assert {key: details[key] for key in expected} == expected
    assert matches(library, "zebra and elephant") == []
    assert [Path(hit.path).name for hit in matches(library, "live photos")] == ["IMG_4402.JPG"]


def test_a_video_is_analysed_once_and_follows_its_file(library, folder, sample_photos, analysed):
    scenes = [Image.open(sample_photos / f"{name}.jpg").resize((384, 256)) for name in ("cat", "coffee")]
    path = write_video(folder / "a.mp4", scenes, 3)
    library.ingest(folder, text=False)
    [hit] = matches(library, "cup")
    assert (hit.kind, hit.duration, hit.frame, len(analysed)) == ("video", 6, 1, 2)
    assert 3 <= hit.time < 4.5
    thumbnail = Layout(library.path).thumbnail(hit.id)
    second = read_thumbnail(thumbnail, 1)
    assert Image.open(io.BytesIO(second)).size == (384, 256) and second != read_thumbnail(thumbnail)
    library.editor.correct_all([hit.id], {"action": "reject-thing", "thing": "cup"})

    path.rename(folder / "b.mp4"), thumbnail.unlink()
    summary = library.ingest(folder, again=["attributes"])
    assert (summary.added, len(analysed), read_thumbnail(thumbnail, 1)) == (0, 2, second)
    assert (matches(library, "cup"), [cat.frame for cat in matches(library, "cat")]) == ([], [0])

    thumbnail.unlink()
    assert library.check().thumbnails_remade == 1 and read_thumbnail(thumbnail, 1) == second


def test_a_clip_belongs_to_its_still_whichever_comes_first(library, folder, analysed):
    write(folder / "A.JPG", jpeg(slide(0))), clip(folder / "B.MOV")
    assert library.ingest(folder, text=False).added == 2
    write(folder / "B.JPG", jpeg(slide(0, (120, 80)))), clip(folder / "A.MOV", 1)
    for _ in range(2):
        assert library.ingest(folder).skipped == {} and library.status()["skipped"] == []
        assert (len(matches(library, "live photos")), matches(library, "videos"), len(analysed)) == (2, [], 3)
    assert library.photo(folder / "A.JPG")["playback"]["duration"] == 1

    (folder / "A.MOV").unlink(), (folder / "B.JPG").unlink()
    library.ingest(folder)
    assert library.photo(folder / "A.JPG")["playback"] is None
    assert library.photo(folder / "B.MOV")["kind"] == "video"


@pytest.mark.parametrize(
    ("note", "seconds", "tags", "belongs"),
    [
        (b"Apple iOS\0 ID-1", 5, {APPLE + "content.identifier": "ID-1"}, True),
        (b"Apple iOS\0 ID-2", 2, {APPLE + "content.identifier": "ID-1"}, False),
        (b"", 3, {"creation_time": UTC}, True),
        (b"", 3, {"creation_time": "2021-01-01T00:00:00Z"}, False),
        (b"", 4, {}, False),
    ],
)
def test_a_shared_name_is_not_enough(tmp_path, note, seconds, tags, belongs):
    tagged = with_tags(exif("2023:04:02 07:10:00"), **{Base.MakerNote.name: note or b"none"})
    still = str(write(tmp_path / "a.jpg", jpeg(slide(0), exif=tagged)))
    assert bool(clip_of(still, read_embedded(still), [str(clip(tmp_path / "a.mov", seconds, **tags))])) == belongs


@pytest.mark.parametrize("shaped", [ImageOps.fit, ImageOps.pad])
def test_an_untagged_clip_must_show_its_still(tmp_path, sample_photos, shaped):
    still = str(shutil.copy(sample_photos / "cat.jpg", tmp_path / "a.jpg"))
    for name, belongs in (("cat", True), ("coffee", False)):
        video = write_video(tmp_path / "a.mp4", [shaped(Image.open(sample_photos / f"{name}.jpg"), (192, 96))], 1)
        assert bool(clip_of(still, read_embedded(still), [str(video)])) == belongs


def test_a_clip_is_a_video_where_its_still_is_left_out_or_replaced(library, folder):
    still, moving = write(folder / "A.JPG", jpeg(slide(0))), clip(folder / "A.MOV")
    assert library.ingest(moving, text=False).added == 1
    assert library.ingest(folder).removed == 1
    assert library.ingest(moving).added == 0
    write(still, jpeg(noise(0)))
    library.ingest(folder)
    assert (library.photo(still)["playback"], library.photo(moving)["kind"]) == (None, "video")


def test_a_clip_outlives_the_folder_that_it_was_copied_from(library, folder, tmp_path):
    clip(folder / "a" / "A.MOV"), write(folder / "a" / "A.JPG", jpeg(slide(0)))
    shutil.copytree(folder / "a", folder / "b")
    assert library.ingest(folder, text=False).added == 1
    shutil.rmtree(folder / "a")
    library.ingest(folder)
    assert library.collect(tmp_path / "sent", folder / "b" / "A.JPG").written == ["A.JPG", "A.MOV"]


def test_videos_that_share_their_middle_are_told_apart_and_a_tagged_one_is_not(library, folder):
    def write_three(name, *slides, **tags):
        lossless = {"prepare": lambda stream: stream.options.update(qp="0")}
        return write_video(folder / name, list(map(slide, slides)), tags=tags, **lossless)

    first = write_three("a.mp4", 0, 1, 2)
    library.ingest(folder, text=False)
    known = library.photo_id(first)
    first.unlink()
    other = write_three("b.mp4", 3, 1, 4)
    assert library.ingest(folder).added == 1 and library.photo_id(other) != known
    tagged = write_three("c.mp4", 0, 1, 2, title="Tagged")
    assert library.ingest(folder).added == 0 and library.photo_id(tagged) == known


def samsung_trailer(movie):
    block = struct.pack("<2xHI", 0x0A30, 16) + b"MotionPhoto_Data" + movie
    directory = b"SEFH" + struct.pack("<II2xHII", 106, 1, 0x0A30, len(block), len(block))
    return block + directory + struct.pack("<I", len(directory)) + b"SEFT"


@pytest.mark.parametrize("maker", ["old Google", "Google", "Samsung", "untagged"])
def test_a_motion_photo_holds_its_clip(tmp_path, maker):
    movie = write_video(tmp_path / "a.mp4", [slide(0)]).read_bytes()
    attributes = {
        "old Google": f'xmlns:G="urn:g" G:MicroVideo="1" G:MicroVideoOffset="{len(movie)}"',
        "Google": f'xmlns:Item="urn:i" Item:Semantic="MotionPhoto" Item:Length="{len(movie)}"',
    }
    padding = b"" if maker == "untagged" else bytes(7)
    still = jpeg(xmp=xmp(attributes.get(maker, "")).encode())
    path = write(tmp_path / "a.jpg", still + (samsung_trailer(movie) if maker == "Samsung" else padding + movie))
    found = clip_of(str(path), read_embedded(str(path)), [])
    assert (found.duration, path.read_bytes()[found.offset :][: found.size]) == (2, movie)
    write(path, still)
    assert clip_of(str(path), read_embedded(str(path)), []) is None


@pytest.mark.parametrize(
    ("name", "tags", "takeout", "taken"),
    [
        (
            "a.mov",
            {APPLE + "creationdate": "2023-04-02T07:10:00+0900", "creation_time": UTC},
            None,
            "2023-04-02T07:10:00",
        ),
        ("a.mov", {"creation_time": UTC, "location": TOKYO}, None, "2023-04-02T07:10:00"),
        ("a.mov", {"creation_time": UTC, "com.samsung.android.utc_offset": "-0330"}, None, "2023-04-01T18:40:00"),
        ("VID_20230402_070950.mov", {"creation_time": UTC}, None, "2023-04-02T07:09:50"),
        ("a.mov", {"creation_time": UTC}, None, "2023-04-01"),
        ("a.mov", {"creation_time": "2024-06-06T06:06:06Z"}, 1680387000, "2023-04-02T07:10:00"),
        ("a.mov", {}, None, None),
        ("a.mov", {"creation_time": "1970-01-01T00:02:07Z", "location": TOKYO}, None, None),
    ],
)
def test_the_time_is_local(tmp_path, name, tags, takeout, taken):
    path, said = str(clip(tmp_path / name, 0.2, **tags)), {"geoData": {"latitude": 35.68, "longitude": 139.77}}
    sidecar = write(tmp_path / f"{name}.json", json.dumps(said | {"photoTakenTime": {"timestamp": takeout}}))
    assert read_metadata(read_embedded(path), [path], [str(sidecar)] if takeout else [])[0].taken == taken


@pytest.mark.parametrize(
    ("written", "position"),
    [
        ("-33.8568+151.2153+012.500/", (-33.8568, 151.2153)),
        ("+5130.5-00007.5/", (51.5083333, -0.125)),
        ("+404530-0735900/", (40.7583333, -73.9833333)),
        ("+1.35-3.8/", (1.35, -3.8)),
        ("+00.0000+000.0000/", None),
        ("somewhere", None),
    ],
)
def test_positions(written, position):
    assert [claim.value for claim in video_claims({"location": written}) if claim.field == "position"] == [position]


def test_a_camcorder_has_its_clock_in_the_first_frame(tmp_path):
    clock = bytes.fromhex("17ee8c60f84d11d98cd60800200c9a66") + b"MDPM" + bytes.fromhex("02 1812201107 1904183059")
    note = b"\0\0\0\1\6\5" + bytes([len(clock)]) + clock + b"\x80"
    path = str(tmp_path / "00001.MTS")
    with av.open(write_video(tmp_path / "a.ts", [slide(0)], 1)) as plain, av.open(path, "w", "mpegts") as noted:
        stream = noted.add_stream_from_template(plain.streams.video[0])
        for packet in filter(lambda packet: packet.size, plain.demux()):
            copy = av.Packet(note + bytes(packet))
            copy.stream, copy.time_base, copy.pts, copy.dts = stream, packet.time_base, packet.pts, packet.dts
            noted.mux(copy)
    assert read_metadata(read_embedded(path), [path], [])[0].taken == "2011-07-04T18:30:59"


def test_a_huge_video_is_known_by_its_ends_and_its_size(tmp_path):
    path, hashes = clip(tmp_path / "a.mov"), set()
    for size, ending in ((200 << 20, b"a"), (200 << 20, b"b"), (201 << 20, b"b")):
        with path.open("r+b") as file:
            file.seek(size - 1), file.write(ending)
        hashes.add(content_hash(ScannedFile(str(path), size, 0, (), "", None)))
    assert len(hashes) == 3 and all(isinstance(one, str) for one in hashes)
