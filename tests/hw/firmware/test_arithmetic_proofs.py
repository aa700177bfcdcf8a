"""Multiply, divide and remainder are routines of the firmware, not RTL.

So z3 follows every path through their compiled code, with the native instructions as
`olddog_hw.isa` describes them, and with anything in the registers that they are not given.
"""

import pytest
import z3

from olddog_hw.compiler.intrinsics import Scratch
from olddog_hw.images.core import firmware
from olddog_hw.isa import CODE_ROW_BITS, REGISTER_BITS, Op
from tests.support.oracles.interpreter import decode

pytestmark = pytest.mark.slow

BITS = 8
MOST_STEPS = 400
RETURN_ROW = (1 << CODE_ROW_BITS) - 1

RESULTS = {
    Op.ADD: lambda a, b: a + b,
    Op.SUBTRACT: lambda a, b: a - b,
    Op.AND: lambda a, b: a & b,
    Op.OR: lambda a, b: a | b,
    Op.SHIFT_RIGHT: z3.LShR,
}
CONDITIONS = {
    Op.IF_EQUAL: lambda a, b: a == b,
    Op.IF_NOT_EQUAL: lambda a, b: a != b,
    Op.IF_LESS: z3.ULT,
    Op.IF_NOT_LESS: z3.UGE,
}
LEFT, RIGHT = z3.BitVecs("left right", 32)
UNKNOWN = [z3.BitVec(f"r{number}", 32) for number in range(1 << REGISTER_BITS)]


def word(value):
    return z3.BitVecVal(value, 32)


def possible(*conditions):
    solver = z3.SolverFor("QF_BV")
    verdict = solver.check(*conditions)
    assert verdict != z3.unknown
    return verdict == z3.sat


def paths(routine, operands, given):
    """The conditions and the result of each path that operands with `given` can take."""
    row, way_back, parameters = firmware().routine(routine)
    known = {firmware().register(Scratch, "zero"): word(0), way_back: word(RETURN_ROW)}
    pending = [(row, known | dict(zip(parameters, operands, strict=True)), [given], 0)]
    while pending:
        row, registers, conditions, steps = pending.pop()
        assert steps < MOST_STEPS
        if row == RETURN_ROW:
            yield conditions, registers[firmware().register(Scratch, "result")]
            continue
        now = decode(firmware().content, row)
        a = registers.get(now.a, UNKNOWN[now.a])
        b = word(now.b) if now.constant else registers.get(now.b, UNKNOWN[now.b])
        if now.op in CONDITIONS:
            for taken, more in branches(z3.simplify(CONDITIONS[now.op](a, b)), conditions):
                pending.append((now.d if taken else row + 1, registers, more, steps + 1))
        elif now.op == Op.CALL:
            pending.append((b.as_long(), registers | {now.d: word(row + 1)}, conditions, steps + 1))
        else:
            result = z3.simplify(RESULTS[now.op](a, b))
            pending.append((row + 1, registers | {now.d: result}, conditions, steps + 1))


def branches(test, conditions):
    if z3.is_true(test) or z3.is_false(test):
        return [(z3.is_true(test), conditions)]
    ways = [(True, [*conditions, test]), (False, [*conditions, z3.Not(test)])]
    return [(taken, more) for taken, more in ways if possible(*more)]


def prove(routine, operands, given, expected):
    """Also that the paths leave out no operands, and that a wrong claim would not have held."""
    found = list(paths(routine, operands, given))
    assert found and not possible(given, *(z3.Not(z3.And(each)) for each, _ in found))
    for conditions, result in found:
        assert not possible(*conditions, z3.simplify(result != expected))
    conditions, result = found[-1]
    assert possible(*conditions, result != expected + 1)


def test_multiply_for_any_word_and_a_short_factor():
    for factor in range(1 << BITS):
        prove("multiply", [LEFT, word(factor)], z3.BoolVal(True), LEFT * factor)


@pytest.mark.parametrize("routine, operation", [("quotient", z3.UDiv), ("remainder", z3.URem)])
@pytest.mark.parametrize("shift", [0, 32 - BITS], ids=["low bits", "high bits"])
def test_division_for_short_operands(routine, operation, shift):
    """In the high bits, doubling the divisor would overflow."""
    short = z3.BitVecs("dividend divisor", BITS)
    operands = [z3.ZeroExt(32 - BITS, each) << shift for each in short]
    expected = z3.ZeroExt(32 - BITS, operation(*short)) << shift * (routine == "remainder")
    prove(routine, operands, short[1] != 0, expected)
