"""SigLIP 2's text network, in int8 on ONNX Runtime. Searching needs no other model, so it never loads torch."""

from __future__ import annotations

import ctypes
import os
import platform
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors import safe_open
from tokenizers import Tokenizer

from ingest.models.onnx_runtime import onnxruntime
from ingest.models.pretrained import SIGLIP, ModelStore
from kg.model.analysis import EMBEDDING_SIZE
from kg.protocols import Vector

# The model was trained on lower-case text padded to exactly this length, and reads the last token.
_TOKENS = 64
_HEADS, _LAYERS = 12, 12
_MOST_THREADS = 4
_INPUT = "input"
_HADAMARD = (reduce(np.kron, [np.array([[1, 1], [1, -1]])] * 5) / 32**0.5).astype(np.float32)
"""A few channels are far larger than the rest. Rotating inputs and weights alike spreads them out (QuaRot, 2024)."""


class SentenceNetwork:
    """The tokeniser and the text transformer. Safe to share between threads."""

    def __init__(self, models: ModelStore) -> None:
        self._tokenizer = Tokenizer.from_file(str(models.file(SIGLIP, "tokenizer.json")))
        self._tokenizer.enable_truncation(_TOKENS)
        self._tokenizer.enable_padding(length=_TOKENS, pad_id=0)
        _release_freed_memory()
        self._session = _session(_Transformer(models.file(SIGLIP), _weight_limit()).model())
        _release_freed_memory()
        checkpoint = safe_open(models.file(SIGLIP), "np")
        self._words = checkpoint.get_slice("text_model.embeddings.token_embedding.weight")
        self._positions = checkpoint.get_tensor("text_model.embeddings.position_embedding.weight")

    def __call__(self, sentence: str) -> Vector:
        """A unit vector."""
        words = np.concatenate([self._words[at : at + 1] for at in self._tokenizer.encode(sentence.lower()).ids])
        vector = self._session.run(None, {_INPUT: (words + self._positions)[None]})[0].ravel()
        return vector / np.linalg.norm(vector)


def _session(model: bytes) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = min(_MOST_THREADS, os.cpu_count() or 1)
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # The other cores may be busy.
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    session._model_bytes = None  # It would keep this second copy of the weights for ever.
    return session


def _release_freed_memory() -> None:
    # Reading the tokeniser frees 230 MB in small pieces, which glibc would keep.
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


class _Scaled(NamedTuple):
    """The input of linear layers: rotated, and with each token divided by its own largest value."""

    values: str
    largest: str


class _Graph:
    """An ONNX graph with one input. A tensor of the graph is given by its name."""

    def __init__(self) -> None:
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
        given = helper.make_tensor_value_info(_INPUT, TensorProto.FLOAT, [1, _TOKENS, EMBEDDING_SIZE])
        made = helper.make_tensor_value_info(output, TensorProto.FLOAT, None)
        graph = helper.make_graph(self._nodes, "text", [given], [made], self._constants)
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, ir_version=9, opset_imports=opsets).SerializeToString()


def _weight_limit() -> int:
    """Without VNNI, a CPU adds pairs of products in 16 bits, which 8-bit weights overflow. This tries them."""
    graph, ones = _Graph(), np.ones((_TOKENS, EMBEDDING_SIZE), np.float32)
    sums = _session(graph.serialised(graph.int8_product(_INPUT, ones, 127))).run(None, {_INPUT: ones[None]})[0]
    return 127 if np.allclose(sums, EMBEDDING_SIZE, rtol=0.01) else 63


class _Transformer(_Graph):
    """The text transformer, from its checkpoint."""

    def __init__(self, checkpoint: Path, weight_limit: int) -> None:
        super().__init__()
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
            x, query = (self.node("Gather", one, self.constant([_TOKENS - 1]), axis=1) for one in (x, query))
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
