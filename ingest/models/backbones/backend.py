"""Where the networks run, and in which number format."""

from __future__ import annotations

import os
import platform
from dataclasses import dataclass

import torch

from ontology.errors import TriptychError


@dataclass(frozen=True)
class Backend:
    device: torch.device
    dtype: torch.dtype
    """The format of everything that is not int8."""
    int8: bool = False

    @property
    def onednn(self) -> bool:
        return self.device.type == "cpu" and _has_onednn()

    @property
    def weight_limit(self) -> int:
        # Without VNNI, oneDNN adds pairs of products in 16 bits, which 8-bit weights overflow.
        return 127 if _cpu_has("avx512_vnni") or _cpu_has("avx_vnni") else 63

    def __str__(self) -> str:
        floats = str(self.dtype).removeprefix("torch.")
        return f"{self.device.type}, {'int8 and ' if self.int8 else ''}{floats}"


FP32 = Backend(torch.device("cpu"), torch.float32)


def choose_backend(device: str = "auto", precision: str = "auto") -> Backend:
    """The fastest backend on `device`, or plain fp32 where `precision` asks for it."""
    present = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    if device == "auto":
        device = next(name for name, there in present.items() if there)
    if not present[device]:
        raise TriptychError(f"PyTorch finds no {device} device on this machine. Use --device cpu.")
    if precision == "fp32":
        return Backend(torch.device(device), torch.float32)
    if device != "cpu":
        return Backend(torch.device(device), torch.float16)
    if not _has_onednn():
        return FP32
    native_bf16 = _cpu_has("avx512_bf16")
    return Backend(FP32.device, torch.bfloat16 if native_bf16 else torch.float32, int8=True)


def _has_onednn() -> bool:
    return platform.machine().lower() in {"x86_64", "amd64"} and torch.backends.mkldnn.is_available()


def _cpu_has(feature: str) -> bool:
    # oneDNN's own switch holds it to an older instruction set, so it must hold us to it too.
    cap = os.environ.get("ONEDNN_MAX_CPU_ISA", "").upper()
    if cap in {"AVX2", "AVX512_CORE"} or (cap.endswith("_VNNI") and feature == "avx512_bf16"):
        return False
    return bool(torch.cpu.get_capabilities().get(feature))
