"""The ALU against the interpreter's tables, with a new op on every clock."""

import itertools
import random

import cocotb

from olddog_hw.isa import BRANCHES, Op
from olddog_hw.rtl.core.alu import Alu
from tests.support.benches.running import (
    WORD,
    Bins,
    awkward_word,
    drive,
    reset,
    run_bench,
    settle,
    tick,
)
from tests.support.oracles.interpreter import CONDITIONS, RESULTS

OWN = {op: RESULTS[op] for op in RESULTS if op <= Op.XOR}


def test_alu(tmp_path):
    run_bench(__name__, Alu, tmp_path)


@cocotb.test()
async def every_op_gives_its_result(dut):
    await reset(dut)
    bins = Bins([*((op, False) for op in Op), *((op, True) for op in BRANCHES), (None, False)])
    for op, coming in itertools.pairwise([None, *random.choices([*Op, None], k=4000)]):
        a = awkward_word()
        b = random.choice([awkward_word(), awkward_word(), a, a ^ 1 << random.randrange(32)])
        drive(dut, a=a, b=b, rest=coming is None)
        drive(dut, next_op=random.choice(list(Op)) if coming is None else coming)
        await settle()
        taken = op in CONDITIONS and CONDITIONS[op](a, b)
        expected = OWN[op](a, b) if op in OWN else 0, taken
        assert (dut.result.value, dut.taken.value) == expected, (op, a, b)
        if op in (Op.LOAD_BYTE, Op.LOAD_WORD):
            assert dut.sum.value == a + b & WORD
        bins.hit((op, taken))
        await tick(dut)
        if op == Op.COMPARE:
            assert dut.order.value == RESULTS[op](a, b), (a, b)
    bins.check()
