"""The core with the real firmware against the Python model, with stalls on all three ports."""

import cocotb
import pytest
from cocotb.simtime import get_sim_time
from cocotb.task import bridge, resume
from cocotb.triggers import ClockCycles

from olddog_hw.images.core import Image
from olddog_hw.language.mounts import Mounts
from olddog_hw.protocol.commands import Command
from olddog_implants.errors import Fault
from olddog_sim.stream_device import ProcessorDevice
from tests.support.benches.core_bench import CoreBench, run_core_bench
from tests.support.benches.streams import CLOCK_NS
from tests.support.oracles.lockstep import Lockstep
from tests.support.oracles.trials import TRIALS


@pytest.mark.parametrize("episodes", [1, pytest.param(120, marks=pytest.mark.slow)])
def test_core(tmp_path, episodes):
    run_core_bench(__name__, tmp_path, episodes=episodes)


def test_every_fault_has_a_bin():
    assert set(Fault) <= {outcome for trial in TRIALS for outcome in trial.outcomes}


class BenchDevice(ProcessorDevice):
    """For a thread that `bridge` has started."""

    def __init__(self, bench):
        super().__init__()
        self._bench = bench

    def _boot(self, image):
        resume(self._bench.boot)(image.rows, image.nodes.tolist())

    def _exchange(self, symbols, replies):
        return resume(self._bench.exchange)(symbols, replies), 0


@cocotb.test()
async def random_conversations_go_as_on_the_model(dut):
    bench = CoreBench(dut)

    @resume
    async def choose_stalls():
        bench.choose_stalls()

    lockstep = Lockstep(BenchDevice(bench), TRIALS)
    await bridge(lockstep.run)(int(cocotb.plusargs["episodes"]), choose_stalls)
    memory_stalls = dut.row_stalls.value, dut.write_stalls.value, dut.node_stalls.value
    assert min(bench.source.stalled, bench.sink.stalled, *map(int, memory_stalls)) > 20


@cocotb.test()
async def prose_passes_at_a_byte_a_clock(dut):
    bench = CoreBench(dut)
    image = Image.of(Mounts())
    await bench.boot(image.rows, image.nodes.tolist())

    async def clocks(text):
        start = get_sim_time("ns")
        await bench.exchange([*text, Command.FLUSH], 4)
        return round((get_sim_time("ns") - start) / CLOCK_NS)

    await clocks(b"It boots.")
    assert await clocks(b"Words. " * 200) - await clocks(b"Words. " * 100) == 700
    await ClockCycles(dut.clk, 100)
    assert dut.idle.value
