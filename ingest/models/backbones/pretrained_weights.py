"""A safetensors file whose tensors are read only when asked for."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path

import torch
from safetensors import safe_open
from torch import Tensor


class PretrainedWeights(Mapping[str, Tensor]):
    """A checkpoint's tensors by name, in fp32."""

    def __init__(self, path: Path) -> None:
        self._file = safe_open(path, "pt")

    def __getitem__(self, name: str) -> Tensor:
        tensor: Tensor = self._file.get_tensor(name)
        return tensor.to(torch.float32, copy=True)

    def __iter__(self) -> Iterator[str]:
        return iter(self._file.keys())

    def __len__(self) -> int:
        return len(self._file.keys())
