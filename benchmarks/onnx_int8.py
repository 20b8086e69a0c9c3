"""The two networks in ONNX Runtime's int8, beside our own int8: time on one core, and agreement with fp32.

python -m benchmarks.onnx_int8 FOLDER [--count N]
"""

from __future__ import annotations

import argparse
import copy
import logging
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean, median
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from benchmarks import onnx_export
from ingest.models.analyser import keep_freed_memory
from ingest.models.backbones import siglip
from ingest.models.backbones.backend import FP32, Backend
from ingest.models.backbones.backend_choice import choose_backend
from ingest.models.backbones.inputs import network_inputs
from ingest.models.backbones.layers import Layer, quantise_weight, smoothing_factors
from ingest.models.backbones.networks import RANGES_FILE, Networks
from ingest.models.backbones.pretrained_weights import PretrainedWeights
from ingest.models.backbones.siglip import AttentionPool, PatchEncoder, Tower
from ingest.models.onnx_runtime import onnxruntime
from ingest.models.pretrained import SIGLIP, ModelStore
from ingest.models.scene_graph import geometry

Network = Callable[[np.ndarray], Sequence[Any]]
_CALIBRATION_PHOTOS = 16
_SHAPE = (640, 480)


def quantiser() -> Any:
    from onnxruntime import quantization

    return quantization


def exported(network: Callable[..., Any], example: np.ndarray, path: Path) -> Path:
    """With its constants folded into weights, since the quantiser leaves any others in floats."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(folded := path.with_suffix(".folded.onnx"))
    onnxruntime.InferenceSession(onnx_export.export(network, example, path), options)
    return folded


def static_convolutions(source: Path, samples: Sequence[np.ndarray]) -> Path:
    """The ResNet in int8 from end to end, with a range for each tensor."""
    import onnx

    feeds, target = ({onnx_export.INPUT: sample} for sample in samples), source.with_suffix(".static.onnx")
    nodes = list(onnx.load(source).graph.node)
    convolutions = [index for index, node in enumerate(nodes) if node.op_type == "Conv"]
    resnet = nodes[convolutions[0] : convolutions[-1] + 3]  # The last is followed by its shortcut and its ReLU.
    quantiser().quantize_static(
        source,
        target,
        SimpleNamespace(get_next=lambda: next(feeds, None)),
        nodes_to_quantize=[node.name for node in resnet],
        op_types_to_quantize=["Conv", "Add", "Relu", "MaxPool"],
        per_channel=True,
        activation_type=quantiser().QuantType.QUInt8,
    )
    return target


def dynamic_products(source: Path) -> Path:
    """Linear layers in int8, with one range for each input, found as it runs."""
    target = source.with_suffix(".dynamic.onnx")
    quantiser().quantize_dynamic(source, target, ["MatMul"], per_channel=True)
    return target


class IntegerProduct(torch.autograd.Function):
    """Bytes around 128 times int8 weights. It is exported as ONNX's MatMulInteger."""

    @staticmethod
    def forward(context: Any, x: Tensor, weight: Tensor) -> Tensor:
        return ((x.float() - 128) @ weight.float()).int()

    @staticmethod
    def symbolic(graph: Any, x: Any, weight: Any) -> Any:
        middle = graph.op("Constant", value_t=torch.tensor(128, dtype=torch.uint8))
        return graph.op("MatMulInteger", x, weight, middle)


def exportable_int8_linear(weight: Tensor, bias: Tensor, input_ranges: Tensor, backend: Backend) -> Layer:
    """The arithmetic of our `Int8Linear`, in ONNX's operators."""
    smoothing = smoothing_factors(weight, input_ranges)
    steps, scales = quantise_weight(weight * smoothing, backend)
    columns, unsmooth = steps.T.contiguous(), 1 / smoothing

    def layer(x: Tensor) -> Tensor:
        x = x * unsmooth
        step = (torch.maximum(x.amax(-1, keepdim=True), -x.amin(-1, keepdim=True)) / 127).clamp_min(1e-8)
        products: Tensor = IntegerProduct.apply((x * (1 / step) + 128.5).to(torch.uint8), columns)
        return products.float() * scales * step + bias

    return layer


def quantised_as_ours(encoder: PatchEncoder, backend: Backend) -> PatchEncoder:
    weights, ranges = PretrainedWeights(ModelStore().file(SIGLIP)), PretrainedWeights(RANGES_FILE)
    encoder, in_int8 = copy.copy(encoder), replace(backend, dtype=torch.float32, int8=True)
    with patch.object(siglip, "Int8Linear", exportable_int8_linear):
        encoder.tower = Tower(weights, in_int8, dict(ranges))
    return encoder


def best_boxes(outputs: Sequence[Tensor], least: float) -> tuple[Tensor, Tensor]:
    confidence, labels = outputs[0][0].max(1)
    return labels[confidence > least], geometry.from_centres(outputs[1][0][confidence > least])


def boxes_kept(found: Sequence[Tensor], exact: Sequence[Tensor]) -> list[float]:
    """For each box that fp32 is sure of, whether it is found with its class."""
    (labels, boxes), (own_labels, own_boxes) = best_boxes(exact, 0.9), best_boxes(found, 0.5)
    same = (geometry.iou(boxes[:, None], own_boxes) > 0.7) & (labels[:, None] == own_labels)
    return same.any(1).float().tolist()


def compare(
    title: str,
    networks: Mapping[str, Network],
    photos: Sequence[np.ndarray],
    agreement: Callable[[Sequence[Tensor], Sequence[Tensor]], list[float]],
) -> None:
    """The first network is fp32, and the second our int8. They take turns, so that a busy machine slows all alike."""
    seconds, scores = ({name: list[float]() for name in networks} for _ in range(2))
    for photo in photos:
        outputs = []
        for name, network in networks.items():
            started = time.perf_counter()
            outputs.append([torch.as_tensor(output) for output in network(photo)])
            seconds[name].append(time.perf_counter() - started)
            scores[name] += agreement(outputs[-1], outputs[0])
    times = [1000 * median(each) for each in seconds.values()]
    print(f"\n| {title} | ms | Ratio | Agreement |\n|---|---|---|---|")
    for name, taken in zip(networks, times, strict=True):
        print(f"| {name} | {taken:.0f} | {taken / times[1]:.2f} | {mean(scores[name]):.3f} |", flush=True)


def compare_detectors(exact: Networks, fast: Networks, photos: Sequence[np.ndarray], scratch: Path) -> None:
    floats = exported(lambda pixels: tuple(exact.detr(pixels)), photos[0], scratch / "detr.onnx")
    static = static_convolutions(floats, photos[:_CALIBRATION_PHOTOS])
    networks: dict[str, Network] = {
        "Our fp32": lambda pixels: exact.detr(torch.from_numpy(pixels)),
        "Our int8": lambda pixels: fast.detr(torch.from_numpy(pixels)),
        "ONNX Runtime, int8 ResNet": onnx_export.load(static, 1),
        "ONNX Runtime, int8 ResNet and linear layers": onnx_export.load(dynamic_products(static), 1),
    }
    compare("DETR: the share of sure boxes kept", networks, photos[_CALIBRATION_PHOTOS:], boxes_kept)


def compare_embedders(exact: Networks, fast: Networks, photos: Sequence[np.ndarray], scratch: Path) -> None:
    pool = AttentionPool(PretrainedWeights(ModelStore().file(SIGLIP)), FP32)

    def cosine(*both: Sequence[Tensor]) -> list[float]:
        one, other = (pool.over(tokens[0])(torch.ones(1, tokens.shape[1]))[0] for (tokens,) in both)
        return [float(one @ other)]

    floats = exported(exact.patches, photos[0], scratch / "siglip.onnx")
    as_ours = exported(quantised_as_ours(exact.patches, fast.backend), photos[0], scratch / "as-ours.onnx")
    networks: dict[str, Network] = {
        "Our fp32": lambda pixels: [exact.patches(torch.from_numpy(pixels))],
        "Our int8": lambda pixels: [fast.patches(torch.from_numpy(pixels))],
        "ONNX Runtime, fp32": onnx_export.load(floats, 1),
        "ONNX Runtime, int8 linear layers": onnx_export.load(dynamic_products(floats), 1),
        "ONNX Runtime, int8 linear layers quantised as ours": onnx_export.load(as_ours, 1),
    }
    compare("SigLIP 2: the embedding's cosine", networks, photos[_CALIBRATION_PHOTOS:], cosine)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=40, help="photos to compare on, after those for calibration")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    keep_freed_memory()
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    paths = sorted(options.folder.iterdir())[: _CALIBRATION_PHOTOS + options.count]
    inputs = [network_inputs(Image.open(path).convert("RGB").resize(_SHAPE)) for path in paths]
    exact, fast = (Networks(ModelStore(), backend) for backend in (FP32, choose_backend("cpu")))
    with tempfile.TemporaryDirectory() as name:
        compare_detectors(exact, fast, [photo.detector[None] for photo in inputs], Path(name))
        compare_embedders(exact, fast, [photo.embedder[None] for photo in inputs], Path(name))


if __name__ == "__main__":
    main()
