"""Lays one picture over another, and measures what still differs."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from kg.model.framing import Framing

Grey = NDArray[np.uint8]
Matrix = NDArray[np.float64]
"""An affine map, 3 by 3, from the edit's coordinates to the original's. Both run from 0 to 1."""

_AREA = 400 * 300
"""Pictures are compared at about a thumbnail's size, which is all that a library keeps of them."""
_SKETCH = (24, 24)
_LEAST_CORRELATION = 0.5
_FEATURES, _QUICK_FEATURES = 800, 300
_LEAST_INLIERS = 6
_SMALLEST_SIDE = 16
_BLOCK = 10
_NOISE = 30.0
"""The variance of grey levels that compression alone puts into a block."""
_BLOCK_CHANGED = 0.45

_ORIENTATIONS: dict[int, Matrix] = {
    orientation: np.array([*rows, (0, 0, 1)], float)
    for orientation, rows in {
        1: ((1, 0, 0), (0, 1, 0)),
        2: ((-1, 0, 1), (0, 1, 0)),
        3: ((-1, 0, 1), (0, -1, 1)),
        4: ((1, 0, 0), (0, -1, 1)),
        5: ((0, 1, 0), (1, 0, 0)),
        6: ((0, 1, 0), (-1, 0, 1)),
        7: ((0, -1, 1), (-1, 0, 1)),
        8: ((0, -1, 1), (1, 0, 0)),
    }.items()
}
"""Numbered as in EXIF."""


@dataclass(frozen=True)
class Alignment:
    """How an edit lies on its original, and how well they agree where they overlap."""

    framing: Framing
    changed: float
    """Of the blocks that show any detail, the share that differ by more than tone and compression explain."""
    difference: float
    """The mean over those blocks: 0 where they are equal, and 1 where they are unrelated."""
    detailed_blocks: int
    """How many blocks that is. Blank pictures agree with each other, and prove nothing."""


def align(original: Image.Image, edit: Image.Image, *, whole_frame_only: bool = False) -> Alignment | None:
    """The best way to get `edit` by turning, mirroring, straightening, cropping and resizing `original`."""
    found = alignments(original, edit, whole_frame_only=whole_frame_only)
    # A fit to features is never exact, so it must do clearly better than the whole frame.
    return min(found, key=lambda a: a.difference * (1 if _is_whole(a.framing) else 1.25), default=None)


def alignments(
    original: Image.Image, edit: Image.Image, *, whole_frame_only: bool = False, quickly: bool = False
) -> Iterator[Alignment]:
    """Each way that is worth measuring, the cheapest first. `quickly` is far faster, and fits less exactly."""
    old, new = _grey(original), _grey(edit)
    matrices = chain(_whole_frame(old, new), () if whole_frame_only else _by_features(old, new, quickly))
    return filter(None, (_measured(old, new, matrix) for matrix in matrices))


def _is_whole(framing: Framing) -> bool:
    return framing.crop == Framing().crop


def _grey(image: Image.Image) -> Grey:
    scale = min(1, (_AREA / image.width / image.height) ** 0.5)
    size = (max(1, round(image.width * scale)), max(1, round(image.height * scale)))
    return np.asarray(image.convert("L").resize(size, Image.Resampling.LANCZOS))


def _whole_frame(old: Grey, new: Grey) -> Iterator[Matrix]:
    """The likeliest of the eight orientations. It needs no corners, so it serves smooth and tiny pictures too."""
    one, other = (cv2.resize(grey, _SKETCH, interpolation=cv2.INTER_AREA).astype(np.float32) for grey in (old, new))
    one, other = ((sketch - sketch.mean()) / (sketch.std() + 1e-6) for sketch in (one, other))
    scores = {key: (_warped(one, matrix, other.shape) * other).mean() for key, matrix in _ORIENTATIONS.items()}
    best = max(scores, key=scores.__getitem__)
    if scores[best] >= _LEAST_CORRELATION:
        yield _ORIENTATIONS[best]


def _by_features(old: Grey, new: Grey, quickly: bool) -> Iterator[Matrix]:
    """Features survive a crop, a resize and any turn. They do not survive mirroring, so that is tried apart."""
    detector: cv2.Feature2D
    if quickly:
        detector = cv2.ORB.create(_QUICK_FEATURES, nlevels=6, edgeThreshold=15, patchSize=21, fastThreshold=10)
    else:
        detector = cv2.SIFT.create(nfeatures=_FEATURES, contrastThreshold=0.02, enable_precise_upscale=True)
    old_points, old_descriptors = detector.detectAndCompute(old, None)
    if len(old_points) < _LEAST_INLIERS:
        return
    for mirror, pixels in ((_ORIENTATIONS[1], new), (_ORIENTATIONS[2], np.ascontiguousarray(new[:, ::-1]))):
        points, descriptors = detector.detectAndCompute(pixels, None)
        if len(points) < _LEAST_INLIERS:
            return
        nearest = cv2.BFMatcher(detector.defaultNorm()).knnMatch(descriptors, old_descriptors, k=2)
        matches = [best for best, second in nearest if best.distance < 0.75 * second.distance]
        if len(matches) < _LEAST_INLIERS:
            continue
        here = np.array([points[match.queryIdx].pt for match in matches], np.float32)
        there = np.array([old_points[match.trainIdx].pt for match in matches], np.float32)
        fit, inliers = cv2.estimateAffinePartial2D(here, there, ransacReprojThreshold=2)
        if fit is not None and inliers.sum() >= _LEAST_INLIERS:
            yield np.linalg.inv(_to_pixels(old.shape)) @ np.vstack([fit, (0, 0, 1)]) @ _to_pixels(new.shape) @ mirror


def _measured(old: Grey, new: Grey, matrix: Matrix) -> Alignment | None:
    # Both are drawn in the edit's frame, at the resolution of the coarser one.
    across, down = (np.hypot(*(matrix[:2, axis] * old.shape[::-1])) for axis in (0, 1))
    zoom = min(1, new.shape[1] / max(across, 1), new.shape[0] / max(down, 1))
    shape = (round(down * zoom), round(across * zoom))
    if min(shape) < _SMALLEST_SIDE:
        return None
    if zoom < 1:
        old = np.asarray(cv2.resize(old, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA), np.uint8)
    shared = _warped(np.ones(old.shape, np.float32), matrix, shape, cv2.BORDER_CONSTANT) > 0.4
    if shared.sum() < _SMALLEST_SIDE**2:
        return None
    one = _warped(old.astype(np.float32), matrix, shape)
    other = cv2.resize(new.astype(np.float32), shape[::-1], interpolation=cv2.INTER_AREA)
    differences = _block_differences(cv2.GaussianBlur(one, (0, 0), 1), cv2.GaussianBlur(other, (0, 0), 1), shared)
    if not len(differences):
        return None
    changed = float((differences > _BLOCK_CHANGED).mean())
    return Alignment(_framing(matrix), changed, float(differences.mean()), len(differences))


def _block_differences(one: np.ndarray, other: np.ndarray, shared: np.ndarray) -> np.ndarray:
    """One less the contrast and structure terms of SSIM, for each block with detail, once the tones are matched."""
    levels = np.linspace(0, 1, 33)
    tones, other_tones = np.quantile(one[shared], levels), np.quantile(other[shared], levels)
    # The original takes the edit's tones, since an edit that burns out the sky cannot give it back.
    one = np.interp(one, tones, other_tones)
    rows, columns = one.shape[0] // _BLOCK, one.shape[1] // _BLOCK

    def blocks(grey: np.ndarray) -> np.ndarray:
        cut = grey[: rows * _BLOCK, : columns * _BLOCK].reshape(rows, _BLOCK, columns, _BLOCK)
        return cut.swapaxes(1, 2).reshape(rows * columns, _BLOCK * _BLOCK)

    inside = blocks(shared).all(axis=1)
    first, second = blocks(one)[inside], blocks(other)[inside]
    detail = first.var(axis=1) + second.var(axis=1)
    differences = (first - second).var(axis=1) / (detail + _NOISE)
    return np.asarray(differences[detail > _NOISE])


def _framing(matrix: Matrix) -> Framing:
    """The nearest upright rectangle. A straightening by a few degrees moves a box too little to matter."""
    linear = matrix[:2, :2]
    orientation = max(_ORIENTATIONS, key=lambda key: (_ORIENTATIONS[key][:2, :2] * linear).sum())
    width, height = np.abs(linear @ _ORIENTATIONS[orientation][:2, :2].T).diagonal()
    x, y, _ = matrix @ (0.5, 0.5, 1)
    left, top, width, height = (round(float(value), 4) for value in (x - width / 2, y - height / 2, width, height))
    return Framing(orientation, (left, top, width, height))


def _to_pixels(shape: tuple[int, ...]) -> Matrix:
    """From fractions to OpenCV's coordinates, in which the first pixel's centre is 0."""
    return np.array([(shape[1], 0, -0.5), (0, shape[0], -0.5), (0, 0, 1)], float)


def _warped(old: np.ndarray, matrix: Matrix, shape: tuple[int, ...], border: int = cv2.BORDER_REPLICATE) -> np.ndarray:
    in_pixels = _to_pixels(old.shape) @ matrix @ np.linalg.inv(_to_pixels(shape))
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(old, in_pixels[:2], (shape[1], shape[0]), flags=flags, borderMode=border)
