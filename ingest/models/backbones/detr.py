"""DETR (Carion et al. 2020): boxes for COCO's classes, and the maps that regions are pooled from."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import torch
from torch import Tensor

from ingest.models.backbones.backend import Backend
from ingest.models.backbones.layers import Weights, attend, layer_norm, stored_linear
from ingest.models.backbones.resnet import ResNet

_HEADS, _LAYERS, _WIDTH = 8, 6, 256
_MEAN, _SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
# COCO numbers its 80 classes from 1 to 90, with gaps.
_CLASS_IDS = [i for i in range(1, 91) if i not in {12, 26, 29, 30, 45, 66, 68, 69, 71, 83}]


class Detections(NamedTuple):
    """DETR's output for a batch of photos."""

    probabilities: Tensor  # (batch, 100, 80)
    boxes: Tensor  # (batch, 100, 4): centre x, centre y, width, height
    states: Tensor  # (batch, 100, 256)
    grid: Tensor  # (batch, rows, columns, 256): the encoder's output
    pooled: Tensor  # (batch, 2048): the ResNet's mean


class _Attention:
    def __init__(self, weights: Weights, name: str, backend: Backend) -> None:
        self._q, self._k, self._v, self._out = (
            stored_linear(weights, f"{name}.{part}_proj", backend) for part in ("q", "k", "v", "out")
        )
        self._norm = layer_norm(weights, f"{name}_layer_norm", backend, 1e-5)

    def __call__(self, x: Tensor, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        return self._norm(x + self._out(attend(self._q(query), self._k(key), self._v(value), _HEADS)))


class _TransformerLayer:
    def __init__(self, weights: Weights, name: str, backend: Backend) -> None:
        self._attention = _Attention(weights, f"{name}.self_attn", backend)
        self._widen = stored_linear(weights, f"{name}.fc1", backend, "relu")
        self._narrow = stored_linear(weights, f"{name}.fc2", backend)
        self._norm = layer_norm(weights, f"{name}.final_layer_norm", backend, 1e-5)

    def attend(self, x: Tensor, positions: Tensor) -> Tensor:
        placed = x + positions
        return self._attention(x, placed, placed, x)

    def feed(self, x: Tensor) -> Tensor:
        return self._norm(x + self._narrow(self._widen(x)))


class Detr:
    """DETR's forward pass, from the checkpoint's tensors."""

    def __init__(self, weights: Weights, backend: Backend, ranges: Weights) -> None:
        self._backend = backend
        self.resnet = ResNet(weights, backend, ranges)
        projection = {f"p.{part}": weights[f"model.input_projection.{part}"].squeeze() for part in ("weight", "bias")}
        self._project = stored_linear(projection, "p", backend)
        self._encoder = [_TransformerLayer(weights, f"model.encoder.layers.{i}", backend) for i in range(_LAYERS)]
        self._decoder = [
            (_TransformerLayer(weights, name, backend), _Attention(weights, f"{name}.encoder_attn", backend))
            for name in (f"model.decoder.layers.{i}" for i in range(_LAYERS))
        ]
        self._queries = weights["model.query_position_embeddings.weight"].to(backend.device, backend.dtype)
        # Box edges need more digits than a 16-bit float has.
        exact = replace(backend, dtype=torch.float32)
        self._norm = layer_norm(weights, "model.decoder.layernorm", exact, 1e-5)
        self._classify = stored_linear(weights, "class_labels_classifier", exact)
        self._locate = [
            stored_linear(weights, f"bbox_predictor.layers.{i}", exact, activation)
            for i, activation in enumerate(("relu", "relu", "none"))
        ]
        self._mean, self._spread = (255 * torch.tensor(v, device=backend.device) for v in (_MEAN, _SPREAD))

    def __call__(self, pixels: Tensor) -> Detections:
        """`pixels` is (batch, height, width, 3) bytes."""
        # Arithmetic on whole rows is vectorised, and on a pixel's three channels it is not.
        mean, spread = (each.repeat(pixels.shape[2]) for each in (self._mean, self._spread))
        normalised = pixels.flatten(2).float().sub_(mean).div_(spread).to(self._backend.dtype).view(pixels.shape)
        features = self.resnet(normalised.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        batch, rows, columns, _ = features.shape
        features = features.reshape(batch, rows * columns, -1)
        positions = _sine_positions(rows, columns, self._backend)
        memory = self._project(features)
        for block in self._encoder:
            memory = block.feed(block.attend(memory, positions))
        placed_memory = memory + positions
        x = self._queries.new_zeros(batch, *self._queries.shape)
        for block, cross_attention in self._decoder:
            x = block.attend(x, self._queries)
            x = block.feed(cross_attention(x, x + self._queries, placed_memory, memory))
        boxes = states = self._norm(x.float())
        for layer in self._locate:
            boxes = layer(boxes)
        probabilities = self._classify(states).softmax(-1)[..., _CLASS_IDS]
        grid = memory.unflatten(1, (rows, columns))
        return Detections(probabilities, boxes.sigmoid(), states, grid, features.float().mean(1))


@cache
def _sine_positions(rows: int, columns: int, backend: Backend) -> Tensor:
    periods = 10000 ** (torch.arange(0, _WIDTH // 2, 2) / (_WIDTH // 2))

    def along(count: int) -> Tensor:
        angles = torch.arange(1, count + 1)[:, None] / count * 2 * math.pi / periods
        return torch.stack([angles.sin(), angles.cos()], -1).flatten(1)

    down, across = torch.broadcast_tensors(along(rows)[:, None], along(columns)[None])
    return torch.cat([down, across], -1).flatten(0, 1).to(backend.device, backend.dtype)
