"""The `model` device."""

from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace

from olddog_hw.language.microcode import Answering
from olddog_hw.language.mounts import Mounts
from olddog_hw.language.settings import Settings
from olddog_hw.language.syntax import REGISTERS, Glyph
from olddog_implants.errors import Fault, QueryError

from ..device import Device, Reply
from .answers import answer
from .glyphs import LINE_ENDS, GlyphReader, in_ascii
from .lines import SEPARATORS, Argument, Line
from .memory import Memory
from .program import Program, flaw_of, value_of
from .relations import Relations
from .trigger import Kind, Trigger


@dataclass
class _Parser:
    """Everything that the end of a program forgets."""

    glyphs: GlyphReader = field(default_factory=GlyphReader)
    relations: Relations = field(default_factory=Relations)
    line: Line = field(default_factory=Line)
    program: Program = field(default_factory=Program)
    code_start: int = 0  # where the last unbroken run of code lines begins


class ModelDevice(Device):
    """`last_trigger` says what the last answer that it forced was for."""

    def __init__(self) -> None:
        self._memory = Memory()
        self._settings = Settings()
        self._submitted = b""
        self.last_trigger: Trigger | None = None
        self.reset()

    def load(self, mounts: Mounts) -> None:
        self._memory.mounts = mounts
        self.reset()

    def configure(self, settings: Settings) -> None:
        self._settings = settings
        self._start_reply()

    def write_live(self, words: Mapping[int, int]) -> None:
        self._memory.live = dict(words)

    def submit(self, data: bytes) -> None:
        self._submitted = data

    def collect(self) -> Reply:
        for taken, byte in enumerate(self._submitted, 1):
            if forced := self._take_byte(byte):
                return Reply(taken, forced)
        return Reply(len(self._submitted))

    def end_reply(self) -> bytes:
        forced = self._take_byte(ord("\n"))
        self._start_reply()
        return forced

    def read(self, address: int) -> int | None:
        try:
            return self._memory.read(address)
        except QueryError as error:
            if error.fault == Fault.WIDTH:
                raise
            return None

    def registers(self) -> list[int]:
        return list(self._registers)

    def set_registers(self, words: Iterable[int]) -> None:
        self._registers = list(words)

    def save(self) -> object:
        memory = self._memory
        return deepcopy(self._parser), tuple(self._registers), memory.selected, memory.bank

    def restore(self, conversation: object) -> None:
        assert isinstance(conversation, tuple)
        parser, registers, self._memory.selected, self._memory.bank = conversation
        self._parser, self._registers = deepcopy(parser), list(registers)

    def reset(self) -> None:
        self._start_reply()
        self._registers = [0] * len(REGISTERS)
        self._memory.select_first()

    @property
    def place(self) -> tuple[int, int]:
        """Where a question that is under way starts, or else the text's end; and the line."""
        parser = self._parser
        starts = [self._offset - len(parser.glyphs.pending)]
        starts += [parser.relations.start] * parser.relations.is_pending
        return min(starts + [parser.code_start] * self._settings.microcode), self._line

    def _start_reply(self) -> None:
        self._parser, self._offset, self._line = _Parser(), 0, 1

    def _take_byte(self, byte: int) -> bytes:
        parser, settings, memory, trigger = self._parser, self._settings, self._memory, None
        offset, line = self._offset - len(parser.glyphs.pending), self._line
        self._offset, self._line = self._offset + 1, line + (byte == ord("\n"))
        memory.last_read = None
        # Only the last unit can trigger: the others began like a glyph, and were none.
        for unit, spelled in parser.glyphs.take(
            byte, settings.ascii, lambda: parser.relations.escaping
        ):
            trigger = self._take_microcode(unit, spelled) if settings.microcode else None
            trigger = trigger or parser.relations.take(
                unit, spelled, offset, memory, settings.ascii
            )
            offset += len(spelled)
        if trigger is None:
            return b""
        forced = in_ascii(trigger.forced) if settings.ascii else trigger.forced
        if forced.endswith("\n"):
            self._line += 1
            self._parser, line = _Parser(line=Line(self._line)), trigger.line
        self._parser.code_start = self._parser.relations.start = self._offset
        self.last_trigger = self._with_read(replace(trigger, forced=forced, line=line))
        return forced.encode()

    def _with_read(self, trigger: Trigger) -> Trigger:
        mount, address = self._memory.last_read or (None, 0)
        if mount is None or (trigger.fault and trigger.kind != Kind.NAMED_ARROW):
            return trigger
        word, covered = mount.implant.diagram.read(address)
        outputs = word if covered else None
        return replace(trigger, implant=mount.implant, inputs=address, outputs=outputs)

    def _take_microcode(self, unit: int, spelled: bytes) -> Trigger | None:
        parser, line = self._parser, self._parser.line
        if not (line.in_quotes or line.in_comment):
            if unit == Glyph.MARK:
                return self._end_program("")
            if unit in (*SEPARATORS, *b";", *LINE_ENDS) and _answering(line):
                return self._end_program("✨")
        if unit in tuple(LINE_ENDS):
            parser.program.add(line)
            parser.line = Line(self._line)
            parser.code_start = parser.code_start if line.is_code else self._offset
        else:
            for byte in spelled:
                line.take(byte)
        return None

    def _end_program(self, mark: str) -> Trigger:
        parser, memory, limit = self._parser, self._memory, self._settings.limit
        program, line = parser.program, parser.line
        operands: list[int | str] = []
        try:
            if (answering := _answering(line)) is None:
                raise program.spoiled or flaw_of(line, "an instruction that answers")
            program.run(self._registers, memory, limit)
            form, arguments = answering
            operands = [
                a if isinstance(a, str) else value_of(a, self._registers) for a in arguments
            ]
            said, cause = answer(form.answer, operands, memory, limit), ""
        except QueryError as error:
            said, cause = error.fault, error.cause
        return Trigger(
            Kind.PROGRAM_WITH_LOAD if memory.last_read else Kind.PROGRAM,
            f"{mark}{said}\n",
            parser.code_start,
            program.fault_line or line.number,
            written=next((each for each in operands[-1:] if isinstance(each, str)), None),
            cause=cause,
        )


def _answering(line: Line) -> tuple[Answering, tuple[Argument, ...]] | None:
    instruction = line.instruction
    if instruction and isinstance(instruction.form, Answering):
        return instruction.form, instruction.arguments
    return None
