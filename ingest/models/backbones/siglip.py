"""SigLIP 2 (Tschannen et al. 2025): one space for photos, regions of photos and sentences."""

from __future__ import annotations

from functools import partial
from itertools import product

import torch
import torch.nn.functional as F
from torch import Tensor

from ingest.models.backbones.backend import Backend
from ingest.models.backbones.layers import Int8Linear, Layer, Weights, attend, finite, layer_norm, linear, stored_linear
from kg.model.analysis import EMBEDDING_SIZE

SIDE, PATCH, WIDTH = 224, 16, EMBEDDING_SIZE
_HEADS, _LAYERS = 12, 12
_DENSE = (
    ("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
    ("self_attn.out_proj",),
    ("mlp.fc1",),
    ("mlp.fc2",),
)
"""A block's linear layers. Those in one tuple read the same input, and run as one."""


class Tower:
    """The image side's transformer."""

    def __init__(self, weights: Weights, backend: Backend, ranges: Weights) -> None:
        norm = partial(layer_norm, weights, backend=backend, eps=1e-6)
        self._blocks = [
            (block, norm(f"{block}.layer_norm1"), norm(f"{block}.layer_norm2"))
            for block in (f"vision_model.encoder.layers.{i}" for i in range(_LAYERS))
        ]
        self.dense: dict[str, Layer] = {}
        """The linear layers, by the name of their input's int8 range. One without a range runs in floats."""
        for (block, *_), names in product(self._blocks, _DENSE):
            weight, bias = (torch.cat([weights[f"{block}.{n}.{part}"] for n in names]) for part in ("weight", "bias"))
            key = f"{block}.{names[0]}"
            in_int8 = backend.int8 and key in ranges
            self.dense[key] = (
                Int8Linear(weight, bias, ranges[key], backend) if in_int8 else linear(weight, bias, backend)
            )

    def __call__(self, x: Tensor) -> Tensor:
        for block, norm1, norm2 in self._blocks:
            project, merge, widen, narrow = (self.dense[f"{block}.{names[0]}"] for names in _DENSE)
            query, key, value = project(norm1(x)).chunk(3, -1)
            x = x + merge(attend(query, key, value, _HEADS))
            x = x + narrow(_gelu(widen(norm2(x))))
        return x


def _gelu(x: Tensor) -> Tensor:
    # The checkpoint used the tanh form. The exact one differs by 0.0005 at most and is faster.
    return F.gelu(x)


class PatchEncoder:
    """Pixels to one token for each 16 x 16 patch."""

    def __init__(self, weights: Weights, backend: Backend, ranges: Weights) -> None:
        self._backend = backend
        name = "vision_model.embeddings"
        kernel = weights[f"{name}.patch_embedding.weight"].permute(0, 2, 3, 1).flatten(1)
        self._embed = linear(kernel, weights[f"{name}.patch_embedding.bias"], backend)
        self._positions = weights[f"{name}.position_embedding.weight"].to(backend.device, backend.dtype)
        self.tower = Tower(weights, backend, ranges)
        self._norm = layer_norm(weights, "vision_model.post_layernorm", backend, 1e-6)

    def __call__(self, pixels: Tensor) -> Tensor:
        """`pixels` is (batch, 224, 224, 3) bytes; the result is (batch, 196, WIDTH)."""
        across = SIDE // PATCH
        patches = pixels.view(-1, across, PATCH, across, PATCH * 3).transpose(2, 3).reshape(len(pixels), across**2, -1)
        x = self._embed((patches / 127.5 - 1).to(self._backend.dtype)) + self._positions
        return self._norm(self.tower(x))


class AttentionPool:
    """The image side's last layer. With its attention limited to some patches, it embeds a region of the photo."""

    def __init__(self, weights: Weights, backend: Backend) -> None:
        self._backend = backend = backend.after_backbones
        name = "vision_model.head"
        to_query, to_key, to_value = weights[f"{name}.attention.in_proj_weight"].chunk(3)
        query_bias, _, value_bias = weights[f"{name}.attention.in_proj_bias"].chunk(3)
        # The query is a constant, so each head's score is linear in the token.
        query = (to_query @ weights[f"{name}.probe"].flatten() + query_bias).view(_HEADS, -1, 1)
        scoring = (query * to_key.view(_HEADS, -1, WIDTH)).sum(1) / (WIDTH // _HEADS) ** 0.5
        self._scoring = scoring.to(backend.device)
        self._value = linear(to_value, value_bias, backend)
        self._merge = stored_linear(weights, f"{name}.attention.out_proj", backend)
        self._norm = layer_norm(weights, f"{name}.layernorm", backend, 1e-6)
        self._widen = stored_linear(weights, f"{name}.mlp.fc1", backend)
        self._narrow = stored_linear(weights, f"{name}.mlp.fc2", backend)

    def over(self, tokens: Tensor) -> Layer:
        """For one photo's tokens, a function from each patch's share in some regions to their unit vectors.

        That function takes and gives tensors on the CPU, wherever the tokens are.
        """
        scores = self._scoring @ tokens.float().T
        values = self._value(tokens.to(self._backend.dtype)).unflatten(-1, (_HEADS, -1)).transpose(0, 1)

        def embed(cover: Tensor) -> Tensor:
            attention = (scores[:, None] + cover.log().to(scores.device, non_blocking=True)).softmax(-1)
            x = self._merge((attention.to(values.dtype) @ values).transpose(0, 1).flatten(1))
            x = x + self._narrow(_gelu(self._widen(self._norm(x))))
            return finite(F.normalize(x.float().cpu(), dim=-1), "SigLIP 2")

        return embed
