"""The pending program: storing its lines, and running them."""

from olddog_hw.language.microcode import Operand, Stored
from olddog_hw.language.syntax import MAR, MAX_INSTRUCTIONS, MAX_LABEL_BYTES, MAX_LABELS, MDR
from olddog_implants.errors import Fault, QueryError
from olddog_implants.schema.notation import WORD_MAX

from .lines import Argument, Line, Register
from .memory import Memory


def value_of(argument: Argument, registers: list[int]) -> int:
    return registers[argument.number] if isinstance(argument, Register) else int(argument)


class Program:
    def __init__(self) -> None:
        self._instructions: list[tuple[Stored, tuple[Argument, ...]]] = []
        # A label that is only mentioned so far has no place.
        self._labels: dict[str, int | None] = {}
        self.spoiled: Fault | None = None

    def add(self, line: Line) -> None:
        """Take a finished line that is not a valid answering instruction."""
        if self.spoiled or not line.is_code:
            return
        try:
            self._add_code(line)
        except QueryError as error:
            self.spoiled = error.fault

    def _add_code(self, line: Line) -> None:
        if line.oversize:
            raise QueryError(Fault.SIZE)
        if (label := line.label) is not None:
            self._mention(label)
            if self._labels[label] is not None:
                raise QueryError(Fault.LABEL)
            self._labels[label] = len(self._instructions)
            return
        instruction = line.instruction
        if instruction is None or not isinstance(instruction.form, Stored):
            raise QueryError(Fault.SYNTAX)
        if len(self._instructions) == MAX_INSTRUCTIONS:
            raise QueryError(Fault.SIZE)
        if instruction.form.operands[-1] == Operand.LABEL:
            self._mention(str(instruction.arguments[-1]))
        self._instructions.append((instruction.form, instruction.arguments))

    def _mention(self, label: str) -> None:
        self._labels.setdefault(label, None)
        if len(label) > MAX_LABEL_BYTES or len(self._labels) > MAX_LABELS:
            raise QueryError(Fault.SIZE)

    def run(self, registers: list[int], memory: Memory, limit: int) -> None:
        places = {label: place for label, place in self._labels.items() if place is not None}
        if self.spoiled or len(places) < len(self._labels):
            raise QueryError(self.spoiled or Fault.LABEL)
        place = 0
        while place < len(self._instructions):
            if limit == 0:
                raise QueryError(Fault.LIMIT)
            form, arguments = self._instructions[place]
            limit, place, last = limit - 1, place + 1, arguments[-1]
            values = [value_of(each, registers) for each in arguments if not isinstance(each, str)]
            if form.meaning is None:
                registers[MDR] = memory.read(registers[MAR])
            elif isinstance(last, Register):
                registers[last.number] = form.meaning(*values) & WORD_MAX
            elif form.meaning(*values):
                place = places[str(last)]
