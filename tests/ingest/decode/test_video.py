import io
import os
import random
import time
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

from ingest.decode import decode, decode_frames, read_embedded, video
from ingest.decode.formats import NOT_A_PHOTO, UnreadablePhoto
from ingest.decode.video import choice, reading
from ingest.threads import in_threads
from kg.model.video import SEGMENT_SECONDS, Footage
from tests.videos import slide, slide_number, write_video

SLIDES = [slide(number) for number in range(4)]
MP4 = 'video/mp4; codecs="{}"'


def refusal(path):
    with pytest.raises(UnreadablePhoto) as raised:
        decode(str(path))
    return raised.value.reason


@pytest.mark.parametrize(
    ("name", "codec", "options", "media_type"),
    [
        ("a.mp4", "libx264", {"sound": "aac"}, MP4.format("avc1.640028, mp4a.40.2")),
        ("a.mov", "libx265", {}, MP4.format("hvc1.1.6.L120.B0")),
        ("b.mov", "libx264", {"sound": "pcm_s16le"}, ""),
        ("a.avi", "mjpeg", {}, ""),
        ("b.avi", "mpeg4", {"sound": "mp2"}, ""),
        ("c.avi", "libx264", {}, ""),
        ("a.mkv", "libx264", {}, ""),
        ("a.webm", "libvpx", {}, 'video/webm; codecs="vp8"'),
        ("live.webm", "libvpx", {"muxing": {"live": "1"}}, 'video/webm; codecs="vp8"'),
        ("a.mts", "libx264", {"muxing": {"mpegts_m2ts_mode": "1"}, "sound": "ac3"}, ""),
        ("a.ts", "libx265", {}, ""),
        ("a.3gp", "h263", {}, ""),
        ("a.mpg", "mpeg2video", {"rate": 25}, ""),
        ("a.wmv", "wmv2", {}, ""),
        ("a.flv", "flv", {}, ""),
    ],
)
def test_each_scene_gets_one_frame_in_every_format(tmp_path, name, codec, options, media_type):
    slides = [slide(number, (128, 96)) for number in range(4)]
    path = str(write_video(tmp_path / name, slides, 3, codec, **options))
    embedded, times = read_embedded(path), video.chosen_times(path)
    width = 140 if codec == "h263" else 128  # Its pixels are always 12:11.
    assert (embedded.size, embedded.video.media_type) == ((width, 96), media_type)
    assert embedded.video.duration == pytest.approx(12, abs=0.3)
    assert [slide_number(frame.image) for frame in decode_frames(path, embedded, times)] == [0, 1, 2, 3]
    assert all(-0.1 <= time - 3 * number < 1.7 for number, time in enumerate(times)), times
    assert [slide_number(frame.image) for frame in decode_frames(path, embedded, times[::-1])] == [3, 2, 1, 0]


@pytest.mark.parametrize(
    ("degrees", "mirrored", "size", "corner"),
    [
        (-90, False, (64, 96), (60, 3)),
        (90, False, (64, 96), (3, 92)),
        (180, False, (96, 64), (92, 60)),
        (0, True, (96, 64), (92, 3)),
    ],
)
def test_frames_are_upright(tmp_path, degrees, mirrored, size, corner):
    path = write_video(tmp_path / "a.mp4", SLIDES[:1], prepare=lambda s: s.set_display_rotation(degrees, mirrored))
    decoded = decode(str(path))
    assert (decoded.width, decoded.height) == decoded.image.size == size
    assert min(decoded.image.getpixel(corner)) > 230


def test_wide_pixels_become_square(tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(4, 3)

    assert decode(str(write_video(tmp_path / "a.mp4", SLIDES[:1], prepare=widen))).image.size == (128, 64)


@pytest.mark.parametrize(("transfer", "white"), [(16, 148), (18, 191)])
def test_hdr_is_tone_mapped(tmp_path, transfer, white):
    """BT.2408 puts diffuse white at 58% of PQ's range and 75% of HLG's. Unmapped, it would be grey."""

    def as_hdr(stream):
        stream.pix_fmt = "yuv420p10le"
        stream.codec_context.color_trc, stream.codec_context.color_primaries = transfer, 9

    path = write_video(tmp_path / "a.mov", [Image.new("RGB", (64, 64), (white,) * 3)], 1, "libx265", prepare=as_hdr)
    assert decode(str(path)).image.getpixel((32, 32)) == pytest.approx((237,) * 3, abs=8)


@pytest.mark.parametrize("seconds", [0.5, 1])
def test_a_short_scene_soon_after_a_keyframe_gets_a_frame(tmp_path, seconds):
    path = str(write_video(tmp_path / "a.mp4", [slide(number) for number in range(6)], seconds))
    frames = decode_frames(path, read_embedded(path), video.chosen_times(path))
    assert [slide_number(frame.image) for frame in frames] == list(range(6))


def samples(images, step=0.5):
    return [choice.Sample.of(number * step, image) for number, image in enumerate(images)]


def test_a_still_scene_gets_one_frame_and_a_black_one_none():
    black = Image.new("RGB", (96, 64))
    assert choice.choose(samples([black] * 3 + [SLIDES[0]] * 200)) == (1.5,)
    assert choice.choose(samples([black] * 3)) == (0,)


def test_something_small_that_enters_a_still_scene_gets_a_frame():
    visited = SLIDES[0].copy()
    visited.paste("black", (60, 40, 80, 56))
    times = choice.choose(samples([SLIDES[0]] * 100 + [visited] * 20 + [SLIDES[0]] * 100))
    assert len(times) == 2 and 50 <= times[1] < 60


@pytest.mark.parametrize("step", [0.5, 1.5, 30])
def test_the_budgets_hold_where_everything_changes(step):
    noise = np.random.default_rng(1).integers(0, 256, (300, 24, 24, 3), np.uint8)
    times = np.array(choice.choose(samples(map(Image.fromarray, noise), step)))
    assert np.bincount((times // 60).astype(int)).max() <= choice.FRAMES_A_MINUTE
    assert len(times) == (3 * choice.FRAMES_A_MINUTE if step == 0.5 else choice.FRAMES_A_FILE)
    assert times[-1] > 0.8 * 300 * step


@pytest.mark.parametrize(
    ("name", "muxing"), [("a.mp4", {}), ("b.mp4", {"movflags": "frag_keyframe"}), ("a.avi", {}), ("a.mkv", {})]
)
def test_a_cut_file_is_refused(tmp_path, name, muxing):
    path = write_video(tmp_path / name, SLIDES, codec="mpeg4", muxing=muxing)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    assert refusal(path) == "broken (the video is cut short)"


def test_sources_and_sounds_are_no_videos(tmp_path):
    (tmp_path / "index.mts").write_text("G" * 1000 + "export const a = 1;\n")
    assert refusal(tmp_path / "index.mts") == NOT_A_PHOTO
    for name, codec in (("memo.mp4", "aac"), ("memo.m4a", "aac"), ("memo.webm", "libopus")):
        with av.open(tmp_path / name, "w") as container:
            stream = container.add_stream(codec, 48_000)
            frame = av.AudioFrame.from_ndarray(np.zeros((2, 9600), np.float32), "fltp", "stereo")
            frame.sample_rate = 48_000
            container.mux([*stream.encode(frame), *stream.encode()])
        assert refusal(tmp_path / name) == NOT_A_PHOTO


@pytest.mark.parametrize(
    "text", ["ffconcat version 1.0\nfile real.mp4\n", "#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:8,\nreal.mp4\n"]
)
def test_a_playlist_opens_nothing(tmp_path, text):
    write_video(tmp_path / "real.mp4", SLIDES[:1])
    (tmp_path / "list.avi").write_text(text)
    assert refusal(tmp_path / "list.avi") == "broken (its content is not a video)"
    with pytest.raises(UnreadablePhoto, match="not a video"):
        video.header(Footage(str(tmp_path / "list.avi")))


def test_damaged_bytes_give_frames_or_a_reason(tmp_path):
    generator, outcomes = random.Random(5), set()
    for name in ("a.mp4", "a.avi", "a.mkv", "a.ts"):
        whole = write_video(tmp_path / name, SLIDES[:2], 1).read_bytes()
        for _ in range(12):
            damaged = bytearray(whole)
            for at in generator.sample(range(len(whole)), generator.choice([2, 20, 200])):
                damaged[at] = generator.randrange(256)
            (tmp_path / name).write_bytes(damaged)
            try:
                path = str(tmp_path / name)
                outcomes.add(bool(decode_frames(path, read_embedded(path), video.chosen_times(path))))
            except UnreadablePhoto as error:
                outcomes.add(False)
                assert error.lasting
    assert outcomes == {True, False}


@pytest.mark.parametrize(("fault", "reason"), [((os.abort,), "crashed"), ((time.sleep, 60), "too slow")])
def test_a_decoder_that_dies_or_hangs_costs_one_file(tmp_path, fault, reason):
    path = str(write_video(tmp_path / "a.mp4", SLIDES[:1]))
    with pytest.raises(UnreadablePhoto, match=reason):
        video.guarded(*fault, seconds=1 if reason == "too slow" else 60)
    assert read_embedded(path).size == (96, 64)


def test_an_ingest_that_is_ended_does_not_wait_for_its_decoder():
    def work(seconds):
        try:
            video.guarded(time.sleep, seconds, seconds=600)
        except UnreadablePhoto as error:
            reasons.append((error.reason, error.lasting))

    reasons = []
    results = in_threads(work, [0, 500], 2, lambda: None)
    next(results), results.close()
    assert reasons == [("interrupted", False)]


def test_a_long_video_is_sampled_and_not_decoded_whole(tmp_path, monkeypatch):
    path = write_video(tmp_path / "a.mp4", SLIDES, 30, "mpeg4")
    monkeypatch.setattr(reading, "MOST_SAMPLES", 20)
    with reading.opened(Footage(str(path))) as source:
        assert len(list(reading._samples(source))) == 20
        assert source.decoded_pixels < 50 * 96 * 64


@pytest.mark.parametrize("form", ["mp4", "webm"])
def test_a_segment_holds_its_stretch_of_picture_and_sound(tmp_path, form):
    path = write_video(tmp_path / "a.mts", SLIDES, 3, sound="ac3")
    converted = video.segment(Footage(str(path)), 1, form, 6)
    with av.open(io.BytesIO(converted)) as container:
        frames = list(container.decode(video=0))
    assert (frames[0].width, frames[0].height) == (64, 96)
    assert (frames[0].time, frames[-1].time) == pytest.approx((0, SEGMENT_SECONDS), abs=0.05)
    assert [slide_number(frames[at].to_image()) for at in (0, 60, -1)] == [1, 2, 3]
    with av.open(io.BytesIO(converted)) as container:
        sound = np.concatenate([frame.to_ndarray()[0] for frame in container.decode(audio=0)])
    assert len(sound) == pytest.approx(SEGMENT_SECONDS * 48_000, abs=400)
    assert np.abs(sound[4800:-4800]).reshape(-1)[: 480 * 400].reshape(-1, 480).max(axis=1).min() > 0.4
