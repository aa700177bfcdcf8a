"""The processor as an ONNX graph. Its modules need onnx and onnxruntime."""

from olddog_implants.support.extras import require


def require_onnx(purpose: str) -> None:
    require(purpose, "onnx", ("onnx", "onnxruntime", "tokenizers"))
