"""Gives routines their rows and registers, and makes the bytes that go at address 0."""

from collections.abc import Callable, Sequence
from functools import cache

from ..isa import OUT_OF_FUEL_ROW, REGISTER_BITS, ROW_BYTES, Native, Op
from ..language.parts import Part
from ..language.syntax import REGISTERS
from ..memory.heap import Heap
from . import intrinsics
from .intrinsics import Conversation, Late, ModelRegisters, State
from .ir import (
    ZERO,
    CompileError,
    Global,
    Label,
    Line,
    Local,
    Operand,
    Register,
    Routine,
    jump,
    labels_in,
)
from .lower import RESTART, Translator
from .scope import parameters_of

Function = Callable[..., object]


class Executable:
    """`boot` runs after reset, `main` after `restart()`, and `out_of_fuel` when a counted
    instruction finds none. `callable_at_run_time` are what code made at run time may call.

    The first rows lead to those routines. The rest of the code starts at the address `origin`.
    """

    def __init__(
        self,
        boot: Function,
        main: Function,
        out_of_fuel: Function,
        callable_at_run_time: Sequence[Function] = (),
        *,
        origin: int = 0,
        without: Part | None = None,
    ) -> None:
        self.without = without
        made_code = Routine(intrinsics.execute_calling, 0)
        self._routines: dict[Function, Routine] = {intrinsics.execute_calling: made_code}
        made_code.callees = [self._routine(each) for each in callable_at_run_time]
        self._by_name = {each.function.__name__: each for each in made_code.callees}

        entries = [self._routine(each).entry for each in (boot, main, out_of_fuel)]
        start = [Line(Op.AND, ZERO), jump(entries[0]), jump(entries[2])]
        assert len(start) - 1 == OUT_OF_FUEL_ROW
        self._drop_uncalled([*entries, *(each.entry for each in made_code.callees)])
        self._first_row = max(origin // ROW_BYTES, len(start))
        lines = self._place_code()
        self._rows[RESTART] = self._rows[entries[1]]
        self._place_registers(start + lines)
        self.rows = self._first_row + len(lines)

        self._heap = Heap(self.rows * ROW_BYTES)
        self._text = cache(self._heap.text)
        self._late: dict[int, int] = {}
        first, code = (
            b"".join(self._encode(line).to_bytes(ROW_BYTES, "little") for line in some)
            for some in (start, lines)
        )
        self.content = first.ljust(self._first_row * ROW_BYTES, b"\0") + code + self._heap.content

    def register(self, state: type[State], name: str) -> int:
        return self._globals[Global(state, name)]

    def routine(self, name: str) -> tuple[int, int, list[int]]:
        routine = self._by_name[name]
        way_back, *parameters = range(
            self._frames[routine], self._frames[routine] + 1 + routine.parameters
        )
        return self._rows[routine.entry], way_back, parameters

    def _routine(self, function: Function) -> Routine:
        if function not in self._routines:
            routine = self._routines[function] = Routine(function, len(parameters_of(function)))
            Translator(routine, self._routine, self.without).translate()
        return self._routines[function]

    def _drop_uncalled(self, entries: list[Label]) -> None:
        """Those that only a part which is left out would call."""
        by_entry = {routine.entry: routine for routine in self._routines.values()}
        called = {self._routines[intrinsics.execute_calling]}
        while entries:
            if (routine := by_entry.get(entries.pop())) and routine not in called:
                called.add(routine)
                entries += [label for item in routine.code for label in labels_in(item)]
        self._routines = {key: each for key, each in self._routines.items() if each in called}
        for routine in called:
            routine.callees = [each for each in routine.callees if each in called]

    def _place_code(self) -> list[Line]:
        lines: list[Line] = []
        self._rows: dict[Label, int] = {}
        for routine in self._routines.values():
            for item in routine.code:
                if isinstance(item, Label):
                    self._rows[item] = self._first_row + len(lines)
                else:
                    lines.append(item)
        return lines

    def _place_registers(self, lines: list[Line]) -> None:
        """The model's registers, the rest of the conversation, other state, and then frames."""
        used = (part for line in lines for part in (line.d, line.a, line.b))
        states = dict.fromkeys(part.state for part in used if isinstance(part, Global))
        states.pop(ModelRegisters, None)
        every = [Global(state, name) for state in states for name in state.__annotations__]
        saved = [each for each in every if issubclass(each.state, Conversation)]
        ordered = dict.fromkeys(saved + every)
        self._globals = {each: len(REGISTERS) + index for index, each in enumerate(ordered)}
        self.conversation_registers = len(REGISTERS) + len(saved)

        self._frames: dict[Routine, int] = {}
        self.registers = max(self._frame_end(each, ()) for each in self._routines.values())
        if self.registers > 1 << REGISTER_BITS:
            raise CompileError(f"the firmware needs {self.registers} registers")

    def _frame_end(self, routine: Routine, callers: tuple[Routine, ...]) -> int:
        """A frame lies above those of all that it calls. Any other two may overlap."""
        if routine in callers:
            raise CompileError(f"{routine.function.__name__} calls itself")
        if routine not in self._frames:
            ends = (self._frame_end(callee, (*callers, routine)) for callee in routine.callees)
            self._frames[routine] = max(ends, default=len(REGISTERS) + len(self._globals))
        return self._frames[routine] + routine.slots

    def _encode(self, line: Line) -> int:
        d, a, b = (self._number(part) for part in (line.d, line.a, line.b))
        return Native(line.op, d, a, b, constant=not isinstance(line.b, Register)).encode()

    def _number(self, operand: Operand) -> int:
        match operand:
            case Local(routine, slot):
                return self._frames[routine] + slot
            case Global(intrinsics.ModelRegisters, name):
                return REGISTERS.index(name)
            case Global():
                return self._globals[operand]
            case Label():
                return self._rows[operand]
            case str():
                return self._text(operand)
            case Late():
                if id(operand) not in self._late:
                    self._late[id(operand)] = operand.make(self._heap, self)
                return self._late[id(operand)]
        return operand
