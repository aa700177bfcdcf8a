"""Running a module's cocotb tests from pytest, and what those tests share.

cocotb seeds `random` for each test, from `COCOTB_RANDOM_SEED` or else a fixed number.
"""

import os
import random

import pytest
from cocotb.triggers import Timer
from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner

from tests.support.benches.building import TOP, simulator

WORD = 0xFFFFFFFF
# What a failed bench says, as opposed to one that could not be built or started.
FAILED = "the design failed its bench"


def run_bench(module, make, folder, harness=(), only=None, **settings):
    """Run the cocotb tests of `module` whose names match `only`. `settings` become plusargs."""
    built, log, results = simulator(make, harness), folder / "log.txt", folder / "results.xml"
    for file in (built / "design.v", *built.glob("*.hex")):
        (folder / file.name).symlink_to(file)
    crash = None
    try:
        get_runner("verilator").test(
            module,
            TOP,
            hdl_toplevel_lang="verilog",
            build_dir=built,
            test_dir=folder,
            test_filter=only,
            seed=os.environ.get("COCOTB_RANDOM_SEED", 1),
            plusargs=[f"+{name}={value}" for name, value in settings.items()],
            extra_env={"COCOTB_REWRITE_ASSERTION_FILES": "test_*.py", "OMP_NUM_THREADS": "1"},
            results_xml=str(results),
            log_file=log,
        )
    except SystemExit:
        pass
    except RuntimeError as error:  # a failed assertion in Verilog also ends the simulator
        crash = error
    said = log.read_text(errors="replace")
    print(said)
    tests, failures = get_results(results) if results.exists() else (0, 0)
    if failures or "Assertion failed" in said:
        pytest.fail(FAILED, pytrace=False)
    assert not crash
    assert tests, "no test ran"


async def settle():
    """Let the outputs follow the inputs, with the clock low."""
    await Timer(1, "ns")


async def tick(dut):
    dut.clk.value = 1
    await Timer(1, "ns")
    dut.clk.value = 0


async def reset(dut):
    dut.clk.value, dut.rst.value = 0, 1
    await settle()
    await tick(dut)
    dut.rst.value = 0


def drive(dut, **values):
    for name, value in values.items():
        dut[name].value = int(value)


def awkward_word():
    """Carries, signs and shifts go wrong near powers of two."""
    power = 1 << random.randrange(33)
    choices = [0, WORD, power, power - 1, -power, random.randrange(40), random.getrandbits(32)]
    return random.choice([*choices, random.getrandbits(32) * power]) & WORD


class Bins:
    """Functional coverage: how often each thing that a bench must see has happened."""

    def __init__(self, names):
        self.counts = dict.fromkeys(names, 0)

    def hit(self, name):
        if name in self.counts:
            self.counts[name] += 1

    @property
    def empty(self):
        return [name for name, count in self.counts.items() if not count]

    def check(self):
        assert not self.empty, f"never seen: {self.empty}"
        print(f"functional coverage: all {len(self.counts)} bins, {sum(self.counts.values())} hits")
