"""Chooses the fastest backend that works on this machine, by trying each."""

from __future__ import annotations

import logging
import os
import platform
from collections.abc import Callable
from typing import TypeVar

import torch

from ingest.models.backbones.backend import FP32, Backend
from ingest.models.backbones.self_test import check_operators
from ontology.errors import TriptychError

Loaded = TypeVar("Loaded")

_log = logging.getLogger(__name__)
# What is left of the features that we ask about, under each of oneDNN's limits that takes some away.
_FEATURES_UNDER_LIMIT = {
    "SSE41": (),
    "AVX": (),
    "AVX2": (),
    "AVX2_VNNI": ("avx_vnni",),
    "AVX2_VNNI_2": ("avx_vnni",),
    "AVX512_CORE": (),
    "AVX512_CORE_VNNI": ("avx512_vnni",),
}


def choose_backend(device: str = "auto", precision: str = "auto") -> Backend:
    return load_on_fastest(lambda backend: backend, device, precision)


def load_on_fastest(load: Callable[[Backend], Loaded], device: str = "auto", precision: str = "auto") -> Loaded:
    """`load(backend)` for the fastest backend that passes the self-test, and on which `load` succeeds.

    A device that was named is never exchanged for another.
    """
    backends = candidate_backends(device, precision)
    failed = ""
    for backend in backends:
        try:
            check_operators(backend)
            loaded = load(backend)
        except (TriptychError, OSError):  # No other backend would do better.
            raise
        except Exception as error:
            _log.info("The models do not run on %s", backend, exc_info=True)
            reason = f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0][:200]}"
            failed = failed or f"The models do not run on {backend} with PyTorch {torch.__version__} ({reason})."
            if backend is backends[-1]:
                advice = "Install PyTorch again." if backend == FP32 else "Use --device cpu."
                raise TriptychError(f"{failed} {advice}") from error
        else:
            break
    if failed:
        _log.warning("%s They run on %s instead, which is slower.", failed, backend)
    return loaded


def candidate_backends(device: str, precision: str) -> list[Backend]:
    """The fastest first. The last on each device is plain fp32."""
    there = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if not (present := [name for name in there if device in (name, "auto") and there[name]]):
        raise TriptychError(f"PyTorch finds no {device} device on this machine. Use --device cpu.")
    backends = []
    for name in present:
        if precision != "fp32":
            backends += _fast_on_cpu() if name == "cpu" else [Backend(torch.device(name), torch.float16)]
        backends.append(Backend(torch.device(name), torch.float32))
    return backends


def _fast_on_cpu() -> list[Backend]:
    is_x86 = platform.machine().lower() in {"x86_64", "amd64"}
    if not (is_x86 and torch.backends.mkldnn.is_available()):
        return []
    # Without VNNI, oneDNN adds pairs of products in 16 bits, which 8-bit weights overflow.
    limit = 127 if _cpu_has("avx512_vnni") or _cpu_has("avx_vnni") else 63
    return [Backend(FP32.device, torch.bfloat16 if _cpu_has("avx512_bf16") else torch.float32, True, limit)]


def _cpu_has(feature: str) -> bool:
    """And oneDNN may use it: under a limit that a user has set, it would emulate the feature, very slowly."""
    limit = (os.environ.get("ONEDNN_MAX_CPU_ISA") or os.environ.get("DNNL_MAX_CPU_ISA", "")).upper()
    return feature in _FEATURES_UNDER_LIMIT.get(limit, (feature,)) and bool(torch.cpu.get_capabilities().get(feature))
