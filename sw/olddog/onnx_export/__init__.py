"""Implants and the socket as ONNX graphs. docs/guides/onnx.md describes them."""
