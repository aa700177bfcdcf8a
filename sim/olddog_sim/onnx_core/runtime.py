"""The one import of onnxruntime, which reports to its makers unless it is told not to."""

import os

# The library reads this as it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime  # type: ignore[import-untyped]

__all__ = ["onnxruntime"]
