"""The shifter, with a new shift on every clock."""

import itertools
import random

import cocotb

from olddog_hw.isa import Op
from olddog_hw.rtl.core.shifter import Shifter
from tests.support.benches.running import WORD, awkward_word, drive, reset, run_bench, settle, tick
from tests.support.oracles.interpreter import FIELDS, RESULTS


def test_shifter(tmp_path):
    run_bench(__name__, Shifter, tmp_path)


@cocotb.test()
async def every_count_gives_its_result_a_clock_later(dut):
    await reset(dut)
    counts = [*range(34), *(1 << bit | 1 for bit in range(5, 32)), WORD]
    cases = list(itertools.product([Op.SHIFT_LEFT, Op.SHIFT_RIGHT], counts)) * 8
    expected = 0
    for op, count in random.sample(cases, len(cases)):
        value = random.getrandbits(32)
        drive(dut, a=value, b=count, left=op == Op.SHIFT_LEFT, field=0, take_mask=0)
        await settle()
        assert dut.result.value == expected
        expected = RESULTS[op](value, count)
        await tick(dut)


@cocotb.test()
async def a_mask_at_any_place_serves_every_field_until_the_next(dut):
    await reset(dut)
    for zeros in [*range(33)] * 4:
        mask = (awkward_word() | 1) << zeros & WORD
        drive(dut, b=mask, take_mask=1)
        await settle()
        await tick(dut)
        for op in random.choices(list(FIELDS), k=4):
            a, b = random.getrandbits(32), random.getrandbits(32)
            drive(dut, a=a, b=b, left=op == Op.INSERT, field=1, take_mask=0)
            await settle()
            await tick(dut)
            await settle()
            assert dut.result.value == FIELDS[op](a, b, mask), (op, a, b, mask)
