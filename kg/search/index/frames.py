"""Which positions of the index are frames of one video. A photo has one position, and a video a run of them."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from kg.search.index.postings import Bits, Mask, Positions, unpacked


class FrameRuns:
    """Counts and lists each video once. In a library with no video of several frames, it does no work."""

    def __init__(self, frames: NDArray[np.int32]) -> None:
        """`frames` has each position's number within its video, and -1 for a photo."""
        self.numbers = frames
        self.any_video = bool((frames >= 0).any())
        self.firsts = np.arange(len(frames)) - frames.clip(0)
        """For each position, the first of its photo."""
        self._in_runs = np.flatnonzero((frames > 0) | (np.append(frames[1:], 0) > 0)[: len(frames)])
        self._videos = self.firsts[self._in_runs].astype(np.int32)

    def __bool__(self) -> bool:
        return bool(len(self._in_runs))

    def number(self, position: int) -> int | None:
        """Which of its video's frames a position is. None for a photo."""
        return None if self.numbers[position] < 0 else int(self.numbers[position])

    def of(self, position: int) -> Positions:
        """All the positions of the photo that has this one."""
        first = self.firsts[position]
        return np.arange(first, self.firsts.searchsorted(first, side="right"))

    def count(self, mask: Mask) -> int:
        """The photos that have a position in the mask."""
        return int(np.count_nonzero(mask)) - (self._surplus(mask) if self else 0)

    def surplus(self, bits: Bits) -> int:
        """How many of these positions are of a video that an earlier one is of too."""
        return self._surplus(unpacked(bits, len(self.firsts))) if self else 0

    def _surplus(self, mask: Mask) -> int:
        videos = self._videos.compress(mask.take(self._in_runs))
        return int(np.count_nonzero(videos[1:] == videos[:-1]))

    def count_sorted(self, positions: Positions) -> int:
        """The photos that these positions are of. They may repeat."""
        photos = self.firsts.take(positions) if self else positions
        return int(np.count_nonzero(photos[1:] != photos[:-1])) + bool(len(photos))

    def once(self, mask: Mask) -> Mask:
        """Of each photo's positions in the mask, only the first."""
        if not self:
            return mask
        once, frames = mask.copy(), self._in_runs[mask.take(self._in_runs)]
        once[frames[1:][np.diff(self.firsts[frames]) == 0]] = False
        return once

    def outranked(self, positions: Positions, keys: NDArray[np.int64]) -> Positions:
        """Where among these positions, which are in order, a frame's video has another with a higher key."""
        if not self:
            return self._in_runs
        frames = np.flatnonzero(self.numbers.take(positions) >= 0)
        own, starts = keys.take(frames), np.flatnonzero(np.diff(self.firsts[positions.take(frames)], prepend=-1))
        return frames[own < np.maximum.reduceat(own, starts).repeat(np.diff(starts, append=len(own)))]
