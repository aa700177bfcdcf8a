"""The Python side of core_bench.sv."""

import random
from pathlib import Path

import cocotb
from cocotb.triggers import ClockCycles, with_timeout

from olddog_hw.isa import CONTROL, NODE_BITS
from olddog_hw.memory.heap import unpack_words
from olddog_hw.rtl.core.core import Core
from tests.support.benches.running import run_bench
from tests.support.benches.streams import CLOCK_NS, Sink, Source, hold_reset, start_clock

MOST_CLOCKS = 1_000_000


def run_core_bench(module, folder, **options):
    run_bench(module, Core, folder, ["core_bench.sv"], **options)


def pack_node(toggle, bit, low, high):
    return int(toggle) | int(bit) << 33 | int(low) << 38 | int(high) << 38 + NODE_BITS


class CoreBench:
    def __init__(self, dut):
        self.dut = dut
        dut.rst.value, dut.stall_chance.value = 1, 0
        self.source, self.sink = Source(dut, "i"), Sink(dut, "o")
        start_clock(dut)

    def choose_stalls(self):
        """Each of the three ports gets none, a few or many."""
        self.source.stalls, self.sink.stalls, memory = random.choices([0, 0.1, 0.6], k=3)
        self.dut.stall_chance.value = int(256 * memory)

    async def boot(self, rows, nodes):
        words = unpack_words(bytes(rows))
        pairs = zip(words[::2], words[1::2], strict=True)
        Path("rows.hex").write_text("".join(f"{high:08x}{low:08x}\n" for low, high in pairs))
        Path("nodes.hex").write_text("".join(f"{pack_node(*node):x}\n" for node in nodes))
        self.dut.rst.value = self.dut.load.value = 1
        await ClockCycles(self.dut.clk, 1)
        self.dut.load.value = 0
        await hold_reset(self.dut)

    async def exchange(self, symbols, replies):
        """Send the symbols, and give all that comes back up to so many control symbols."""

        async def receive():
            received, due = [], replies
            while due:
                received += await self.sink.receive(1)
                due -= received[-1] >= CONTROL
            return received

        sending = cocotb.start_soon(self.source.send(symbols))
        received = await with_timeout(receive(), MOST_CLOCKS * CLOCK_NS, "ns")
        assert sending.done(), "the core answered before it had taken every symbol"
        return received
