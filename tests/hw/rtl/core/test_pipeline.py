"""The pipeline on random native programs against the interpreter, through the core's ports.

A program has few registers and few bytes of data, so that most instructions wait on the last one.
"""

import itertools
import random
from dataclasses import replace

import cocotb
import pytest

from olddog_hw.isa import BRANCHES, CONTROL, COUNTED_AT, REGISTER_BITS, ROW_BYTES, Native, Op
from olddog_hw.language.syntax import GLYPH_LEAD
from tests.support.benches.core_bench import CoreBench, run_core_bench
from tests.support.benches.running import WORD, Bins, awkward_word
from tests.support.oracles.interpreter import Interpreter

BLOCKS, NODES = 60, 16
DATA, DATA_BYTES = 0x1000, 16
LAST_SYMBOL, RAN_DRY = CONTROL | 0xFF, 0xEE
# Waiting on a stream burns fuel, so the firmware never counts these.
NEVER_COUNTED = (Op.RECEIVE, Op.SCAN, Op.SEND)


@pytest.mark.parametrize("programs", [40, pytest.param(600, marks=pytest.mark.slow)])
def test_pipeline(tmp_path, programs):
    run_core_bench(__name__, tmp_path, programs=programs)


def with_constant(op, d=0, a=0, b=0):
    return Native(op, d, a, b, constant=True)


class RandomProgram:
    """Blocks of a few instructions. Branches go to the start of a block."""

    def __init__(self):
        self._zero, self._spare, *self._pool = random.sample(range(1 << REGISTER_BITS), 7)
        self._rows = []
        opening = [
            with_constant(Op.AND, self._zero),
            with_constant(Op.CALL, self._spare, b=4),
            with_constant(Op.SEND, b=RAN_DRY),
            lambda: with_constant(Op.CALL, self._spare, b=self._starts[-1]),
            *(self._set(each, awkward_word()) for each in self._pool),
            with_constant(Op.FUEL, b=random.choice([5, 50, WORD])),
        ]
        self._add(opening, 0)
        self._starts = []
        for index in range(BLOCKS):
            self._starts.append(len(self._rows))
            self._add(self._block(random.choice(list(Op)), index), 0.2)
        self._starts.append(len(self._rows))
        self._add(self._report(), 0)

    def memory(self):
        code = b""
        for row, counted in self._rows:
            native = row() if callable(row) else row
            counted = counted and native.op not in NEVER_COUNTED
            code += (native.encode() | counted << COUNTED_AT).to_bytes(ROW_BYTES, "little")
        return code.ljust(DATA, b"\0") + random.randbytes(DATA_BYTES)

    def _add(self, rows, counted_share):
        """A row that needs the place of a later block is a function."""
        self._rows += [(row, random.random() < counted_share) for row in rows]

    def _set(self, register, value):
        return with_constant(Op.OR, register, self._zero, value)

    def _block(self, op, index):
        d, a, b, other = random.choices(self._pool, k=4)
        constant = random.random() < 0.4
        plain = with_constant(op, d, a, awkward_word()) if constant else Native(op, d, a, b)
        offsets = DATA_BYTES - (4 if op in (Op.LOAD_WORD, Op.STORE_WORD) else 1)
        target = max(0, min(BLOCKS, index + random.choice([1, 1, 2, 2, 3, 4, -2])))

        def given(value):
            return [replace(plain, b=value)] if constant else [self._set(b, value), plain]

        match op:
            case Op.LOAD_BYTE | Op.LOAD_WORD if constant:
                return [with_constant(Op.AND, a, other, offsets), *given(DATA)]
            case Op.LOAD_BYTE | Op.LOAD_WORD if a != b:
                address, part = DATA + (random.getrandbits(8) & offsets), awkward_word()
                return [self._set(a, part), *given(address - part & WORD)]
            case Op.LOAD_BYTE | Op.LOAD_WORD:
                return given(DATA // 2)
            case Op.STORE_BYTE | Op.STORE_WORD:
                return given(DATA + (random.getrandbits(8) & offsets))
            case Op.WALK | Op.STEP:
                return given(random.randrange(NODES))
            case Op.SHIFT_LEFT | Op.SHIFT_RIGHT if random.random() < 0.7:
                return given(random.randrange(34))
            case Op.EXTRACT | Op.INSERT if random.random() < 0.7:
                return [Native(Op.MASK, b=other), plain]
            case Op.FUEL:
                return given(random.choice([0, 1, 20, 20, 1 << 31, WORD]))
            case Op.SEND if not constant:
                return [with_constant(Op.AND, self._spare, b, 0xFF), Native(op, b=self._spare)]
            case Op.SEND:
                return given(random.randrange(LAST_SYMBOL))
            case Op.CALL if constant:
                return [lambda: replace(plain, b=self._starts[target])]
            case Op.CALL:
                return [lambda: self._set(b, self._starts[target]), plain]
            case _ if op in BRANCHES:
                return [lambda: replace(plain, d=self._starts[target])]
        return [plain]

    def _report(self):
        """Send the registers and the data."""
        for register in self._pool:
            yield from self._send_word(register)
        for address in range(DATA, DATA + DATA_BYTES, 4):
            yield with_constant(Op.LOAD_WORD, self._pool[0], self._zero, address)
            yield from self._send_word(self._pool[0])
        yield with_constant(Op.SEND, b=LAST_SYMBOL)
        yield with_constant(Op.RECEIVE, self._spare)

    def _send_word(self, register):
        for shift in range(0, 32, 8):
            yield with_constant(Op.SHIFT_RIGHT, self._spare, register, shift)
            yield with_constant(Op.AND, self._spare, self._spare, 0xFF)
            yield Native(Op.SEND, b=self._spare)


def random_symbols():
    while True:
        yield random.choice([GLYPH_LEAD, random.getrandbits(8), random.getrandbits(9)])


def random_node():
    """Nothing keeps a path from going round in a loop."""
    return random.getrandbits(33), random.randrange(32), *random.choices(range(NODES), k=2)


def programs_that_end():
    while True:
        memory, nodes = RandomProgram().memory(), [random_node() for _ in range(NODES)]
        interpreter = Interpreter(memory, random_symbols(), nodes)
        if interpreter.run(LAST_SYMBOL, most_steps=600):
            yield memory, interpreter


@cocotb.test()
async def random_programs_run_as_on_the_interpreter(dut):
    bench = CoreBench(dut)
    bins = Bins([*Op, *itertools.product(BRANCHES, [False, True]), "out of fuel"])
    programs = itertools.islice(programs_that_end(), int(cocotb.plusargs["programs"]))
    for memory, interpreter in programs:
        bench.choose_stalls()
        await bench.boot(memory, interpreter.nodes)
        replies = sum(symbol >= CONTROL for symbol in interpreter.sent)
        assert await bench.exchange(interpreter.received, replies) == interpreter.sent
        for event in interpreter.events:
            bins.hit(event)
    bins.check()
