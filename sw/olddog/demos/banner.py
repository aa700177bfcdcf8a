"""What every demo says before it starts."""

from olddog.runtime.socket import Socket
from olddog_implants.schema.notation import dotted

from ..terminal.chat import LEGEND, inert

_DEVICE_KINDS = {
    "model": "the socket in Python, no RTL",
    "verilator": "the RTL, simulated",
    "onnx": "the firmware in an ONNX graph, no RTL",
}


def print_setting(llm: str, socket: Socket, state: int | None = None) -> None:
    implant = socket.implants[0]
    kind = _DEVICE_KINDS.get(socket.device, "the processor, over a serial port")
    print(f"model:   {inert(llm)}")
    print(f"device:  {socket.device} ({kind})")
    print(f"implant: {implant.name}, {implant.facts:,} facts in {implant.diagram.nodes:,} nodes")
    if state is not None:
        print(f"state:   live word 0 is {dotted(state)}, which the model is not told")
    print(LEGEND)
