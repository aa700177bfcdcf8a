"""The scanner on every symbol, with and without stalls."""

import random

import cocotb

from olddog_hw.rtl.core.scanner import Scanner
from tests.support.benches.running import drive, reset, run_bench, settle, tick
from tests.support.oracles.interpreter import is_notable


def test_scanner(tmp_path):
    run_bench(__name__, Scanner, tmp_path)


@cocotb.test()
@cocotb.parametrize(stalls=[0, 0.5])
async def symbols_pass_in_order_with_their_marks(dut, stalls):
    await reset(dut)
    symbols = random.sample(range(512), 512)
    taken, passed, offering, clocks = 0, [], False, 0
    while len(passed) < len(symbols):
        offering = offering or (taken < len(symbols) and random.random() >= stalls)
        payload = symbols[taken] if offering else random.getrandbits(9)
        drive(dut, i_valid=offering, i_payload=payload, o_ready=random.random() >= stalls)
        await settle()
        if offering and dut.i_ready.value:
            taken, offering = taken + 1, False
        if dut.o_valid.value and dut.o_ready.value:
            passed.append((int(dut.o_payload.value), bool(dut.notable.value)))
        await tick(dut)
        clocks += 1
        assert clocks <= (10 * len(symbols) if stalls else len(symbols) + 1)
    assert passed == [(symbol, is_notable(symbol)) for symbol in symbols]
