"""DETR's ResNet-50, with batch norm folded into the convolutions."""

from __future__ import annotations

import torch
import torch.nn.functional as F
from torch import Tensor

from ingest.models.backbones.backend import Backend
from ingest.models.backbones.layers import Probe, Weights, quantise_weight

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


class _FloatConv:
    def __init__(self, weight: Tensor, bias: Tensor, stride: int, backend: Backend) -> None:
        self._weight = weight.to(backend.device, backend.dtype, memory_format=torch.channels_last)
        self._bias = bias.to(backend.device, backend.dtype)
        self._stride = stride

    def __call__(self, x: Tensor, relu: bool = True, plus: Tensor | None = None) -> Tensor:
        x = F.conv2d(x, self._weight, self._bias, self._stride, self._weight.shape[-1] // 2)
        if plus is not None:
            x += plus
        return x.relu_() if relu else x


class _Int8Conv:
    """Takes and gives bytes. `step_in` and `step_out` say what one step is worth in each channel."""

    def __init__(
        self, weight: Tensor, bias: Tensor, stride: int, backend: Backend, step_in: Tensor, step_out: Tensor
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
        self.adds_to_projection = False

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
            coding = _SIGNED if self.adds_to_projection else _UNSIGNED
            out = ops.qlinear_pointwise.binary(
                pixels, *self._operands, plus.movedim(1, -1), self._bias, *_UNSIGNED, None,
                *coding, "sum", 1.0, "relu", [], "",
            )  # fmt: skip
        return out.movedim(-1, 1)


class ResNet:
    def __init__(self, weights: Weights, backend: Backend, ranges: Weights, probe: Probe | None = None) -> None:
        self._backend, self._probe = backend, probe
        self._stem = _FloatConv(*_folded(weights, "conv1", "bn1"), 2, backend)
        self._steps = {name: _steps(r) for name, r in ranges.items() if backend.int8}

        def conv(name: str, norm: str, stride: int, source: str, target: str) -> _FloatConv | _Int8Conv:
            folded = _folded(weights, name, norm)
            if backend.int8:
                return _Int8Conv(*folded, stride, backend, self._steps[source], self._steps[target])
            return _FloatConv(*folded, stride, backend)

        self._blocks = []
        source = "stem"
        for number, count in enumerate(_BLOCKS, 1):
            stage = f"layer{number}"
            for index in range(count):
                name = f"{stage}.{index}"
                stride = 2 if index == 0 and number > 1 else 1
                shortcut = None
                if index == 0:
                    shortcut = conv(f"{name}.downsample.0", f"{name}.downsample.1", stride, source, stage)
                narrow = conv(f"{name}.conv1", f"{name}.bn1", 1, source, f"{name}.1")
                spatial = conv(f"{name}.conv2", f"{name}.bn2", stride, f"{name}.1", f"{name}.2")
                widen = conv(f"{name}.conv3", f"{name}.bn3", 1, f"{name}.2", stage)
                if isinstance(widen, _Int8Conv):
                    widen.adds_to_projection = index == 0
                self._blocks.append((stage, name, shortcut, narrow, spatial, widen))
                source = stage

    def __call__(self, pixels: Tensor) -> Tensor:
        """The last feature map, (batch, 2048, height / 32, width / 32)."""
        x = self._seen("stem", F.max_pool2d(self._stem(pixels), 3, 2, 1))
        if self._backend.int8:
            x = (x / self._steps["stem"].view(-1, 1, 1)).add_(0.5).clamp_max_(255).to(torch.uint8)
        for stage, name, shortcut, narrow, spatial, widen in self._blocks:
            inner = self._seen(f"{name}.2", spatial(self._seen(f"{name}.1", narrow(x))))
            if shortcut is not None:
                x = self._seen(stage, shortcut(x, relu=False))
            x = self._seen(stage, widen(inner, plus=x))
        if self._backend.int8:
            x = (x * self._steps["layer4"].view(-1, 1, 1)).to(self._backend.dtype)
        return x

    def _seen(self, name: str, x: Tensor) -> Tensor:
        if self._probe:
            self._probe(name, x.movedim(1, -1))
        return x


def _steps(channel_ranges: Tensor) -> Tensor:
    # A channel that was quiet during calibration still gets room to speak up.
    ranges = channel_ranges.float()
    return ranges.clamp_min(ranges.median() * 0.5).clamp_min(1e-4) / 255
