"""Makes small videos for tests."""

import av
import numpy as np
from PIL import Image

RATE = 10
COLOURS = [(200, 30, 30), (30, 170, 60), (30, 60, 200), (220, 200, 40), (160, 40, 180), (40, 190, 200)]


def slide(number, size=(96, 64)):
    """A plain colour with a white top left corner, by which a turn shows."""
    image = Image.new("RGB", size, COLOURS[number % len(COLOURS)])
    image.paste("white", (0, 0, size[0] // 3, size[1] // 3))
    return image


def slide_number(image):
    middle = np.array(image.convert("RGB").getpixel((image.width // 2, image.height // 2)))
    return int(np.abs(np.array(COLOURS) - middle).sum(axis=1).argmin())


def write_video(
    path, slides, seconds=2, codec="libx264", *, form=None, tags=(), muxing=(), sound=None, rate=RATE, prepare=None
):
    """Each slide lasts so many seconds. Keyframes come only every 25 frames, and so not at the cuts."""
    path.parent.mkdir(parents=True, exist_ok=True)
    options = {
        "libx264": {"preset": "veryfast", "x264-params": "scenecut=0"},
        "libx265": {"preset": "ultrafast", "x265-params": "log-level=none:pools=none"},
    }.get(codec, {})
    with path.open("wb") as file, av.open(file, "w", form, container_options=dict(muxing)) as container:
        container.metadata.update(tags)
        stream = container.add_stream(codec, rate, options)
        stream.width, stream.height = slides[0].size
        stream.pix_fmt, stream.gop_size = "yuvj420p" if codec == "mjpeg" else "yuv420p", 25
        if prepare:
            prepare(stream)
        audio = container.add_stream(sound, 48_000) if sound else None
        for number, image in enumerate(slides):
            for _ in range(round(seconds * rate)):
                container.mux(stream.encode(av.VideoFrame.from_image(image)))
            if audio:
                container.mux(audio.encode(_tone(round(number * seconds * 48_000), round(seconds * 48_000))))
        container.mux([*stream.encode(), *(audio.encode() if audio else ())])
    return path


def _tone(start, length):
    wave = 0.5 * np.sin(2 * np.pi * 441 / 48_000 * np.arange(start, start + length))
    frame = av.AudioFrame.from_ndarray(np.stack([wave, wave]).astype(np.float32), "fltp", "stereo")
    frame.sample_rate, frame.pts = 48_000, start
    return frame
