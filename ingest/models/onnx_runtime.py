"""ONNX Runtime, set up to stay offline. Import it from here."""

from __future__ import annotations

import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It uploads usage data unless this is set before it is imported.

import onnxruntime

onnxruntime.disable_telemetry_events()

__all__ = ["onnxruntime"]
