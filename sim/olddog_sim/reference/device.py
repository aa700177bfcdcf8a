"""The `model` device."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field

from olddog_hw.language.microcode import Answering
from olddog_hw.language.mounts import Mounts
from olddog_hw.language.settings import Settings
from olddog_hw.language.syntax import REGISTERS, Glyph
from olddog_implants.errors import Fault, QueryError

from ..device import Device, Reply
from .answers import answer
from .glyphs import LINE_ENDS, GlyphReader, in_ascii
from .lines import SEPARATORS, Line
from .memory import Memory
from .program import Program, value_of
from .relations import Relations


@dataclass
class _Parser:
    """Everything that the end of a program forgets."""

    glyphs: GlyphReader = field(default_factory=GlyphReader)
    relations: Relations = field(default_factory=Relations)
    line: Line = field(default_factory=Line)
    program: Program = field(default_factory=Program)


class ModelDevice(Device):
    def __init__(self) -> None:
        self._memory = Memory()
        self._settings = Settings()
        self._submitted = b""
        self.reset()

    def load(self, mounts: Mounts) -> None:
        self._memory.mounts = mounts
        self.reset()

    def configure(self, settings: Settings) -> None:
        self._settings = settings
        self._parser = _Parser()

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
        self._parser = _Parser()
        return forced

    def read(self, address: int) -> int | None:
        try:
            return self._memory.read(address)
        except QueryError:
            return None

    def registers(self) -> list[int]:
        return list(self._registers)

    def save(self) -> object:
        memory = self._memory
        return deepcopy(self._parser), tuple(self._registers), memory.selected, memory.bank

    def restore(self, conversation: object) -> None:
        assert isinstance(conversation, tuple)
        parser, registers, self._memory.selected, self._memory.bank = conversation
        self._parser, self._registers = deepcopy(parser), list(registers)

    def reset(self) -> None:
        self._parser = _Parser()
        self._registers = [0] * len(REGISTERS)
        self._memory.select_first()

    def _take_byte(self, byte: int) -> bytes:
        parser, settings, forced = self._parser, self._settings, ""
        # Only the last unit can trigger: the others began like a glyph, and were none.
        for unit, spelled in parser.glyphs.take(
            byte, settings.ascii, lambda: parser.relations.escaping
        ):
            forced = self._take_microcode(unit, spelled) if settings.microcode else ""
            forced = forced or parser.relations.take(unit, spelled, self._memory, settings.ascii)
        return (in_ascii(forced) if forced and settings.ascii else forced).encode()

    def _take_microcode(self, unit: int, spelled: bytes) -> str:
        line = self._parser.line
        plain = not (line.in_quotes or line.in_comment)
        if plain and unit == Glyph.MARK:
            return f"{self._end_program() or self._refuse_mark()}\n"
        if plain and unit in (*SEPARATORS, *b";", *LINE_ENDS) and (said := self._end_program()):
            return f"✨{said}\n"
        if unit in tuple(LINE_ENDS):
            self._parser.program.add(line)
            self._parser.line = Line()
        else:
            for byte in spelled:
                line.take(byte)
        return ""

    def _end_program(self) -> str | None:
        """The answer, if the line so far is an answering instruction."""
        program, instruction = self._parser.program, self._parser.line.instruction
        if instruction is None or not isinstance(instruction.form, Answering):
            return None
        self._parser = _Parser()
        try:
            program.run(self._registers, self._memory, self._settings.limit)
            operands = [
                each if isinstance(each, str) else value_of(each, self._registers)
                for each in instruction.arguments
            ]
            return answer(instruction.form.answer, operands, self._memory, self._settings.limit)
        except QueryError as error:
            return error.fault

    def _refuse_mark(self) -> Fault:
        parser, self._parser = self._parser, _Parser()
        too_long = parser.line.oversize and parser.line.is_code
        return parser.program.spoiled or (Fault.SIZE if too_long else Fault.SYNTAX)
