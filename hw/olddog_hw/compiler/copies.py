"""Takes out the copies between registers that calls, inlining and temporaries leave behind."""

from dataclasses import replace

from ..isa import Op
from .ir import ZERO, Label, Line, Local, Operand, Register, Routine, labels_in

Code = list[Line | Label]


def drop_copies(routine: Routine) -> Code:
    code = list(routine.code)
    _read_from_sources(routine, code)
    # Bit k says that slot k is read later on.
    live = _live_after(routine, code)
    for index in reversed(range(len(code))):
        line = code[index]
        if isinstance(line, Line) and _is_copy(line):
            is_unread = _slot_bit(routine, line.d) & ~live[index]
            is_last_use = _slot_bit(routine, line.b) & ~live[index]
            if is_unread or line.d == line.b or (is_last_use and _compute_in_place(code, index)):
                del code[index]
    return code


def _is_copy(line: Line) -> bool:
    return line.op == Op.OR and line.a == ZERO


def _slot_bit(routine: Routine, operand: Operand) -> int:
    """No call disturbs a routine's own slots, and nothing else reads them."""
    return 1 << operand.slot if isinstance(operand, Local) and operand.routine is routine else 0


def _read_from_sources(routine: Routine, code: Code) -> None:
    """Up to the next label or call, a slot that holds a copy is replaced by what it copies."""
    sources: dict[Operand, Operand] = {}
    for index, line in enumerate(code):
        if isinstance(line, Label) or line.op == Op.CALL:
            sources = {}
            continue
        a = sources.get(line.a)
        line = replace(line, a=a if isinstance(a, Register) else line.a)
        code[index] = line = replace(line, b=sources.get(line.b, line.b))
        sources = {slot: each for slot, each in sources.items() if line.d not in (slot, each)}
        if _is_copy(line) and _slot_bit(routine, line.d):
            sources[line.d] = line.b


def _live_after(routine: Routine, code: Code) -> list[int]:
    places = {item: index for index, item in enumerate(code) if isinstance(item, Label)}
    flow = []
    for index, item in enumerate(code):
        onward = [places[label] for label in labels_in(item) if label in places]
        if isinstance(item, Label):
            flow.append((0, 0, [index + 1]))
        else:
            read = _slot_bit(routine, item.a) | _slot_bit(routine, item.b)
            onward += [] if item.leaves else [index + 1]
            flow.append((read, _slot_bit(routine, item.d), onward))
    before, after, is_settled = [0] * (len(code) + 1), [0] * len(code), False
    while not is_settled:
        earlier = list(before)
        for index, (read, written, onward) in reversed(list(enumerate(flow))):
            for following in onward:
                after[index] |= before[following]
            before[index] = after[index] & ~written | read
        is_settled = before == earlier
    return after


def _compute_in_place(code: Code, index: int) -> bool:
    """Let the line that made the copy's source write its destination, if nothing is in between."""
    copy = code[index]
    assert isinstance(copy, Line)
    for earlier in reversed(range(index)):
        line = code[earlier]
        if isinstance(line, Label) or line.op == Op.CALL or isinstance(line.d, Label):
            break
        if line.d == copy.b:
            code[earlier] = replace(line, d=copy.d)
            return True
        if {copy.d, copy.b} & {line.d, line.a, line.b}:
            break
    return False
