"""A ROM as one file of Verilog, under a comment that says how to use it."""

import json
import re
from collections.abc import Iterator, Sequence

from olddog_implants.implant import Implant
from olddog_implants.schema.fields import Field

from ..rtl.verilog import to_verilog
from .pipeline import Rom

_INITIAL_BLOCK = re.compile(r"initial begin(?:\s+(\w+)\[\d+\] = (\d+)'[hd]\w+;)+\s+end")
# The widest vector and the widest literal that every tool takes.
_LITERAL_BITS = 1 << 16


def module_name(stem: str) -> str:
    """After the file, so that one design can hold several ROMs. Never one of Verilog's keywords."""
    return "olddog_" + re.sub(r"\W", "_", stem, flags=re.ASCII)


def rom_to_verilog(rom: Rom, implant: Implant, module: str) -> str:
    schema = implant.schema
    lines = [
        f"The implant {json.dumps(implant.name)} as a ROM, written by olddog export.",
        f"A word comes {rom.latency} clocks after its address. rst is synchronous and active high.",
        *_layout("i_payload", schema.inputs, rom.lanes, covered=False),
        *_layout("o_payload", schema.outputs, rom.lanes, covered=rom.covered),
    ]
    verilog = _INITIAL_BLOCK.sub(_as_a_loop, to_verilog(rom, module))
    return "".join(f"// {line}\n" for line in lines) + verilog


def _as_a_loop(block: re.Match[str]) -> str:
    """With a statement for each entry, a large ROM would take Verilator many minutes to build."""
    memory, width = block[1], int(block[2])
    entries = [
        int(digits, 16 if base == "h" else 10)
        for base, digits in re.findall(r"'([hd])(\w+);", block[0])
    ]
    most = _LITERAL_BITS // width
    return "\n  ".join(
        _loop(memory, width, first, entries[first : first + most])
        for first in range(0, len(entries), most)
    )


def _loop(memory: str, width: int, first: int, entries: Sequence[int]) -> str:
    packed = sum(entry << row * width for row, entry in enumerate(entries))
    bits, row = len(entries) * width, f"{memory}_row{first or ''}"
    offset = f"{first} + " if first else ""
    return (
        f"localparam [{bits - 1}:0] {row}s = {bits}'h{packed:x};\n"
        f"  integer {row};\n"
        f"  initial for ({row} = 0; {row} < {len(entries)}; {row} = {row} + 1)\n"
        f"    {memory}[{offset}{row}] = {row}s[{row} * {width} +: {width}];"
    )


def _layout(port: str, fields: Sequence[Field], lanes: int, *, covered: bool) -> Iterator[str]:
    # Quoted as JSON, a name cannot end its comment.
    parts = [("covered", 1)] * covered + [(json.dumps(field.name), field.bits) for field in fields]
    top = lanes * sum(bits for _, bits in parts)
    for name, bits in parts * lanes:
        yield f"  {port}[{top - 1}:{top - bits}] is {name}"
        top -= bits
