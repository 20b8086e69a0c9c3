"""Runs each kind of layer once on a backend, on a few numbers, and compares it with plain fp32 on the CPU.

A GPU may be present and too old for the installed torch, and a private operator may change in any release of it.
"""

from __future__ import annotations

import torch
from torch import Tensor

from ingest.models.backbones.backend import FP32, Backend
from ingest.models.backbones.layers import Int8Linear, attend, layer_norm, linear
from ingest.models.backbones.resnet import FloatConv, Int8Conv

_WIDTH = 64
_TOLERANCE = 0.1
"""Of the error's norm over the result's. Rounding to int8 stays under a third of it."""


@torch.inference_mode()
def check_operators(backend: Backend) -> None:
    """Raises whatever an operator raises, or ArithmeticError if one gives a wrong result."""
    for name, layers in (("linear", _transformer_layers), ("convolution", _convolutions)):
        found, expected = layers(backend).float().cpu(), layers(FP32)
        if not (found - expected).norm() <= _TOLERANCE * expected.norm():  # Written so that a NaN fails.
            raise ArithmeticError(f"a {name} layer gave a wrong result")


def _noise(*shape: int) -> Tensor:
    """Has its own generator, so that a seeded training run is not disturbed."""
    return torch.randn(shape, generator=torch.Generator().manual_seed(sum(shape)))


def _transformer_layers(backend: Backend) -> Tensor:
    weight, bias = _noise(_WIDTH, _WIDTH) / _WIDTH**0.5, _noise(_WIDTH)
    norm = layer_norm({"norm.weight": torch.ones(_WIDTH), "norm.bias": bias}, "norm", backend, 1e-6)
    x = norm(_noise(1, 8, _WIDTH).to(backend.device, backend.dtype))
    x = linear(weight, bias, backend, "relu")(x + attend(x, x, x, heads=2))
    last = Int8Linear(weight, bias, torch.ones(_WIDTH), backend) if backend.int8 else linear(weight, bias, backend)
    return last(x)


def _convolutions(backend: Backend) -> Tensor:
    """The first block of a ResNet stage, which holds every form of convolution."""
    step = 8 / 255

    def conv(side: int, adds_to_projection: bool = False) -> FloatConv | Int8Conv:
        weight, bias = _noise(_WIDTH, _WIDTH, side, side) / (side * _WIDTH**0.5), _noise(_WIDTH) / 4
        if not backend.int8:
            return FloatConv(weight, bias, 1, backend)
        steps = torch.full((_WIDTH,), step)
        return Int8Conv(weight, bias, 1, backend, steps, steps, adds_to_projection)

    x = _noise(1, _WIDTH, 6, 6).relu().to(backend.device, backend.dtype, memory_format=torch.channels_last)
    if backend.int8:
        x = (x.float() / step).round().to(torch.uint8)
    x = conv(1, adds_to_projection=True)(conv(3)(conv(1)(x)), plus=conv(1)(x, relu=False))
    return x * step if backend.int8 else x
