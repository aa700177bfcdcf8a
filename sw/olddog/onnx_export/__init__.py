"""Implants and the socket as ONNX graphs. docs/onnx.md describes them."""
