"""An open video, whose frames are found by their time. Only the decoding process imports this."""

from __future__ import annotations

import io
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from ingest.decode.containers import demuxer_for, is_cut_short
from ingest.decode.formats import HEAD_BYTES, NOT_A_PHOTO, UnreadablePhoto
from kg.byte_range import ByteRange
from kg.model.video import Footage

MAX_FRAME_MEGAPIXELS = 70
MAX_HOURS = 100
UNDECODABLE = "broken (it cannot be decoded)"

_TOLERANCE = 0.002
"""Times are stored to the millisecond."""
_MOST_BAD_PACKETS = 300
_OPTIONS = {"protocol_whitelist": "none", "export_xmp": "1", "max_pixels": str(MAX_FRAME_MEGAPIXELS * 10**6)}


@contextmanager
def opened(footage: Footage) -> Iterator[VideoSource]:
    """Whatever goes wrong inside comes out as `UnreadablePhoto`."""
    try:
        with ExitStack() as stack:
            yield VideoSource(footage, stack)
    except av.FFmpegError as error:
        raise UnreadablePhoto(UNDECODABLE) from error
    except OSError as error:
        raise UnreadablePhoto.from_system(error) from error


class VideoSource:
    """The main video stream of a file. Times are seconds from the start, as a player counts them."""

    def __init__(self, footage: Footage, stack: ExitStack) -> None:
        self._footage, self._stack = footage, stack
        file = self._file()
        if (demuxer := demuxer_for(file.read(HEAD_BYTES))) is None:
            raise UnreadablePhoto("broken (its content is not a video)")
        if is_cut_short(file, demuxer):
            raise UnreadablePhoto("broken (the video is cut short)")
        self.demuxer = demuxer
        self.container = self.open_again()
        self.stream = _main_stream(self.container)
        self.stream.codec_context.options = {"max_pixels": _OPTIONS["max_pixels"]}
        self.stream.thread_type = "SLICE"
        self.start = (self.container.start_time or 0) / av.time_base
        self.decoded_pixels = 0
        self._frames: Iterator[av.VideoFrame] = iter(())
        self._current: av.VideoFrame | None = None
        self._next: av.VideoFrame | None = None

    def open_again(self) -> InputContainer:
        """With a position of its own. FFmpeg is given bytes and no name, and may open nothing itself."""
        container = av.open(self._file(), "r", self.demuxer, _OPTIONS, metadata_errors="replace", io_open=_refuse)
        return self._stack.enter_context(container)

    @cached_property
    def duration(self) -> float:
        if self.container.duration:
            seconds = self.container.duration / av.time_base
        else:  # A browser's recording does not say.
            packets = self.open_again().demux(self.stream.index)
            seconds = max((self.time_of(packet) or 0 for packet in packets), default=0)
        if not 0 <= seconds <= MAX_HOURS * 3600:
            raise UnreadablePhoto(f"too long (over {MAX_HOURS} hours)")
        return round(seconds, 3)

    def time_of(self, item: av.Packet[Any] | av.VideoFrame | av.AudioFrame) -> float | None:
        # An AVI has only decoding times, from which FFmpeg guesses the others out of order.
        stamps = (item.dts, item.pts) if self.demuxer == "avi" else (item.pts, item.dts)
        stamp = next((stamp for stamp in stamps if stamp is not None), None)
        return None if stamp is None else float(stamp * (item.time_base or self.stream.time_base or 0)) - self.start

    def keyframe_before(self, time: float) -> float:
        """The time of the latest frame from which decoding can start. It decodes nothing."""
        return self._seek_point(time)[1]

    def seek(self, container: InputContainer, time: float) -> None:
        """To where the frame at that time can be decoded from."""
        self._jump(container, self._seek_point(time)[0])

    def frame_at(self, time: float) -> av.VideoFrame:
        """The frame on screen at that time, or else the first. It reads on from the last one where that is quicker."""
        now = self.time_of(self._current) if self._current else None
        if now is None or now > time + _TOLERANCE or (time - now > 0.5 and self.keyframe_before(time) > now):
            self.seek(self.container, time)
            self._frames = self._decoded()
            if (first := next(self._frames, None)) is None:
                raise UnreadablePhoto(UNDECODABLE)
            self._current, self._next = first, None
        assert self._current
        while (self.time_of(self._current) or 0) < time - _TOLERANCE:
            self._next = self._next or next(self._frames, None)
            if self._next is None or (self.time_of(self._next) or 0) > time + _TOLERANCE:
                break
            self._current, self._next = self._next, None
        return self._current

    def _file(self) -> io.BufferedReader:
        footage = self._footage
        return self._stack.enter_context(io.BufferedReader(ByteRange(footage.path, footage.offset, footage.size)))

    @cached_property
    def _scout(self) -> InputContainer:
        return self.open_again()

    def _seek_point(self, time: float) -> tuple[float, float]:
        """Where to seek, and the keyframe that is found there. A stream with no index lands between keyframes."""
        back = 0.0
        while True:
            target = max(0, time + _TOLERANCE - back)
            self._jump(self._scout, target)
            keys = (packet for packet in self._scout.demux(self.stream.index) if packet.is_keyframe)
            found = next(map(self.time_of, keys), None)
            if target == 0 or (found is not None and found <= time + _TOLERANCE):
                return target, found or 0
            back = 2 * back or 0.5

    def _jump(self, container: InputContainer, time: float) -> None:
        stream = container.streams[self.stream.index]
        # A transport stream is searched by decoding times, of which the first lies before the start.
        moment = time + self.start - (1 if time == 0 and self.demuxer in ("mpegts", "mpeg") else 0)
        stamp = int(moment / (stream.time_base or 1))
        try:
            container.seek(stamp, stream=stream)
        except av.FFmpegError:  # Before the first keyframe.
            container.seek(stamp, stream=stream, backward=False)

    def _decoded(self) -> Iterator[av.VideoFrame]:
        """Damaged packets are passed over, as a player does."""
        started, bad = False, 0
        for packet in self.container.demux(self.stream):
            started = started or packet.is_keyframe
            frames: list[av.VideoFrame] = []
            with suppress(av.InvalidDataError):
                frames = packet.decode() if started else []
            bad = 0 if frames or not started else bad + 1
            if bad > _MOST_BAD_PACKETS:
                return
            for frame in frames:
                self.decoded_pixels += frame.width * frame.height
                yield frame


def _main_stream(container: InputContainer) -> VideoStream:
    """The first that moves. A song's cover is a video stream too."""
    stream = next((s for s in container.streams.video if not s.disposition & Disposition.attached_pic), None)
    if stream is None:
        raise UnreadablePhoto(NOT_A_PHOTO if container.streams.audio else UNDECODABLE)
    if stream.codec_context is None:
        raise UnreadablePhoto("unsupported format (its codec is unknown)")
    if stream.width * stream.height > MAX_FRAME_MEGAPIXELS * 10**6:
        raise UnreadablePhoto(f"too large (frames of over {MAX_FRAME_MEGAPIXELS} megapixels)")
    return stream


def _refuse(*_: object) -> None:
    raise UnreadablePhoto("unsupported format (it refers to other files)")
