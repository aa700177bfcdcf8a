"""The instruction table, as records for the firmware."""

from enum import IntEnum

from olddog_hw.compiler.intrinsics import Places, Scratch
from olddog_hw.isa import COUNTED_AT, Native, Op
from olddog_hw.language.microcode import Answering, Form, Operand, Routine, Slot, Step, Stored
from olddog_hw.memory.heap import Heap
from olddog_hw.memory.memory_map import OPERANDS


class FormRecord(IntEnum):
    WORDS = 0  # the mnemonic and its operands
    KINDS = 4  # a byte for each operand
    ANSWER = 8  # 0 for a stored instruction
    STEPS = 12
    STEPS_END = 16
    NEXT = 20  # another form of the mnemonic, or 0
    SIZE = 24


class StepRecord(IntEnum):
    """A native instruction, and the `OperandRecord` that fills each of its fields, or 0."""

    LOW = 0
    HIGH = 4
    D_FROM = 8
    A_FROM = 12
    B_FROM = 16
    SIZE = 20


class OperandRecord(IntEnum):
    """What the line's word n parsed to stands at `OPERANDS + n * SIZE`. In the mnemonic's place
    is the instruction's first row."""

    VALUE = 0  # a constant, a register's number, or a label's row
    IS_CONSTANT = 4
    SIZE = 8


def _step(
    places: Places, op: Op, d: Slot | int, a: Slot, b: Slot | int, constant: bool
) -> dict[str, int]:
    fixed, sources = [], []
    for part in (d, a, b):
        is_operand = isinstance(part, Slot) and part <= Slot.THIRD
        sources.append(OPERANDS + part * OperandRecord.SIZE if is_operand else 0)
        if isinstance(part, Slot):
            part = 0 if is_operand else places.register(Scratch, part.name.lower())
        fixed.append(part)
    high, low = divmod(Native(op, fixed[0], fixed[1], fixed[2], constant).encode(), 1 << 32)
    return dict(zip(StepRecord.__members__, [low, high, *sources], strict=False))


def _steps(places: Places, form: Stored) -> list[dict[str, int]]:
    if not isinstance(form.native, Routine):
        # The chain of jumps that wait for a label takes each to be its instruction's first row.
        assert Operand.LABEL not in form.operands or len(form.native) == 1
        return [_table_step(places, step) for step in form.native]
    _, _, parameters = places.routine(form.native.name)
    *inputs, output = list(Slot)[: len(form.operands)]
    return [
        *(
            _step(places, Op.OR, parameter, Slot.ZERO, slot, False)
            for parameter, slot in zip(parameters, inputs, strict=True)
        ),
        _table_step(places, form.native),
        _step(places, Op.OR, output, Slot.ZERO, places.register(Scratch, "result"), False),
    ]


def _table_step(places: Places, step: Step | Routine) -> dict[str, int]:
    if isinstance(step, Routine):
        row, way_back, _ = places.routine(step.name)
        return _step(places, Op.CALL, way_back, Slot.ZERO, row, True)
    record = _step(places, step.op, step.d, step.a, step.b, not isinstance(step.b, Slot))
    return record if isinstance(step.d, Slot) else record | {"D_FROM": OPERANDS}


def place_forms(heap: Heap, places: Places, forms: list[Form]) -> int:
    if not forms:
        return 0
    form = forms[0]
    steps = _steps(places, form) if isinstance(form, Stored) else []
    if steps:
        steps[0]["LOW"] |= 1 << COUNTED_AT
    first_step = heap.records(StepRecord, steps)
    record = {
        "WORDS": 1 + len(form.operands),
        "KINDS": int.from_bytes(bytes(form.operands), "little"),
        "ANSWER": form.answer if isinstance(form, Answering) else 0,
        "STEPS": first_step,
        "STEPS_END": first_step + StepRecord.SIZE * len(steps),
        "NEXT": place_forms(heap, places, forms[1:]),
    }
    return heap.records(FormRecord, [record])
