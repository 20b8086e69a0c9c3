"""Inference-only layers, in floats or in int8."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ingest.models.backbones.backend import Backend

Weights = Mapping[str, Tensor]
Layer = Callable[[Tensor], Tensor]
_WORTH_PACKING = 1 << 15


def linear(weight: Tensor, bias: Tensor | None, backend: Backend, activation: str = "none") -> Layer:
    """A float linear layer; `activation` is "none" or "relu"."""
    weight = weight.to(backend.device, backend.dtype)
    bias = None if bias is None else bias.to(backend.device, backend.dtype)
    if backend.int8:
        packed = torch.ops.mkldnn._reorder_linear_weight(weight, 200)
        return lambda x: torch.ops.mkldnn._linear_pointwise(x, packed, bias, activation, [], "")
    if activation == "relu":
        return lambda x: F.linear(x, weight, bias).relu_()
    return lambda x: F.linear(x, weight, bias)


def pack_linears(model: nn.Module, backend: Backend) -> None:
    """Packs a trained model's large linear layers once, where the backend can. `nn.Linear` does so on each call."""
    in_fp32 = replace(backend, dtype=torch.float32)
    for layer in model.modules() if backend.int8 else ():
        if isinstance(layer, nn.Linear) and layer.weight.numel() >= _WORTH_PACKING:
            layer.forward = linear(layer.weight, layer.bias, in_fp32)  # type: ignore[assignment]


def stored_linear(weights: Weights, name: str, backend: Backend, activation: str = "none") -> Layer:
    return linear(weights[f"{name}.weight"], weights[f"{name}.bias"], backend, activation)


def layer_norm(weights: Weights, name: str, backend: Backend, eps: float) -> Layer:
    gain, shift = (weights[f"{name}.{part}"].to(backend.device, backend.dtype) for part in ("weight", "bias"))
    return lambda x: F.layer_norm(x, gain.shape, gain, shift, eps)


def finite(x: Tensor, what: str) -> Tensor:
    """`x`, unless it holds a NaN or an infinity. Later steps would take those for a photo with nothing in it."""
    if not x.sum(dtype=torch.float32).isfinite():
        raise FloatingPointError(f"{what} gave a value that is not a number")
    return x


def attend(query: Tensor, key: Tensor, value: Tensor, heads: int) -> Tensor:
    """Multi-head attention over (batch, tokens, width) tensors."""
    query, key, value = (t.unflatten(-1, (heads, -1)).transpose(1, 2) for t in (query, key, value))
    if query.dtype == torch.bfloat16:
        # On a CPU the fused kernel widens to fp32 and takes twice as long.
        mixed = ((query * query.shape[-1] ** -0.5) @ key.contiguous().mT).softmax(-1) @ value
    else:
        mixed = F.scaled_dot_product_attention(query, key, value)
    return mixed.transpose(1, 2).flatten(2)


def to_bytes(x: Tensor) -> Tensor:
    """Floats from 0 to 255, rounded down. torch's own conversion is not vectorised, and takes eight times as long."""
    with np.errstate(invalid="ignore"):  # A NaN is reported by `finite`.
        return torch.from_numpy(x.numpy().astype(np.uint8))


def quantise_weight(weight: Tensor, backend: Backend) -> tuple[Tensor, Tensor]:
    """Symmetric int8 weights, and one scale for each output channel."""
    scales = weight.flatten(1).abs().amax(1).clamp_min(1e-12) / backend.weight_limit
    steps = weight / scales.view(-1, *[1] * (weight.dim() - 1))
    return steps.round_().to(torch.int8), scales


def smoothing_factors(weight: Tensor, input_ranges: Tensor) -> Tensor:
    """For each input channel, the share of its range that moves into the weights."""
    return (input_ranges.float().clamp_min(1e-3) / weight.abs().amax(0).clamp_min(1e-4)).sqrt()


class Int8Linear:
    """A linear layer that quantises each token by its own range.

    A few input channels of a vision transformer are far larger than the rest, so part of each
    channel's range moves into the weights first (SmoothQuant, Xiao et al. 2023).
    """

    def __init__(self, weight: Tensor, bias: Tensor, input_ranges: Tensor, backend: Backend) -> None:
        smoothing = smoothing_factors(weight, input_ranges)
        steps, self._scales = quantise_weight(weight * smoothing, backend)
        self._packed = torch.ops.onednn.qlinear_prepack(steps, None)
        self._zero_points = torch.zeros(len(weight), dtype=torch.long)
        self._unsmooth = 1 / smoothing
        self._bias = bias.to(backend.dtype)
        self._middle = torch.full(smoothing.shape, 128.5)  # With a scalar, addcmul takes five times as long.

    def __call__(self, x: Tensor) -> Tensor:
        x = x.to(torch.float32, copy=True).mul_(self._unsmooth)
        step = torch.maximum(x.amax(-1, keepdim=True), -x.amin(-1, keepdim=True)).div_(127).clamp_min_(1e-8)
        steps = to_bytes(torch.addcmul(self._middle, x, step.reciprocal(), out=x))
        out = torch.ops.onednn.qlinear_pointwise(
            steps, 1.0, 128, self._packed, self._scales, self._zero_points, None,
            1.0, 0, self._bias.dtype, "none", [], "",
        )  # fmt: skip
        return torch.addcmul(self._bias, out, step.to(out.dtype), out=out)
