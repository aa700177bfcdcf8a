"""The native instructions, one at a time, written from their descriptions in `olddog_hw.isa`.

It shares nothing with the RTL or the compiler but the encoding.
"""

from dataclasses import dataclass

from olddog_hw import isa
from olddog_hw.isa import CONTROL, ROW_BYTES, Op
from olddog_hw.language.syntax import GLYPH_LEAD

WORD = 0xFFFFFFFF

RESULTS = {
    Op.ADD: lambda a, b: (a + b) & WORD,
    Op.SUBTRACT: lambda a, b: (a - b) & WORD,
    Op.AND: lambda a, b: a & b,
    Op.OR: lambda a, b: a | b,
    Op.XOR: lambda a, b: a ^ b,
    Op.COMPARE: lambda a, b: ((a > b) - (a < b)) & WORD,
    Op.SHIFT_LEFT: lambda a, b: a << min(b, 32) & WORD,
    Op.SHIFT_RIGHT: lambda a, b: a >> b,
}
FIELDS = {
    Op.EXTRACT: lambda _, b, mask: (b & mask) // (mask & -mask or 1),
    Op.INSERT: lambda a, b, mask: a & ~mask | b * (mask & -mask) & mask,
}
CONDITIONS = {
    Op.IF_EQUAL: lambda a, b: a == b,
    Op.IF_NOT_EQUAL: lambda a, b: a != b,
    Op.IF_LESS: lambda a, b: a < b,
    Op.IF_NOT_LESS: lambda a, b: a >= b,
    Op.IF_POSITIVE: lambda a, b: a != b and a < 1 << 31,
}
_SIZES = {Op.LOAD_BYTE: 1, Op.LOAD_WORD: 4, Op.STORE_BYTE: 1, Op.STORE_WORD: 4}


@dataclass(frozen=True)
class Decoded:
    op: Op
    counted: int
    constant: int
    a: int
    d: int
    b: int


def decode(memory, row):
    bits = int.from_bytes(memory[row * ROW_BYTES : (row + 1) * ROW_BYTES], "little")

    def field(at, width):
        return bits >> at & (1 << width) - 1

    return Decoded(
        Op(field(isa.OP_AT, isa.OP_BITS)),
        field(isa.COUNTED_AT, 1),
        field(isa.CONSTANT_AT, 1),
        field(isa.A_AT, isa.REGISTER_BITS),
        field(isa.D_AT, isa.CODE_ROW_BITS),
        field(32, 32),
    )


def is_notable(symbol):
    return symbol >= CONTROL or symbol == GLYPH_LEAD


class Interpreter:
    """`nodes` are (toggle, bit, low, high). `events` gathers the ops that ran, and how."""

    def __init__(self, memory, symbols=(), nodes=()):
        self.memory, self.nodes = bytearray(memory), nodes
        self.registers = [0xBAD0BAD0] * (1 << isa.REGISTER_BITS)
        self.received, self.sent, self.events = [], [], []
        self._symbols = iter(symbols)
        self._row = self._fuel = self._node = self._bit = self._toggles = self._mask = 0

    def run(self, last_symbol, most_steps):
        """Whether it sent that symbol within so many steps."""
        for _ in range(most_steps):
            self._step()
            if self.sent[-1:] == [last_symbol]:
                return True
        return False

    def _step(self):
        now = decode(self.memory, self._row)
        if now.counted and not self._fuel:
            self.events.append("out of fuel")
            self._row = isa.OUT_OF_FUEL_ROW
            return
        self._fuel -= now.counted
        self._row += 1
        a, b = self.registers[now.a], now.b if now.constant else self.registers[now.b]
        self.events.append(now.op)
        if now.op in CONDITIONS:
            taken = CONDITIONS[now.op](a, b)
            self.events.append((now.op, taken))
            self._row = now.d if taken else self._row
        elif (result := self._execute(now.op, a, b)) is not None:
            self.registers[now.d] = result

    def _execute(self, op, a, b):
        match op:
            case Op.RECEIVE | Op.SCAN:
                self.received.append(next(self._symbols))
                while op == Op.SCAN and not is_notable(self.received[-1]):
                    self.received.append(next(self._symbols))
                return self.received[-1]
            case Op.CALL:
                way_back, self._row = self._row, b
                return way_back
            case Op.LOAD_BYTE | Op.LOAD_WORD:
                return int.from_bytes(self.memory[self._span(op, a + b & WORD)], "little")
            case Op.STORE_BYTE | Op.STORE_WORD:
                self.memory[self._span(op, b)] = a.to_bytes(4, "little")[: _SIZES[op]]
            case Op.WALK | Op.STEP:
                return self._walk(a, b, 32 if op == Op.WALK else 1)
            case Op.TRAIL:
                covered = self._toggles >> 32 << isa.TRAIL_COVERED_AT
                return self._node | self._bit << isa.TRAIL_BIT_AT | covered
            case Op.SEND:
                self.sent.append(b & (CONTROL | 0xFF))
            case Op.MASK:
                self._mask = b
            case Op.EXTRACT | Op.INSERT:
                return FIELDS[op](a, b, self._mask)
            case Op.FUEL:
                self._fuel = b + 1
            case _:
                return RESULTS[op](a, b)
        return None

    def _span(self, op, address):
        assert address % _SIZES[op] == 0 and address < len(self.memory)
        return slice(address, address + _SIZES[op])

    def _walk(self, address, root, most_nodes):
        self._node, self._toggles = root, 0
        while self._node and most_nodes:
            toggle, self._bit, low, high = self.nodes[self._node]
            self._node, toggle = (high, toggle) if address >> self._bit & 1 else (low, 0)
            self._toggles ^= toggle
            most_nodes -= 1
        return self._toggles & WORD
