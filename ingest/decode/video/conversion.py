"""Converts one segment of a video into a form that browsers play. Segments join without a gap, in any order."""

from __future__ import annotations

import io
import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

import av
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from ingest.decode.orientation import turned, turned_size
from ingest.decode.video.pixels import Renderer
from ingest.decode.video.source import VideoSource, opened
from kg.model.video import SEGMENT_SECONDS, Footage, SegmentFormat

_LONGEST_SIDE = 1280
_SAMPLE_RATE = 48_000
_LEAD_IN = 15_360
"""Samples of the segments on either side, which the encoder hears and which are then dropped. Else each would click."""
_BT709, _LIMITED_RANGE = 1, 1


class _Encoding(NamedTuple):
    muxing: dict[str, str]
    video: Any
    options: dict[str, str]
    audio: Any


_ENCODINGS: dict[SegmentFormat, _Encoding] = {
    "mp4": _Encoding(
        {"movflags": "empty_moov+default_base_moof+frag_keyframe"},
        "libx264",
        {"preset": "superfast", "crf": "23", "bf": "0"},
        "aac",
    ),
    "webm": _Encoding(
        {}, "libvpx", {"deadline": "realtime", "cpu-used": "8", "crf": "10", "b": "3M", "lag-in-frames": "0"}, "libopus"
    ),
}


def segment(footage: Footage, number: int, form: SegmentFormat, turn: int) -> bytes:
    """Its times start at 0. It always has sound, if only silence, so that all segments have one media type."""
    encoding, start, output = _ENCODINGS[form], number * SEGMENT_SECONDS, io.BytesIO()
    with opened(footage) as source, av.open(output, "w", form, container_options=encoding.muxing) as container:
        seconds = min(SEGMENT_SECONDS, source.duration - start)
        packets = [
            *_picture_packets(source, container, encoding, start, seconds, turn),
            *_sound_packets(source, container, encoding, start, seconds),
        ]
        container.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return output.getvalue()


def _picture_packets(
    source: VideoSource, container: OutputContainer, encoding: _Encoding, start: float, seconds: float, turn: int
) -> Iterator[Any]:
    renderer, scaler = Renderer(source), VideoReformatter()
    rate = 25 if source.stream.guessed_rate in (25, 50) else 30
    scale = min(1, _LONGEST_SIDE / max(renderer.size))
    stream = container.add_stream(encoding.video, rate, encoding.options)
    stream.width, stream.height = (2 * math.ceil(side * scale / 2) for side in turned_size(renderer.size, turn))
    stream.pix_fmt, context = "yuv420p", stream.codec_context
    context.colorspace = context.color_primaries = context.color_trc = _BT709
    context.color_range = _LIMITED_RANGE
    shown = None
    for tick in range(max(1, round(seconds * rate))):
        if (frame := source.frame_at(start + (tick + 0.25) / rate)) is not shown:
            shown, image = frame, turned(renderer.picture(frame, scale), turn)
            picture = av.VideoFrame.from_ndarray(np.asarray(image))
            picture = scaler.reformat(
                picture, stream.width, stream.height, "yuv420p", dst_colorspace=_BT709, dst_color_range=_LIMITED_RANGE
            )
        picture.pts, picture.time_base = tick, Fraction(1, rate)
        yield from stream.encode(picture)
    yield from stream.encode()


def _sound_packets(
    source: VideoSource, container: OutputContainer, encoding: _Encoding, start: float, seconds: float
) -> Iterator[Any]:
    stream, length = container.add_stream(encoding.audio, _SAMPLE_RATE), max(2048, round(seconds * _SAMPLE_RATE))
    samples = _sound(source, start - _LEAD_IN / _SAMPLE_RATE, length + 2 * _LEAD_IN)
    frame = av.AudioFrame.from_ndarray(samples, "fltp", "stereo")
    frame.sample_rate, frame.pts, frame.time_base = _SAMPLE_RATE, 0, Fraction(1, _SAMPLE_RATE)
    for packet in (*stream.encode(frame), *stream.encode()):
        packet.pts = packet.dts = packet.pts - _LEAD_IN
        if 0 <= packet.pts < length:
            yield packet


def _sound(source: VideoSource, start: float, length: int) -> NDArray[np.float32]:
    """So many stereo samples from that time on, with silence where the file has none."""
    samples, container = np.zeros((2, length), np.float32), source.open_again()
    if not (stream := next((stream for stream in container.streams.audio if stream.codec_context), None)):
        return samples
    source.seek(container, max(0, start - 1))
    resampler, at = av.AudioResampler("fltp", "stereo", _SAMPLE_RATE), None
    for packet in container.demux(stream):
        with suppress(av.FFmpegError, ValueError):  # A damaged packet, or a change of format, is left silent.
            for frame in packet.decode():
                stated = round(((source.time_of(frame) or 0) - start) * _SAMPLE_RATE)
                at = stated if at is None or abs(stated - at) > _SAMPLE_RATE / 10 else at
                for part in resampler.resample(frame):
                    if (first := max(at, 0)) < (end := min(at + part.samples, length)):
                        samples[:, first:end] = part.to_ndarray()[:, first - at : end - at]
                    at += part.samples
        if at is not None and at >= length:
            break
    return samples
