"""Exports a torch function to ONNX, and runs the file in ONNX Runtime."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from ingest.models.onnx_runtime import onnxruntime

INPUT = "pixels"


def export(function: Callable[..., Any], example: np.ndarray, path: Path) -> Path:
    """For inputs of the example's shape."""
    import torch

    class Exported(torch.nn.Module):
        def forward(self, pixels: torch.Tensor) -> Any:
            return function(pixels)

    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(Exported(), (torch.from_numpy(example),), path, input_names=[INPUT], dynamo=False)
    return path


def load(path: Path, threads: int) -> Callable[[np.ndarray], list[np.ndarray]]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    return lambda pixels: session.run(None, {INPUT: pixels})
