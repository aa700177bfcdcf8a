"""The `onnx` device."""

from collections.abc import Sequence

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto

from olddog_hw.images.core import Image

from ..device import DeviceError
from ..stream_device import ProcessorDevice
from .builder import as_model, concat, declare_input, declare_output, open_session, split, tracing
from .interpreter import MACHINE_SIZES, Machine, machine_at_reset, run


class OnnxDevice(ProcessorDevice):
    """The loop that a graft holds, on its own in onnxruntime."""

    machine: NDArray[np.int64]

    def _boot(self, image: Image) -> None:
        self._session = open_session(_processor_model(image))
        self.machine = machine_at_reset()

    def _exchange(self, symbols: Sequence[int], replies: int) -> tuple[list[int], int]:
        inputs = {"machine": self.machine, "symbols": np.array(symbols, np.int64)}
        try:
            self.machine, sent = self._session.run(None, inputs)
        except Exception as error:  # onnxruntime's errors have no common base
            cause = str(error).splitlines()[0][-200:]
            raise DeviceError(f"the ONNX processor has stopped: {cause}") from error
        return sent.tolist(), 0

    @property
    def clocks(self) -> None:
        return None


def _processor_model(image: Image) -> onnx.ModelProto:
    size = sum(MACHINE_SIZES)
    with tracing(onnx.GraphProto(name="processor")) as graph:
        machine = Machine(*split(declare_input("machine", TensorProto.INT64, size), MACHINE_SIZES))
        machine, sent = run(image, machine, declare_input("symbols", TensorProto.INT64, "in"))
        declare_output("next_machine", concat(*machine), TensorProto.INT64, size)
        declare_output("sent", sent, TensorProto.INT64, "out")
    return as_model(graph)
