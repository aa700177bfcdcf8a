"""The microcode instruction set, in one table that the model and the processor both read.

To add an instruction, add a row to `STORED`. docs/internals/processor.md walks through one.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum, auto

from olddog_implants.errors import Fault, QueryError
from olddog_implants.schema.notation import WORD_MAX

from ..isa import Op

TOP_BIT = 1 << 31


class Operand(IntEnum):
    """Those that may be a register come first."""

    VALUE = auto()
    REGISTER = auto()
    MAR = auto()
    MDR = auto()
    JUMP = auto()
    LABEL = auto()
    QUOTED = auto()
    VOCABULARY = auto()


# These stand for themselves.
KEYWORDS = {Operand.JUMP: "jump", Operand.MAR: "MAR", Operand.MDR: "MDR"}


class Slot(IntEnum):
    """Stands in a step for one of the line's operands, or for a register of the processor's."""

    FIRST = 1
    SECOND = 2
    THIRD = 3
    ZERO = auto()
    X = auto()
    Y = auto()
    # Of the implant that `load` reads by itself. See `firmware/kernel/address_space.py`.
    ROOT = auto()
    ROOT_WORD = auto()
    BASE = auto()
    BASE_MASK = auto()


@dataclass(frozen=True)
class Step:
    """A native instruction. A plain int as `b` is a constant, and as `d` the index of a step."""

    op: Op
    d: Slot | int
    a: Slot
    b: Slot | int


@dataclass(frozen=True)
class Routine:
    """A routine of the firmware. For a whole instruction, it takes every operand but the last,
    and gives that one. As a step, it takes and gives nothing."""

    name: str


@dataclass(frozen=True)
class Stored:
    """`meaning` takes the values of the value and register operands, and gives the last operand's
    new value, or for a jump whether to take it. `load` has none, since it needs the memory.
    `native` is what the processor runs instead."""

    mnemonic: str
    operands: tuple[Operand, ...]
    meaning: Callable[..., int] | None
    native: tuple[Step | Routine, ...] | Routine

    @property
    def routines(self) -> list[Routine]:
        parts = self.native if isinstance(self.native, tuple) else [self.native]
        return [part for part in parts if isinstance(part, Routine)]

    @property
    def most_rows(self) -> int:
        """A routine takes a row for each operand, and its call. A constant in `a` takes a row."""
        if isinstance(self.native, Routine):
            return len(self.operands) + 1
        values = [slot for slot, kind in zip(Slot, self.operands, strict=False) if kind == V]
        return sum(1 + (isinstance(step, Step) and step.a in values) for step in self.native)


class Answer(IntEnum):
    GET = 1
    GET_DECIMAL = auto()
    ENCODE = auto()
    ENCODE_IN = auto()
    DECODE = auto()
    DECODE_IN = auto()
    ENUMERATE = auto()
    SELECT = auto()


@dataclass(frozen=True)
class Answering:
    mnemonic: str
    operands: tuple[Operand, ...]
    answer: Answer


def _trailing_zeros(mask: int) -> int:
    return max((mask & -mask).bit_length() - 1, 0)


def _divisor(value: int) -> int:
    if value == 0:
        raise QueryError(Fault.DIVIDE, "the divisor is 0")
    return value


V, R, L = Operand.VALUE, Operand.REGISTER, Operand.LABEL
FIRST, SECOND, THIRD, ZERO, X, Y, ROOT, ROOT_WORD, BASE, BASE_MASK = Slot


def _binary(mnemonic: str, meaning: Callable[[int, int], int], how: Op | Routine) -> Stored:
    native = how if isinstance(how, Routine) else (Step(how, THIRD, FIRST, SECOND),)
    return Stored(mnemonic, (V, V, R), lambda a, b, _: meaning(a, b), native)


def _branch(mnemonic: str, meaning: Callable[[int], bool], op: Op, against: int) -> Stored:
    return Stored(mnemonic, (R, Operand.JUMP, L), meaning, (Step(op, THIRD, FIRST, against),))


STORED = (
    Stored("set", (V, R), lambda a, _: a, (Step(Op.OR, SECOND, ZERO, FIRST),)),
    Stored(
        "load",
        (Operand.MAR, Operand.MDR),
        None,
        (
            Step(Op.WALK, X, FIRST, ROOT),
            Step(Op.AND, Y, FIRST, BASE_MASK),
            Step(Op.IF_EQUAL, 4, Y, BASE),
            Routine("load_by_search"),
            Step(Op.XOR, SECOND, X, ROOT_WORD),
        ),
    ),
    _binary("shift_left", lambda a, b: a << min(b, 32), Op.SHIFT_LEFT),
    _binary("shift_right", lambda a, b: a >> b, Op.SHIFT_RIGHT),
    _binary("logical_or", lambda a, b: a | b, Op.OR),
    _binary("logical_and", lambda a, b: a & b, Op.AND),
    _binary("logical_xor", lambda a, b: a ^ b, Op.XOR),
    Stored("logical_not", (V, R), lambda a, _: ~a, (Step(Op.XOR, SECOND, FIRST, WORD_MAX),)),
    _binary("add", lambda a, b: a + b, Op.ADD),
    _binary("subtract", lambda a, b: a - b, Op.SUBTRACT),
    _binary("multiply", lambda a, b: a * b, Routine("multiply")),
    _binary("divide", lambda a, b: a // _divisor(b), Routine("quotient")),
    _binary("remainder", lambda a, b: a % _divisor(b), Routine("remainder")),
    Stored(
        "extract",
        (V, V, R),
        lambda a, mask, _: (a & mask) >> _trailing_zeros(mask),
        (Step(Op.MASK, X, ZERO, SECOND), Step(Op.EXTRACT, THIRD, ZERO, FIRST)),
    ),
    Stored(
        "insert",
        (V, V, R),
        lambda a, mask, old: old & ~mask | a << _trailing_zeros(mask) & mask,
        (Step(Op.MASK, X, ZERO, SECOND), Step(Op.INSERT, THIRD, THIRD, FIRST)),
    ),
    _binary("compare", lambda a, b: (a > b) - (a < b), Op.COMPARE),
    _branch("if_equal", lambda a: a == 0, Op.IF_EQUAL, 0),
    _branch("if_not_equal", lambda a: a != 0, Op.IF_NOT_EQUAL, 0),
    _branch("if_less", lambda a: a >= TOP_BIT, Op.IF_NOT_LESS, TOP_BIT),
    _branch("if_greater", lambda a: 0 < a < TOP_BIT, Op.IF_POSITIVE, 0),
    Stored("jump", (L,), lambda: True, (Step(Op.IF_EQUAL, FIRST, ZERO, 0),)),
)

ANSWERING = (
    Answering("get", (R,), Answer.GET),
    Answering("get_decimal", (R,), Answer.GET_DECIMAL),
    Answering("encode", (Operand.QUOTED,), Answer.ENCODE),
    Answering("encode", (Operand.VOCABULARY, Operand.QUOTED), Answer.ENCODE_IN),
    Answering("decode", (V,), Answer.DECODE),
    Answering("decode", (Operand.VOCABULARY, V), Answer.DECODE_IN),
    Answering("enumerate", (V, V), Answer.ENUMERATE),
    Answering("select", (Operand.QUOTED,), Answer.SELECT),
)

Form = Stored | Answering

# A mnemonic's forms differ in their number of operands.
FORMS: dict[str, list[Form]] = {}
for _form in (*STORED, *ANSWERING):
    FORMS.setdefault(_form.mnemonic, []).append(_form)

MAX_OPERANDS = max(len(form.operands) for forms in FORMS.values() for form in forms)
