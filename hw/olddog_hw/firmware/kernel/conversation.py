"""Starting afresh, and reaching the model's registers by number."""

from olddog_hw.compiler.intrinsics import Late, Places, Scratch, execute, inline, word
from olddog_hw.isa import D_AT, ROW_BYTES, Native, Op
from olddog_hw.language.slips import MAX_PARTS
from olddog_hw.language.syntax import REGISTERS
from olddog_hw.memory.memory_map import BRACKET, FIRMWARE_END, LABELS, LINE, PROGRAM, STUB
from olddog_hw.memory.records import Header

from .state import Input, Line, Program, Relation, Selected

# `Relation.state` outside a relation, inside a bracket...
IDLE = 0
IN_WORD = 1
AFTER_DIGITS = 2
IN_NAMES = 3
ESCAPING = 4
# ...after a `⟨…⟩`, whose word is `Relation.value`...
WORD = 5
READ_WORD = 6
BAD_WORD = 7
# ...and after a `⟦…⟧`.
NAMES = 8
FORCED = 9
FORCED_STATE = 10

BETWEEN_WORDS = 0

DIRECTORY = Late(lambda _, places: FIRMWARE_END[places.without])


def _low_word(places: Places, op: Op, d: str | None, constant: bool = False) -> int:
    register = places.register(Scratch, d) if d else 0
    return Native(op, register, places.register(Scratch, "zero"), constant=constant).encode()


SET_CONSTANT = Late(lambda _, places: _low_word(places, Op.OR, None, constant=True))
_GET_REGISTER = Late(lambda _, places: _low_word(places, Op.OR, "x"))
_RETURN = Late(lambda _, places: _low_word(places, Op.CALL, "sink"))
_WAY_BACK = Late(lambda _, places: places.register(Scratch, "way_back"))


def write_return(address: int) -> None:
    """End some code that `execute` will call."""
    word[address] = _RETURN
    word[address + 4] = _WAY_BACK


@inline
def get_register(number: int) -> int:
    word[STUB] = _GET_REGISTER
    word[STUB + 4] = number
    execute(STUB // ROW_BYTES)
    return Scratch.x


@inline
def set_register(number: int, value: int) -> None:
    word[STUB] = SET_CONSTANT | number << D_AT
    word[STUB + 4] = value
    execute(STUB // ROW_BYTES)


@inline
def start_line() -> None:
    Relation.state = IDLE
    Line.mode = BETWEEN_WORDS
    Line.cursor = LINE
    Line.last_start = LINE
    Line.last_end = LINE
    Line.words = 0
    Line.form = 0
    Line.answers = False
    Line.second_like_register = False
    Line.most_words = MAX_PARTS
    Line.oversize = False


def forget_program() -> None:
    start_line()
    Input.pending = 0
    Relation.cursor = BRACKET
    Program.cursor = PROGRAM
    Program.instructions = 0
    Program.labels_end = LABELS
    Program.undefined = 0
    Program.spoiled = 0


def reset_conversation() -> None:
    forget_program()
    Selected.mount = word[DIRECTORY + Header.FIRST_MOUNT]
    Selected.bank = word[DIRECTORY + Header.FIRST_BANK]
    for number in range(0, len(REGISTERS)):
        set_register(number, 0)
