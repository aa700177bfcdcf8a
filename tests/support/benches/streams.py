"""Both ends of a ready/valid stream, with random stalls, under a clock that runs by itself.

They sleep while the other end is quiet, since a clock costs far more in Python than in Verilator.
"""

import random

import cocotb
from cocotb.clock import Clock
from cocotb.queue import Queue
from cocotb.triggers import ClockCycles, RisingEdge

CLOCK_NS = 10


def start_clock(dut):
    Clock(dut.clk, CLOCK_NS, "ns", impl="gpi").start()


async def hold_reset(dut):
    dut.rst.value = 1
    await ClockCycles(dut.clk, 2)
    dut.rst.value = 0


async def edge_with(clock, signal):
    """The next rising edge at which the signal is high."""
    await RisingEdge(clock)
    while not signal.value:
        await RisingEdge(signal)
        await RisingEdge(clock)


class _End:
    def __init__(self, dut, name, stalls=0.0):
        self.stalls = stalls
        self.stalled = 0
        self._clock = dut.clk
        self._payload, self._valid = dut[f"{name}_payload"], dut[f"{name}_valid"]
        self._ready = dut[f"{name}_ready"]

    async def _dawdle(self):
        if random.random() < self.stalls:
            self.stalled += 1
            await ClockCycles(self._clock, random.choice([1, 1, 1, 2, 2, 3, 5, 30]))


class Source(_End):
    def __init__(self, dut, name, stalls=0.0):
        super().__init__(dut, name, stalls)
        self._valid.value = 0

    async def send(self, payloads):
        for payload in payloads:
            await self._dawdle()
            self._payload.value, self._valid.value = int(payload), 1
            await edge_with(self._clock, self._ready)
            self._payload.value, self._valid.value = random.getrandbits(len(self._payload)), 0


class Sink(_End):
    """Takes all that comes into `taken`."""

    def __init__(self, dut, name, stalls=0.0):
        super().__init__(dut, name, stalls)
        self.taken = Queue()
        cocotb.start_soon(self._take())

    async def receive(self, count):
        return [await self.taken.get() for _ in range(count)]

    async def _take(self):
        while True:
            self._ready.value = 0
            if random.random() < self.stalls:
                await edge_with(self._clock, self._valid)
            await self._dawdle()
            self._ready.value = 1
            await edge_with(self._clock, self._valid)
            self.taken.put_nowait(int(self._payload.value))
