"""What the decoding process is asked of a video: its tags, the frames that stand for it, and their pictures."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator, Sequence

import numpy as np
from PIL import Image

from ingest.decode.embedded import Embedded, VideoHeader
from ingest.decode.formats import UnreadablePhoto
from ingest.decode.video.choice import Sample, choose
from ingest.decode.video.pixels import Renderer
from ingest.decode.video.source import UNDECODABLE, VideoSource, opened
from kg.model.video import Footage

MOST_SAMPLES = 600
SAMPLE_SECONDS = 0.5

_SAMPLE_SIDE = 160
_KEYFRAMES_WILL_DO = 1.1
"""Seconds from one to the next. Phones write one a second, and it decodes alone."""
_MOST_DECODED_PIXELS = 4e9
"""About a minute of 1080p. Past it only keyframes are sampled, so a long video costs little more than a short one."""
_DIGESTED_STRETCHES, _STRETCH_BYTES = 8, 2 << 20
_MOST_TAG_CHARACTERS = 1 << 20
_CODECS = {
    "h264": "avc1.640028",
    "hevc": "hvc1.1.6.L120.B0",
    "vp8": "vp8",
    "vp9": "vp09.00.40.08",
    "av1": "av01.0.08M.08",
    "aac": "mp4a.40.2",
    "mp3": "mp3",
    "opus": "opus",
    "vorbis": "vorbis",
    "flac": "flac",
}
_TEN_BIT_CODECS = {"hevc": "hvc1.2.4.L120.B0", "vp9": "vp09.02.40.10", "av1": "av01.0.08M.10"}
_WEBM_CODECS = {"vp8", "vp9", "av1", "opus", "vorbis"}
# An AVCHD camcorder's clock, as binary-coded decimals in the first frame: the zone, year and month, then the rest.
_CAMCORDER_CLOCK = re.compile(rb"MDPM.(?:.{5})*?\x18.(.{3})\x19(.{4})", re.S)


def header(footage: Footage) -> Embedded:
    """It decodes the first frame, which alone says which way up the video is, and proves that it can be read."""
    with opened(footage) as source:
        size, media_type = Renderer(source).size, _media_type(source)
        written = {**source.stream.metadata, **source.container.metadata, **_camcorder_tags(source)}
        tags = {key.lower(): value for key, value in written.items() if len(value) < _MOST_TAG_CHARACTERS}
        xmp = (tags.pop("xmp").encode(),) if "xmp" in tags else ()
        return Embedded(xmp=xmp, size=size, video=VideoHeader(source.duration, media_type, tags))


def chosen_times(footage: Footage) -> tuple[float, ...]:
    with opened(footage) as source:
        if not (samples := list(_samples(source))):
            raise UnreadablePhoto(UNDECODABLE)
        return choose(samples)


def stream_digest(footage: Footage) -> str:
    """Of evenly spaced stretches, which between them cover all of a small video."""
    digest = hashlib.sha256()
    with opened(footage) as source:
        times = (source.duration * number / _DIGESTED_STRETCHES for number in range(_DIGESTED_STRETCHES))
        for start in sorted({max(0, source.keyframe_before(time)) for time in times}):
            source.seek(source.container, start)
            left = _STRETCH_BYTES
            for packet in source.container.demux(source.stream):
                digest.update(bytes(packet))
                if (left := left - packet.size) <= 0:
                    break
    return digest.hexdigest()


def pictures(footage: Footage, times: Sequence[float], scale: float) -> list[Image.Image]:
    with opened(footage) as source:
        renderer = Renderer(source)
        return [renderer.picture(source.frame_at(time), scale) for time in times]


def _samples(source: VideoSource) -> Iterator[Sample]:
    renderer, step, last = Renderer(source), max(SAMPLE_SECONDS, source.duration / MOST_SAMPLES), -1.0
    for time in np.arange(0, max(source.duration, step), step).tolist():
        keyframe = source.keyframe_before(time)
        will_do = (
            time - keyframe < step
            or source.decoded_pixels > _MOST_DECODED_PIXELS
            or source.keyframe_before(max(0, keyframe) + _KEYFRAMES_WILL_DO) > keyframe
        )
        if (wanted := max(0, keyframe) if will_do else time) > last:
            try:
                frame = source.frame_at(wanted)
            except UnreadablePhoto:  # A damaged stretch costs only itself.
                continue
            last = wanted
            yield Sample.of(round(wanted, 3), renderer.picture(frame, _SAMPLE_SIDE / max(renderer.size)))


def _media_type(source: VideoSource) -> str:
    """Empty for a container, a codec or a pixel format that browsers do not have."""
    streams = [source.stream, *source.container.streams.audio[:1]]
    names = [stream.codec_context.codec.canonical_name if stream.codec_context else "" for stream in streams]
    pixels = source.frame_at(0).format.name
    video = {"yuv420p": _CODECS, "yuvj420p": _CODECS, "yuv420p10le": _TEN_BIT_CODECS}.get(pixels, {})
    codecs = [video.get(names[0], ""), *(_CODECS.get(name, "") for name in names[1:])]
    is_webm = source.demuxer == "matroska" and _WEBM_CODECS.issuperset(names)
    if not all(codecs) or not (is_webm or source.demuxer == "mov"):
        return ""
    return f'video/{"webm" if is_webm else "mp4"}; codecs="{", ".join(codecs)}"'


def _camcorder_tags(source: VideoSource) -> dict[str, str]:
    if source.demuxer != "mpegts":
        return {}
    first = next(source.open_again().demux(source.stream.index))
    if not (found := _CAMCORDER_CLOCK.search(bytes(first)[:4096].replace(b"\0\0\3", b"\0\0"))):
        return {}
    century, year, month, day, *clock = (found[1] + found[2]).hex(" ").split()
    return {"mdpm": f"{century}{year}-{month}-{day} {':'.join(clock)}"}
