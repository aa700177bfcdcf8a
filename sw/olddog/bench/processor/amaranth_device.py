"""The core in Amaranth's own simulator, with the memory that `verilator/shim.cpp` gives it."""

from collections import deque
from collections.abc import Sequence
from typing import Any

from amaranth import Cat
from amaranth.sim import Simulator

from olddog_hw.images.core import Image
from olddog_hw.isa import CONTROL, NODE_BITS, ROW_BYTES
from olddog_hw.memory.node_format import NodeFormat
from olddog_hw.rtl.core.core import Core
from olddog_sim.device import DeviceError
from olddog_sim.stream_device import ProcessorDevice

# The benchmark's texts take far fewer, so only a hang runs out.
_MOST_CLOCKS = 100_000
_NODE = NodeFormat(NODE_BITS)


class AmaranthDevice(ProcessorDevice):
    def _boot(self, image: Image) -> None:
        self._rows, self._nodes = bytearray(image.rows), image.nodes
        self._input, self._output = deque[int](), list[int]()
        self._replies_due = self._clocks = 0
        self._core = Core()
        self._simulator = Simulator(self._core)
        self._simulator.add_clock(1e-6)
        self._simulator.add_testbench(self._surroundings)

    def _exchange(self, symbols: Sequence[int], replies: int) -> tuple[list[int], int]:
        self._input, self._output, self._replies_due = deque(symbols), [], replies
        start = self._clocks
        while self._replies_due:
            self._simulator.advance()
            if self._clocks > start + _MOST_CLOCKS:
                raise DeviceError("the processor in Amaranth's simulator has stopped answering")
        return self._output, self._clocks - start

    async def _surroundings(self, context: Any) -> None:
        i, o, memory = self._core.i, self._core.o, self._core.memory
        rows, nodes = memory.rows, memory.nodes
        # Every `set` makes the simulator settle, so there is only one a clock.
        driven = Cat(i.valid, i.payload, rows.data, nodes.data)
        sampled = i.ready, o.valid, o.payload, rows.enable, nodes.enable, nodes.index
        row_request = rows.row, rows.write_bytes, rows.write_data
        row = node = 0
        context.set(o.ready, 1)
        while True:
            # The host acts between the edges, as it does on Verilator.
            await context.delay(0.25e-6)
            offer = self._input[0] << 1 | 1 if self._input else 0
            context.set(driven, offer | (row | node << len(rows.data)) << 1 + len(i.payload))
            _, _, *values = await context.tick().sample(*sampled, *row_request)
            ready, sending, symbol, wants_row, wants_node, index, *request = values
            if ready and offer:
                self._input.popleft()
            if sending:
                self._output.append(symbol)
                self._replies_due -= symbol >= CONTROL
            if wants_row:
                row = self._access_row(*request)
            if wants_node:
                node = self._node(index)
            self._clocks += 1

    def _access_row(self, row: int, write_bytes: int, write_data: int) -> int:
        start = row * ROW_BYTES
        for lane in range(write_bytes.bit_length()):
            if write_bytes >> lane & 1:
                self._rows[start + lane] = write_data >> 8 * lane & 0xFF
        return int.from_bytes(self._rows[start : start + ROW_BYTES], "little")

    def _node(self, index: int) -> int:
        return int(_NODE.pack(*self._nodes[index].item()))
