"""ONNX Runtime, set up to stay offline. Import it from here."""

from __future__ import annotations

import os
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It uploads usage data unless this is set before it is imported.

import onnxruntime

onnxruntime.disable_telemetry_events()

__all__ = ["onnxruntime", "session_of"]

_MOST_THREADS = 4


def session_of(model: bytes) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = min(_MOST_THREADS, os.cpu_count() or 1)
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # The other cores may be busy.
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    session._model_bytes = None  # It would keep this second copy of the weights for ever.
    return session
