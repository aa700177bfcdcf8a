"""Devices by name."""

from pathlib import Path

from .device import Device, DeviceError


def open_device(name: str, waveform: Path | None = None) -> Device:
    if name == "model":
        if waveform:
            raise DeviceError("the Python model has no signals to record; use the verilator device")
        from .reference.device import ModelDevice

        return ModelDevice()
    if name == "verilator":
        from .verilator.device import VerilatorDevice

        return VerilatorDevice(waveform)
    if name == "onnx":
        if waveform:
            raise DeviceError("the ONNX graph has no signals to record; use the verilator device")
        from .onnx_core import require_onnx

        require_onnx("the onnx device")
        from .onnx_core.device import OnnxDevice

        return OnnxDevice()
    if name.startswith("serial:"):
        if waveform:
            raise DeviceError("a board has no signals to record; use the verilator device")
        from .link.device import open_serial_device

        return open_serial_device(name.removeprefix("serial:"))
    raise DeviceError(f"there is no device {name!r}; choose model, verilator, onnx or serial:PORT")
