"""Timing a call, and summing up many."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence

import numpy as np


def milliseconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return 1000 * (time.perf_counter() - start)


def spread(times: Sequence[float]) -> str:
    return f"p50 {np.percentile(times, 50):,.0f} ms, p95 {np.percentile(times, 95):,.0f} ms ({len(times)} runs)"
