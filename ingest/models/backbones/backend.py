"""Where the networks run, and in which number format."""

from __future__ import annotations

from dataclasses import dataclass

import torch


@dataclass(frozen=True)
class Backend:
    """A device and its number formats. `choose_backend` finds the fastest that works."""

    device: torch.device
    dtype: torch.dtype
    """The format of everything that is not int8."""
    int8: bool = False
    """Whether to use torch's private oneDNN operators, for int8 and for packed float layers."""
    weight_limit: int = 127
    """The largest int8 weight."""

    @property
    def after_backbones(self) -> Backend:
        """Where the backbones' output is used. MPS takes one thread at a time and fails on some empty tensors."""
        return FP32 if self.device.type == "mps" else self

    def __str__(self) -> str:
        floats = str(self.dtype).removeprefix("torch.")
        return f"{self.device.type}, {'int8 and ' if self.int8 else ''}{floats}"


FP32 = Backend(torch.device("cpu"), torch.float32)
"""Uses only torch's public functions."""
