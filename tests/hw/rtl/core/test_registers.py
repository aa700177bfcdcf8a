"""The register file against a list, above all when a register is read as it is written."""

import random

import cocotb

from olddog_hw.isa import REGISTER_BITS
from olddog_hw.rtl.core.registers import RegisterFile
from tests.support.benches.running import Bins, drive, reset, run_bench, settle, tick

COUNT = 1 << REGISTER_BITS


def test_registers(tmp_path):
    run_bench(__name__, RegisterFile, tmp_path)


@cocotb.test()
async def reads_see_the_latest_write(dut):
    await reset(dut)
    words = [random.getrandbits(32) for _ in range(COUNT)]
    for number, word in enumerate(words):
        drive(dut, write=1, write_number=number, write_data=word)
        await settle()
        await tick(dut)

    bins = Bins(["a as it is written", "b as it is written", "a constant like the written number"])
    expected = None
    for _ in range(2000):
        written, word = random.randrange(COUNT), random.getrandbits(32)
        near = written ^ 1 << random.randrange(REGISTER_BITS)
        a, b = random.choices([written, near, random.randrange(COUNT)], k=2)
        write, constant = random.random() < 0.7, random.random() < 0.3
        b_number = b | constant * random.getrandbits(32 - REGISTER_BITS) << REGISTER_BITS
        drive(dut, write=write, write_number=written, write_data=word)
        drive(dut, a_number=a, b_number=b_number, constant=constant)
        await settle()
        assert expected is None or (dut.a.value, dut.b.value) == expected
        if write:
            words[written] = word
        if write and a == written:
            bins.hit("a as it is written")
        if write and b == written:
            bins.hit("a constant like the written number" if constant else "b as it is written")
        expected = words[a], b_number if constant else words[b]
        await tick(dut)
    bins.check()
