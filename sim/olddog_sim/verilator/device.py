"""The `verilator` device."""

import ctypes
import os
import weakref
from array import array
from collections.abc import Sequence
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_uint16, c_uint64, c_void_p
from functools import cache
from pathlib import Path
from typing import Any

from olddog_hw.images.core import Image

from ..device import DeviceError
from ..stream_device import ProcessorDevice
from .build import Design, load_library

_RUNNING, _DONE = 0, 1
# Python sees Ctrl-C only between calls.
_CLOCKS_A_CALL = 1_000_000
# Far above what the slowest instruction, visit or symbol takes, so only a hang runs out.
_MOST_CLOCKS_A_STEP = 20_000


class _Progress(ctypes.Structure):
    _fields_ = (("clocks", c_uint64), ("output", POINTER(c_uint16)), ("output_count", c_size_t))


_SIGNATURES: dict[str, tuple[Any, list[Any]]] = {
    "bench_open": (c_void_p, [c_char_p]),
    "bench_close": (c_int, [c_void_p]),
    "bench_boot": (None, [c_void_p, c_char_p, c_size_t, c_void_p, c_size_t]),
    "bench_progress": (POINTER(_Progress), [c_void_p]),
    "bench_exchange": (c_int, [c_void_p, c_char_p, c_size_t, c_size_t, c_uint64]),
    "bench_go_on": (c_int, [c_void_p, c_uint64]),
}


def _core_verilog() -> str:
    from olddog_hw.rtl.core.core import Core
    from olddog_hw.rtl.verilog import to_verilog

    return to_verilog(Core(), "core")


@cache
def _shim(trace: bool) -> ctypes.CDLL:
    sources = [Path(__file__).with_name("shim.cpp")]
    return load_library(Design("core", _core_verilog, sources, trace=trace), _SIGNATURES)


class VerilatorDevice(ProcessorDevice):
    """The core's RTL, with a memory of any size that answers in one clock."""

    def __init__(self, waveform: Path | None = None) -> None:
        super().__init__()
        self._waveform = waveform
        self._shim = _shim(waveform is not None)
        self._bench = self._shim.bench_open(os.fsencode(waveform) if waveform else None)
        if not self._bench:
            raise DeviceError(f"cannot write the waveform to {waveform}")
        self._progress = self._shim.bench_progress(self._bench).contents
        self._release = weakref.finalize(self, self._shim.bench_close, self._bench)
        self._in_step = False

    def close(self) -> None:
        self._in_step = False
        if failure := self._release():
            raise DeviceError(f"cannot write all of {self._waveform}: {os.strerror(failure)}")

    def _boot(self, image: Image) -> None:
        nodes = image.nodes.ctypes.data
        self._shim.bench_boot(self._bench, image.rows, len(image.rows), nodes, len(image.nodes))
        self._in_step = True

    def _exchange(self, symbols: Sequence[int], replies: int) -> tuple[list[int], int]:
        if not self._in_step:
            # What an interrupted exchange still owes would pass for this one's answer.
            raise DeviceError("the simulated processor was interrupted; open a new socket")
        self._in_step = False
        packed, progress = array("H", symbols).tobytes(), self._progress
        status = self._shim.bench_exchange(
            self._bench, packed, len(symbols), replies, _CLOCKS_A_CALL
        )
        while status != _DONE:
            if status != _RUNNING:
                raise DeviceError("the simulated processor reached outside its memory")
            steps = 2 * self._settings.limit + len(symbols) + replies
            if progress.clocks > _MOST_CLOCKS_A_STEP * steps:
                raise DeviceError("the simulated processor has stopped answering")
            status = self._shim.bench_go_on(self._bench, _CLOCKS_A_CALL)
        self._in_step = True
        return progress.output[: progress.output_count], progress.clocks
