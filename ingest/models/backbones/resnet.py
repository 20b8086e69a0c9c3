"""DETR's ResNet-50, with batch norm folded into the convolutions."""

from __future__ import annotations

from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor

from ingest.models.backbones.backend import Backend
from ingest.models.backbones.layers import Weights, quantise_weight, to_bytes

_PREFIX = "model.backbone.conv_encoder.model."
_BLOCKS = (3, 4, 6, 3)
# A byte's worth and its zero. Only a shortcut's projection, which has no ReLU, is signed.
_UNSIGNED, _SIGNED = (1.0, 0), (2.0, 128)


def _folded(weights: Weights, conv: str, norm: str) -> tuple[Tensor, Tensor]:
    gain, shift, mean, variance = (
        weights[f"{_PREFIX}{norm}.{part}"] for part in ("weight", "bias", "running_mean", "running_var")
    )
    gain = gain * (variance + 1e-5).rsqrt()
    return weights[f"{_PREFIX}{conv}.weight"] * gain.view(-1, 1, 1, 1), shift - mean * gain


class FloatConv:
    """A convolution in floats, with an optional shortcut and ReLU."""

    def __init__(self, weight: Tensor, bias: Tensor, stride: int, backend: Backend) -> None:
        self._weight = weight.to(backend.device, backend.dtype, memory_format=torch.channels_last)
        self._bias = bias.to(backend.device, backend.dtype)
        self._stride = stride

    def __call__(self, x: Tensor, relu: bool = True, plus: Tensor | None = None) -> Tensor:
        x = F.conv2d(x, self._weight, self._bias, self._stride, self._weight.shape[-1] // 2)
        if plus is not None:
            x += plus
        return x.relu_() if relu else x


class Int8Conv:
    """The same in int8: bytes in and out. `step_in` and `step_out` say what one step is worth in each channel."""

    def __init__(
        self,
        weight: Tensor,
        bias: Tensor,
        stride: int,
        backend: Backend,
        step_in: Tensor,
        step_out: Tensor,
        adds_to_projection: bool = False,
    ) -> None:
        weight = weight * step_in.view(1, -1, 1, 1) / step_out.view(-1, 1, 1, 1)
        steps, scales = quantise_weight(weight, backend)
        self._stride, self._pointwise = stride, weight.shape[-1] == 1
        self._geometry = ([stride] * 2, [1, 1], [1, 1], 1)
        # A 1 x 1 convolution runs as a matrix product: oneDNN would repack its weights on each call.
        if self._pointwise:
            packed = torch.ops.onednn.qlinear_prepack(steps.flatten(1), None)
        else:
            packed = torch.ops.onednn.qconv_prepack(steps, scales, 1.0, 0, *self._geometry, None)
        self._operands = (*_UNSIGNED, packed, scales, torch.zeros(len(weight), dtype=torch.long))
        self._bias = bias / step_out
        self._plus_coding = _SIGNED if adds_to_projection else _UNSIGNED

    def __call__(self, x: Tensor, relu: bool = True, plus: Tensor | None = None) -> Tensor:
        ops = torch.ops.onednn
        out: Tensor
        if not self._pointwise:
            out = ops.qconv_pointwise(x, *self._operands, self._bias, *self._geometry, *_UNSIGNED, None, "relu", [], "")
            return out
        pixels = x.movedim(1, -1)[:, :: self._stride, :: self._stride].contiguous()
        if plus is None:
            coding, activation = (_UNSIGNED, "relu") if relu else (_SIGNED, "none")
            out = ops.qlinear_pointwise(pixels, *self._operands, self._bias, *coding, None, activation, [], "")
        else:
            out = ops.qlinear_pointwise.binary(
                pixels, *self._operands, plus.movedim(1, -1), self._bias, *_UNSIGNED, None,
                *self._plus_coding, "sum", 1.0, "relu", [], "",
            )  # fmt: skip
        return out.movedim(-1, 1)


class ResNet:
    """The convolutional network, in floats or, after its first layer, in int8."""

    def __init__(self, weights: Weights, backend: Backend, ranges: Weights) -> None:
        self._backend = backend
        self._steps = {name: _steps(r) for name, r in ranges.items() if backend.int8}
        self._blocks = [f"layer{number}.{index}" for number, count in enumerate(_BLOCKS, 1) for index in range(count)]
        self.convs: dict[str, Callable[..., Tensor]] = {
            "conv1": FloatConv(*_folded(weights, "conv1", "bn1"), 2, backend)
        }
        """By their names in the checkpoint."""

        def add(name: str, norm: str, stride: int, source: str, adds_to_projection: bool = False) -> None:
            folded = _folded(weights, name, norm)
            if backend.int8:
                steps = self._steps[output_range(source)], self._steps[output_range(name)]
                self.convs[name] = Int8Conv(*folded, stride, backend, *steps, adds_to_projection)
            else:
                self.convs[name] = FloatConv(*folded, stride, backend)

        source = "conv1"
        for block in self._blocks:
            opens_stage = block.endswith(".0")
            stride = 2 if opens_stage and source != "conv1" else 1
            if opens_stage:
                add(f"{block}.downsample.0", f"{block}.downsample.1", stride, source)
            add(f"{block}.conv1", f"{block}.bn1", 1, source)
            add(f"{block}.conv2", f"{block}.bn2", stride, f"{block}.conv1")
            add(f"{block}.conv3", f"{block}.bn3", 1, f"{block}.conv2", adds_to_projection=opens_stage)
            source = f"{block}.conv3"

    def __call__(self, pixels: Tensor) -> Tensor:
        """The last feature map, (batch, 2048, height / 32, width / 32)."""
        if self._backend.int8:
            x = torch.cat([self._stem_in_bytes(photo) for photo in pixels.split(1)])
        else:
            x = F.max_pool2d(self.convs["conv1"](pixels), 3, 2, 1)
        for block in self._blocks:
            narrow, spatial, widen = (self.convs[f"{block}.conv{n}"] for n in (1, 2, 3))
            inner = spatial(narrow(x))
            if shortcut := self.convs.get(f"{block}.downsample.0"):
                x = shortcut(x, relu=False)
            x = widen(inner, plus=x)
        if self._backend.int8:
            x = x.float().mul_(self._steps["layer4"].view(-1, 1, 1)).to(self._backend.dtype)
        return x

    def _stem_in_bytes(self, photo: Tensor) -> Tensor:
        """A photo at a time, since this is the largest map of all, and is in floats."""
        x = _max_pool(self.convs["conv1"](photo, relu=False)).float()
        return to_bytes(x.div_(self._steps["stem"].view(-1, 1, 1)).add_(0.5).clamp_(0, 255))


def _max_pool(x: Tensor) -> Tensor:
    """`max_pool2d(x, 3, 2, 1)` for even sides. On a CPU, torch's own also finds where each maximum lies."""
    for axis in 2, 3:
        even, odd = x.unflatten(axis, (-1, 2)).unbind(axis + 1)
        x, rest = torch.maximum(even, odd), even.shape[axis] - 1
        x.narrow(axis, 1, rest).clamp_min_(odd.narrow(axis, 0, rest))
    return x


def output_range(conv: str) -> str:
    """The name of the int8 range of a convolution's output. All that adds to one stage's shortcut shares one."""
    match conv.split("."):
        case ["conv1"]:
            return "stem"
        case [stage, index, "conv1" | "conv2" as inner]:
            return f"{stage}.{index}.{inner[-1]}"
    return conv.partition(".")[0]


def _steps(channel_ranges: Tensor) -> Tensor:
    # A channel that was near zero during calibration may be larger on other photos.
    ranges = channel_ranges.float()
    return ranges.clamp_min(ranges.median() * 0.5).clamp_min(1e-4) / 255
