"""Exact clock counts of the core in Verilator, with a memory that answers in one clock.

Every text is also fed to the Python model, and a count is given only if the two agree.
"""

from collections.abc import Iterator
from functools import cache
from itertools import product

from olddog.runtime.socket import ImplantLike, Socket
from olddog_hw.language.microcode import STORED, TOP_BIT, Operand, Stored
from olddog_implants.implant import Implant
from olddog_implants.loading import compile
from olddog_implants.schema.fields import Field
from olddog_implants.schema.notation import WORD_MAX, dotted
from olddog_implants.sources.formula.source import Formula

from ..row import Disagreement

PROSE = "The quick brown fox, having jumped over the lazy dog, went home to think about it.\n" * 48
DOTTED = "⟨121.0.0.0⟩ →"
NAMED = "⟦room: Landing Site; items: Morph Ball, Missiles⟧ →"
# In pieces, each of which ends at a trigger.
ROUTING = (
    "set #0.0.0.121 r0\n"
    "set #0.0.0.1 r1\n"
    "shift_left r0 24 MAR\n"
    "logical_or MAR r1 MAR\n"
    "load MAR MDR\n"
    "shift_right MDR 24 r0\n"
    "get r0 ",
    "\ndecode #0.0.0.128 ",
)
# Every node takes its low edge, or every node its high one.
DEEP_ADDRESSES = (0, WORD_MAX)

_Mounted = ImplantLike | tuple[ImplantLike, int]


def prose_clocks(*, microcode: bool = False) -> float:
    """For each byte."""
    return _clocks("tutorial", PROSE, microcode=microcode) / len(PROSE)


def dotted_clocks(*, microcode: bool = False) -> int:
    return _clocks("tutorial", DOTTED, microcode=microcode)


def named_clocks(*, microcode: bool = False) -> int:
    return _clocks("zebes", NAMED, microcode=microcode)


def routing_clocks() -> int:
    """Reading the eight lines, running them, and forcing both answers."""
    return _clocks("tutorial", *ROUTING, microcode=True)


@cache
def deep_implant() -> Implant:
    """Each address holds itself, so every path has 32 nodes."""
    source = Formula(lambda x: {"y": x}, [Field("x", 32)], [Field("y", 32)], name="deep")
    return compile(source)


def read_clocks() -> int:
    """The most that `load MAR MDR` adds to a program, from a bank or from a window."""
    mounts: list[_Mounted] = [deep_implant(), (deep_implant(), 0)]
    return max(
        _added_clocks(mount, f"set #{dotted(address)} MAR", "load MAR MDR")
        for mount, address in product(mounts, DEEP_ADDRESSES)
    )


def instruction_clocks() -> dict[str, int]:
    """Each form of each stored instruction, `load`, multiplying and dividing aside."""
    return {
        name: _added_clocks("tutorial", setting, line)
        for stored in STORED
        if stored.mnemonic not in ("load", "multiply", "divide", "remainder")
        for name, setting, line in (_jumps if Operand.LABEL in stored.operands else _sums)(stored)
    }


def _sums(stored: Stored) -> Iterator[tuple[str, str, str]]:
    """Registers and constants in every place. `r1` is read as well as written, so that each
    copy of the line waits for the one before."""
    choices = [("r1", "90"), ("r1", "r2", "12")][: len(stored.operands) - 1]
    for values in product(*choices):
        line = f"{stored.mnemonic} {' '.join(values)} r1"
        yield line, "set 1234567 r1\nset 12 r2", line


def _jumps(stored: Stored) -> Iterator[tuple[str, str, str]]:
    assert stored.meaning
    tested = Operand.REGISTER in stored.operands
    start = f"{stored.mnemonic} r1 jump" if tested else stored.mnemonic
    values = {bool(stored.meaning(*[value] * tested)): value for value in (0, 1, TOP_BIT)}
    for taken, value in values.items():
        # A jump that is taken has something to skip.
        skipped = "set 1 r2\n" * taken
        name = f"{start} L, {'taken' if taken else 'not taken'}"
        yield name, f"set {value} r1", f"{start} next{{copy}}\n{skipped}next{{copy}}:"


def _added_clocks(implant: _Mounted, setting: str, line: str) -> int:
    """What a second copy of the line adds to one turn of a loop, which leaves out parsing."""

    def turn(copies: int) -> int:
        body = "\n".join(line.format(copy=copy) for copy in range(copies))
        loop = f"again:\n{body}\nsubtract r0 1 r0\nif_greater r0 jump again\nget r0 "
        fewer, more = (
            _clocks(implant, f"{setting}\nset {turns} r0\n{loop}", microcode=True)
            for turns in (11, 12)
        )
        return more - fewer

    return turn(2) - turn(1)


def _clocks(implant: _Mounted, *pieces: str, microcode: bool = False) -> int:
    with (
        Socket(implant, device="verilator", microcode=microcode) as core,
        Socket(implant, microcode=microcode) as model,
    ):
        for piece in pieces:
            text = piece.encode()
            reply, expected = core.feed(text), model.feed(text)
            if reply != expected or core.registers() != model.registers():
                raise Disagreement(f"the core and the model differ after {piece!r}")
            if reply.taken != len(text) or b"!" in reply.forced:
                raise Disagreement(f"{piece!r} was cut short, or gave a fault: {reply}")
        assert core.clocks is not None
        return core.clocks
