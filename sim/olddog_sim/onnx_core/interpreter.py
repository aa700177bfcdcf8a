"""Runs the processor's native instructions in ONNX loops, over the image that the RTL runs.

Nothing here knows the socket language: that is in the firmware. An inner loop runs the
instructions that change only registers. It stops at each of the others, which an outer loop
finishes, so the memory is copied only then.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto

from olddog_hw import isa
from olddog_hw.images.core import Image
from olddog_hw.isa import Op
from olddog_hw.language.syntax import GLYPH_LEAD
from olddog_hw.memory.memory_map import BUFFERS, BUFFERS_END, FIRMWARE_END
from olddog_implants.diagram.diagram import TERMINAL
from olddog_implants.schema.notation import WORD_BITS

from .builder import Operand, Value, branch, concat, constant, loop, op, split, where

_DIRECTORY = FIRMWARE_END[None]
_WORDS = 1 << WORD_BITS
_POWERS = 1 << np.arange(WORD_BITS + 1, dtype=np.int64)
# Takes what an instruction with no result writes.
_NO_REGISTER = 1 << isa.REGISTER_BITS
# Holds the `b` of the last MASK.
_MASK = _NO_REGISTER + 1
# Stands in for a counted instruction that finds no fuel.
_STARVED = 1 << isa.OP_BITS

_RECEIVES = (Op.RECEIVE, Op.SCAN)
_WALKS = (Op.WALK, Op.STEP)
_STORES = (Op.STORE_BYTE, Op.STORE_WORD)
_EFFECTS = (*_RECEIVES, *_WALKS, *_STORES, Op.TRAIL, Op.SEND, Op.FUEL)

# The symbols that SCAN stops at.
NOTABLE = np.array([s == GLYPH_LEAD or s >= isa.CONTROL for s in range(2 * isa.CONTROL)])


class Machine(NamedTuple):
    """All that the processor remembers. `ram` is the words of the firmware's buffers; the rest of
    the memory is never written."""

    row: Value
    fuel: Value
    trail: Value
    registers: Value
    ram: Value


MACHINE_SIZES = (1, 1, 1, _MASK + 1, (BUFFERS_END - BUFFERS) // 4)


def machine_at_reset() -> NDArray[np.int64]:
    """The parts of a `Machine`, end to end."""
    return np.zeros(sum(MACHINE_SIZES), np.int64)


class _Outer(NamedTuple):
    row: Value
    fuel: Value
    trail: Value
    registers: Value
    memory: Value
    received: Value
    sent: Value


class _Inner(NamedTuple):
    row: Value
    fuel: Value
    registers: Value
    last: Value  # the op, `d`, and the values of `a` and `b`


def run(image: Image, machine: Machine, symbols: Value) -> tuple[Machine, Value]:
    """Run until the processor waits for a symbol after these. Also gives what it sent."""
    # The -1 is what a starved RECEIVE finds.
    symbols = concat(symbols, -1)

    def until_effect(_: Value, now: _Outer) -> tuple[Value, _Outer]:
        start = _Inner(now.row, now.fuel, now.registers, constant([0] * 4))
        ran = loop(lambda _, inner: _execute(image, now.memory, inner), start)
        now = now._replace(row=ran.row, fuel=ran.fuel, registers=ran.registers)
        return _finish(image, symbols, now, *split(ran.last, [1] * 4))

    code = image.rows[BUFFERS_END:_DIRECTORY]
    memory = concat(_words(image.rows[:BUFFERS]), machine.ram, _words(code))
    end = loop(until_effect, _Outer(*machine[:-1], memory, constant(0), constant([])))
    ram = end.memory[BUFFERS // 4 : BUFFERS_END // 4]
    return Machine(end.row, end.fuel, end.trail, end.registers, ram), end.sent


def _execute(image: Image, memory: Value, now: _Inner) -> tuple[Value, _Inner]:
    """One instruction. One of `_EFFECTS` is only fetched, and stops the loop."""
    code, counted, d, a, b = _decode(memory, now.registers, now.row)
    code = where(now.fuel * counted < 0, _STARVED, code)
    following = now.row + 1
    less, equal, greater = a < b, a.equals(b), a > b

    results = {
        **_arithmetic(a, b, now.registers[constant(_MASK)]),
        Op.MASK: b,
        Op.COMPARE: greater.cast() - less.cast(),
        Op.CALL: following,
    }
    results[Op.LOAD_BYTE], results[Op.LOAD_WORD] = _load(image, memory, results[Op.ADD] % _WORDS)
    jumps: dict[int, Operand] = {
        Op.IF_EQUAL: equal,
        Op.IF_NOT_EQUAL: ~equal,
        Op.IF_LESS: less,
        Op.IF_NOT_LESS: ~less,
        Op.IF_POSITIVE: ~equal & (a < _WORDS // 2),
        Op.CALL: True,
        _STARVED: True,
    }
    if unknown := set(Op) - {*results, *jumps, *_EFFECTS}:
        raise NotImplementedError(f"the ONNX interpreter lacks {unknown}")

    target = _select(code, {Op.CALL: b, _STARVED: isa.OUT_OF_FUEL_ROW}, d)
    written = _select(code, dict.fromkeys(results, d) | {Op.MASK: _MASK}, _NO_REGISTER)
    return _among(code, _EFFECTS, invert=True), _Inner(
        row=where(_select(code, jumps, False), target, following),
        fuel=now.fuel - counted,
        registers=now.registers.put(written, _select(code, results, 0) % _WORDS),
        last=concat(code, d, a, b),
    )


def _decode(memory: Value, registers: Value, row: Value) -> tuple[Value, ...]:
    """The op, whether it is counted, `d`, and the values of `a` and `b`."""
    fields = [
        (isa.OP_AT, isa.OP_BITS),
        (isa.COUNTED_AT, 1),
        (isa.CONSTANT_AT, 1),
        (isa.D_AT, isa.CODE_ROW_BITS),
        (isa.A_AT, isa.REGISTER_BITS),
        (WORD_BITS, isa.REGISTER_BITS),
        (WORD_BITS, WORD_BITS),
    ]
    words = memory[row * (isa.ROW_BYTES // 4) + [at // WORD_BITS for at, _ in fields]]
    parts = words // [1 << at % WORD_BITS for at, _ in fields] % [1 << bits for _, bits in fields]
    code, counted, is_constant, d, a, b, literal = split(parts, [1] * len(fields))
    b = where(is_constant.cast(TensorProto.BOOL), literal, registers[b])
    return code, counted, d, registers[a], b


def _arithmetic(a: Value, b: Value, mask: Value) -> dict[int, Value]:
    """Before they are cut to a word. Opsets below 18 have no bitwise operators."""

    def bits(word: Value) -> Value:
        return word // _POWERS[:-1] % 2

    def packed(word_bits: Value) -> Value:
        return word_bits @ _POWERS[:-1, None]

    a_bits, b_bits, mask_bits = bits(a), bits(b), bits(mask)
    both = packed(a_bits * b_bits)
    lowest = constant(_POWERS)[op("ArgMax", mask_bits.cast(TensorProto.INT32))]
    total = a + b
    either = total - both
    power = constant(_POWERS)[op("Min", b, WORD_BITS)]
    return {
        Op.ADD: total,
        Op.SUBTRACT: a - b,
        Op.AND: both,
        Op.OR: either,
        Op.XOR: either - both,
        Op.EXTRACT: packed(b_bits * mask_bits) // lowest,
        Op.INSERT: a + packed((bits(b * lowest) - a_bits) * mask_bits),
        Op.SHIFT_LEFT: a * (power % _WORDS),
        Op.SHIFT_RIGHT: a // power,
    }


def _load(image: Image, memory: Value, address: Value) -> tuple[Value, Value]:
    """The byte and the word. Every instruction comes here, so any address must do."""
    directory = _words(image.rows[_DIRECTORY:])
    index, below = address // 4, _DIRECTORY // 4
    above = constant(directory)[(index - below) % len(directory)]
    word = where(index < below, memory[index % below], above)
    return word // _lane(address) % 256, word


def _lane(address: Value) -> Value:
    """What 1 in that byte adds to its word."""
    return constant(_POWERS[:-1:8])[address % 4]


def _finish(
    image: Image, symbols: Value, now: _Outer, code: Value, d: Value, a: Value, b: Value
) -> tuple[Value, _Outer]:
    """Carry out one of `_EFFECTS`. Gives false if it has to wait for a symbol."""
    symbol, receives = symbols[now.received], _among(code, _RECEIVES)
    waits = receives & (symbol < 0)
    # A SCAN runs again for each symbol that it passes over.
    again = waits | (code.equals(Op.SCAN) & constant(~NOTABLE)[symbol])
    toggles, trail = branch(
        _among(code, _WALKS),
        lambda: _walk(image, a, b, now.trail, where(code.equals(Op.STEP), 1, WORD_BITS)),
        lambda: (0, now.trail),
    )
    results: dict[int, Value] = {Op.TRAIL: trail}
    results |= dict.fromkeys(_RECEIVES, symbol) | dict.fromkeys(_WALKS, toggles)
    written = where(_among(code, list(results)) & ~again, d, _NO_REGISTER)
    [memory] = branch(
        _among(code, _STORES), lambda: [_store(now.memory, code, a, b)], lambda: [now.memory]
    )
    sent = concat(now.sent, (b % (2 * isa.CONTROL))[: code.equals(Op.SEND).cast()])
    return ~waits, _Outer(
        row=now.row - again.cast(),
        fuel=where(code.equals(Op.FUEL), b, now.fuel),
        trail=trail,
        registers=now.registers.put(written, _select(code, results, 0)),
        memory=memory,
        received=now.received + receives.cast(),
        sent=sent,
    )


def _store(memory: Value, code: Value, value: Value, address: Value) -> Value:
    # A store outside the RAM would be lost, so it gets an index that the runtime refuses.
    index = where((address - BUFFERS) % _WORDS < BUFFERS_END - BUFFERS, address // 4, _WORDS)
    old, lane = memory[index], _lane(address)
    with_byte = old + (value % 256 - old // lane % 256) * lane
    return memory.put(index, where(code.equals(Op.STORE_WORD), value, with_byte))


class _Walk(NamedTuple):
    node: Value
    bit: Value
    flips: Value  # for each bit of the result, how often it has been toggled


def _walk(
    image: Image, address: Value, root: Value, trail: Value, steps: Value
) -> tuple[Value, Value]:
    """The toggles on the path, and the word for TRAIL."""
    nodes = image.nodes
    children = np.stack([nodes["low"], nodes["high"]], axis=1).astype(np.int32).ravel()

    def follow(_: Value, now: _Walk) -> tuple[Value, _Walk]:
        bit = constant(nodes["bit"].astype(np.uint8))[now.node].cast()
        high = address // constant(_POWERS)[bit] % 2
        toggle = constant(nodes["toggle"].astype(np.int64))[now.node] * high
        node = constant(children)[now.node * 2 + high].cast()
        return node > TERMINAL, _Walk(node, bit, now.flips + toggle // _POWERS % 2)

    root %= 1 << isa.NODE_BITS
    last_bit = trail // (1 << isa.TRAIL_BIT_AT) % WORD_BITS
    end = loop(follow, _Walk(root, last_bit, constant(_POWERS * 0)), steps, root > TERMINAL)
    word, covered = split(end.flips % 2, [WORD_BITS, 1])
    trail = end.node + end.bit * (1 << isa.TRAIL_BIT_AT) + covered * (1 << isa.TRAIL_COVERED_AT)
    return word @ _POWERS[:-1, None], trail


def _among(code: Value, members: Sequence[int], *, invert: bool = False) -> Value:
    return constant(np.isin(np.arange(_STARVED + 1), members, invert=invert))[code]


def _select(code: Value, cases: Mapping[int, Operand], default: Operand) -> Value:
    slots = np.full(_STARVED + 1, len(cases), np.int64)
    slots[list(cases)] = range(len(cases))
    return concat(*cases.values(), default)[constant(slots)[code]]


def _words(data: bytes) -> NDArray[np.int64]:
    return np.frombuffer(data, "<u4").astype(np.int64)
