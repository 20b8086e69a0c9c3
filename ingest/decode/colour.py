"""Any pixel format and colour space to 8-bit sRGB, which both the models and browsers expect."""

from __future__ import annotations

import io
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageCms

Light = NDArray[np.floating]

# From linear RGB with these primaries to linear sRGB. All four spaces have a D65 white.
_ADOBE_RGB = ((1.3984, -0.3984, 0.0), (0.0, 1.0, 0.0), (0.0, -0.0429, 1.0429))
_BY_H273_CODE = {
    9: ((1.6605, -0.5876, -0.0728), (-0.1246, 1.1329, -0.0083), (-0.0182, -0.1006, 1.1187)),  # BT.2020
    12: ((1.2249, -0.2249, 0.0), (-0.0421, 1.0421, 0.0), (-0.0196, -0.0786, 1.0983)),  # Display P3
}
_PQ, _HLG = 16, 18
_PQ_WHITE_NITS = 203
_HLG_WHITE = 0.265
_KNEE = 0.7
_LEVELS = np.arange(256, dtype=np.float32) / 255
_GAMMA = 2.2
_STRIP_PIXELS = 4_000_000
_DEEP_MODES = ("I", "F", "I;16", "I;16B", "I;16L")


class ColourCodes(NamedTuple):
    """A colour space by its numbers in ITU-T H.273, as a HEIC or AVIF gives it."""

    primaries: int
    transfer: int

    @property
    def hdr(self) -> bool:
        return self.transfer in (_PQ, _HLG)


def reduced_srgb(
    image: Image.Image, factor: int, *, codes: ColourCodes | None = None, adobe_rgb: bool = False
) -> Image.Image:
    """`image` at 1/`factor` of its size. `adobe_rgb` is a camera's word for a file without a profile."""
    small = _reduced(image, factor)
    primaries = _BY_H273_CODE.get(codes.primaries) if codes else _ADOBE_RGB if adobe_rgb else None
    if codes and codes.hdr:
        light = _linear_srgb(small, _hdr_light(codes.transfer), primaries or np.eye(3))
        return _encoded(_highlights_compressed(light))
    if profile := image.info.get("icc_profile"):
        transform = _transform(profile, small.mode)
        return transform.apply(small) if transform else _rgb(small)
    return _encoded(_linear_srgb(small, _LEVELS**_GAMMA, primaries)) if primaries else _rgb(small)


def _linear_srgb(image: Image.Image, light_by_level: Light, primaries: ArrayLike) -> Light:
    return light_by_level[np.asarray(_rgb(image))] @ np.array(primaries, np.float32).T


def _encoded(light: Light) -> Image.Image:
    return Image.fromarray((light.clip(0, 1) ** (1 / _GAMMA) * 255 + 0.5).astype(np.uint8))


def _hdr_light(transfer: int) -> Light:
    """The linear light of each level, by ITU-R BT.2100. Diffuse white, as BT.2408 sets it, is 1."""
    if transfer == _PQ:
        root = _LEVELS ** (1 / 78.84375)
        nits = 10_000 * ((root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125)
        return (nits / _PQ_WHITE_NITS).astype(np.float32)
    scene = np.where(_LEVELS <= 0.5, _LEVELS**2 / 3, (np.exp((_LEVELS - 0.55991073) / 0.17883277) + 0.28466892) / 12)
    return (scene / _HLG_WHITE).astype(np.float32)


def _highlights_compressed(light: Light) -> Light:
    """Tone mapping: light above the knee is eased towards 1. A pixel's channels shrink together, to keep its hue."""
    peak = light.max(axis=-1, keepdims=True).clip(_KNEE)
    excess = (peak - _KNEE) / (1 - _KNEE)
    return light * ((_KNEE + (1 - _KNEE) * excess / (1 + excess)) / peak)


def _rgb(image: Image.Image) -> Image.Image:
    return image if image.mode == "RGB" else image.convert("RGB")


def _reduced(image: Image.Image, factor: int) -> Image.Image:
    """Works in strips, so that a huge image is never held twice."""
    if image.mode in ("RGB", "L", "CMYK") and not image.has_transparency_data:
        return image.reduce(factor)
    white = _white_level(image)
    rows = factor * max(1, _STRIP_PIXELS // image.width // factor)
    strips = [
        _opaque(image.crop((0, top, image.width, min(top + rows, image.height))), white).reduce(factor)
        for top in range(0, image.height, rows)
    ]
    return Image.fromarray(np.concatenate([np.asarray(strip) for strip in strips]))


def _white_level(image: Image.Image) -> float:
    if image.mode not in ("I", "F"):
        return 65535
    # These two modes state no range, so take the smallest usual one that holds the brightest pixel.
    brightest = float(np.max(image.getextrema()))
    return next((level for level in (1, 255, 65535) if brightest <= level * 1.001), brightest)


def _opaque(strip: Image.Image, white: float) -> Image.Image:
    if strip.mode in _DEEP_MODES:  # Pillow's own conversion clips at 255, which turns a scan white.
        levels = np.nan_to_num(np.asarray(strip, np.float32) * (255 / white) + 0.5)
        return Image.fromarray(levels.clip(0, 255).astype(np.uint8))
    if strip.has_transparency_data:
        return Image.alpha_composite(Image.new("RGBA", strip.size, "white"), strip.convert("RGBA")).convert("RGB")
    return strip.convert("RGB")


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None where the profile changes nothing, is damaged or does not fit the pixels."""
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        name = source.profile.profile_description or ""
        if name.startswith("sRGB") and "linear" not in name.lower():
            return None
        return ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
    except (OSError, ImageCms.PyCMSError):
        return None
