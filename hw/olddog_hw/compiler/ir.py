"""Native instructions whose registers and rows have no numbers yet."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from ..isa import Op
from .intrinsics import Scratch, State


class CompileError(Exception):
    """The firmware is outside the subset, or does not fit."""


class Label:
    pass


@dataclass(eq=False)
class Routine:
    """Slot 0 of its frame holds the way back, and the parameters follow."""

    function: Callable[..., object]
    parameters: int
    entry: Label = field(default_factory=Label)
    code: list["Line | Label"] = field(default_factory=list)
    callees: list["Routine"] = field(default_factory=list)
    slots: int = 0


@dataclass(frozen=True)
class Local:
    routine: Routine
    slot: int


@dataclass(frozen=True)
class Global:
    state: type[State]
    name: str


Register = Local | Global
# A string is the address of its text, and a label its row.
Operand = Register | int | str | Label

ZERO, SINK = Global(Scratch, "zero"), Global(Scratch, "sink")
RESULTS = (Global(Scratch, "result"), Global(Scratch, "second_result"))

OPPOSITE = {
    Op.IF_EQUAL: Op.IF_NOT_EQUAL,
    Op.IF_NOT_EQUAL: Op.IF_EQUAL,
    Op.IF_LESS: Op.IF_NOT_LESS,
    Op.IF_NOT_LESS: Op.IF_LESS,
}


@dataclass(frozen=True)
class Line:
    op: Op
    d: Register | Label = SINK
    a: Register = ZERO
    b: Operand = 0

    @property
    def leaves(self) -> bool:
        """Whether it never goes on to the next line."""
        return self.op == Op.CALL and self.d == SINK


def jump(target: Label | Register) -> Line:
    return Line(Op.CALL, b=target)


def tidy(code: list[Line | Label]) -> list[Line | Label]:
    """Take out the jumps that structured code leaves behind, at three clocks each."""
    while True:
        shorter = _drop_unreachable(_skip_over_jumps(_follow_jumps(code)))
        if shorter == code:
            return code
        code = shorter


def _follow_jumps(code: list[Line | Label]) -> list[Line | Label]:
    first_line: dict[Operand, Line] = {}
    following = None
    for item in reversed(code):
        if isinstance(item, Line):
            following = item
        elif following and following.leaves:
            first_line[item] = following

    def followed(line: Line) -> Line:
        if line.leaves and isinstance(line.b, Label):
            return first_line.get(line.b, line)
        onward = first_line[line.d].b if line.d in first_line else None
        return replace(line, d=onward) if isinstance(onward, Label) else line

    return [followed(item) if isinstance(item, Line) else item for item in code]


def _skip_over_jumps(code: list[Line | Label]) -> list[Line | Label]:
    def labels_at(index: int) -> list[Label]:
        item = code[index] if index < len(code) else None
        return [item, *labels_at(index + 1)] if isinstance(item, Label) else []

    kept: list[Line | Label] = []
    for index, item in enumerate(code):
        if isinstance(item, Line) and item.leaves and isinstance(item.b, Label):
            before, after = code[index - 1], labels_at(index + 1)
            if item.b in after:
                continue
            if isinstance(before, Line) and before.op in OPPOSITE and before.d in after:
                kept[-1] = replace(before, op=OPPOSITE[before.op], d=item.b)
                continue
        kept.append(item)
    return kept


def _drop_unreachable(code: list[Line | Label]) -> list[Line | Label]:
    """Labels that nothing leads to go too, but for the first."""
    places = {item: index for index, item in enumerate(code) if isinstance(item, Label)}
    reached, used, waiting = set(), {code[0]}, [0]
    while waiting:
        if (index := waiting.pop()) in reached or index == len(code):
            continue
        reached.add(index)
        item = code[index]
        targets = [to for to in labels_in(item) if to in places]
        used.update(targets)
        waiting += [places[to] for to in targets]
        waiting += [] if isinstance(item, Line) and item.leaves else [index + 1]
    return [
        item
        for index, item in enumerate(code)
        if (item in used if isinstance(item, Label) else index in reached)
    ]


def labels_in(item: Line | Label) -> list[Label]:
    parts = (item.d, item.b) if isinstance(item, Line) else ()
    return [part for part in parts if isinstance(part, Label)]
