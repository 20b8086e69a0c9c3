"""Writes SigLIP 2's text transformer as an ONNX graph, with its linear layers in int8."""

from __future__ import annotations

from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors import safe_open

from ingest.models.onnx_runtime import session_of
from kg.model.analysis import EMBEDDING_SIZE
from kg.protocols import Vector

_INPUT = "input"
_HEADS, _LAYERS = 12, 12
_HADAMARD = (reduce(np.kron, [np.array([[1, 1], [1, -1]])] * 5) / 32**0.5).astype(np.float32)
"""A few channels are far larger than the rest. Rotating inputs and weights alike spreads them out (QuaRot, 2024)."""


class _Scaled(NamedTuple):
    """The input of linear layers: rotated, and with each token divided by its own largest value."""

    values: str
    largest: str


class _Graph:
    """An ONNX graph with one input. A tensor of the graph is given by its name."""

    def __init__(self, tokens: int) -> None:
        self.tokens = tokens
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def constant(self, value: ArrayLike) -> str:
        self._constants.append(numpy_helper.from_array(np.asarray(value), f"constant{len(self._constants)}"))
        return self._constants[-1].name

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        self._nodes.append(helper.make_node(operator, inputs, [f"value{len(self._nodes)}"], **attributes))
        return self._nodes[-1].output[0]

    def int8_product(self, x: str, weight: Vector, limit: int) -> str:
        steps = np.abs(weight).max(axis=1) / limit
        levels = self.constant(np.rint(weight / steps[:, None]).astype(np.int8).T)
        return self.node("DynamicQuantizeMatMul", x, levels, self.constant(steps), domain="com.microsoft")

    def serialised(self, output: str) -> bytes:
        given = helper.make_tensor_value_info(_INPUT, TensorProto.FLOAT, [1, self.tokens, EMBEDDING_SIZE])
        made = helper.make_tensor_value_info(output, TensorProto.FLOAT, None)
        graph = helper.make_graph(self._nodes, "text", [given], [made], self._constants)
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, ir_version=9, opset_imports=opsets).SerializeToString()


def weight_limit() -> int:
    """Without VNNI, a CPU adds pairs of products in 16 bits, which 8-bit weights overflow. This tries them."""
    graph, ones = _Graph(16), np.ones((16, EMBEDDING_SIZE), np.float32)
    sums = session_of(graph.serialised(graph.int8_product(_INPUT, ones, 127))).run(None, {_INPUT: ones[None]})[0]
    return 127 if np.allclose(sums, EMBEDDING_SIZE, rtol=0.01) else 63


class Transformer(_Graph):
    """The text transformer, from its checkpoint."""

    def __init__(self, checkpoint: Path, tokens: int, weight_limit: int) -> None:
        super().__init__(tokens)
        self._checkpoint, self._weight_limit = safe_open(checkpoint, "np"), weight_limit

    def model(self) -> bytes:
        x = _INPUT
        for layer in range(_LAYERS):
            x = self._block(x, f"encoder.layers.{layer}", last_token_only=layer == _LAYERS - 1)
        return self.serialised(self._linear(self._scaled(self._norm(x, "final_layer_norm")), "head"))

    def _block(self, x: str, name: str, *, last_token_only: bool) -> str:
        normed = self._scaled(self._norm(x, f"{name}.layer_norm1"))
        query, key, value = (self._linear(normed, f"{name}.self_attn.{part}_proj") for part in "qkv")
        if last_token_only:
            x, query = (self.node("Gather", one, self.constant([self.tokens - 1]), axis=1) for one in (x, query))
        mixed = self.node("MultiHeadAttention", query, key, value, num_heads=_HEADS, domain="com.microsoft")
        x = self.node("Add", x, self._linear(self._scaled(mixed), f"{name}.self_attn.out_proj"))
        wide = self._linear(self._scaled(self._norm(x, f"{name}.layer_norm2")), f"{name}.mlp.fc1")
        active = self._scaled(self.node("FastGelu", wide, domain="com.microsoft"))
        return self.node("Add", x, self._linear(active, f"{name}.mlp.fc2"))

    def _norm(self, x: str, name: str) -> str:
        return self.node("LayerNormalization", x, *map(self.constant, self._weight_and_bias(name)), epsilon=1e-6)

    def _scaled(self, x: str) -> _Scaled:
        groups = self.node("Reshape", x, self.constant([-1, len(_HADAMARD)]))
        rotated = self.node("Reshape", self.node("MatMul", groups, self.constant(_HADAMARD)), self.node("Shape", x))
        largest = self.node("ReduceMax", self.node("Abs", rotated), self.constant([-1]))
        return _Scaled(self.node("Div", rotated, largest), largest)

    def _linear(self, x: _Scaled, name: str) -> str:
        weight, bias = self._weight_and_bias(name)
        rotated = (weight.reshape(-1, len(_HADAMARD)) @ _HADAMARD).reshape(weight.shape)
        product = self.int8_product(x.values, rotated, self._weight_limit)
        return self.node("Add", self.node("Mul", product, x.largest), self.constant(bias))

    def _weight_and_bias(self, name: str) -> list[Vector]:
        return [self._checkpoint.get_tensor(f"text_model.{name}.{part}") for part in ("weight", "bias")]
