"""PicoRV32 in Verilator, walking the same rows of nodes as the core does."""

import ctypes
from collections.abc import Sequence
from functools import cache
from importlib import resources
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from olddog_hw.language.mounts import Mount
from olddog_hw.memory.memory_map import SHORT_POINTER_BITS
from olddog_hw.memory.nodes import number_nodes, short_nodes
from olddog_implants.errors import OlddogError
from olddog_implants.implant import Implant
from olddog_implants.support.extras import require
from olddog_sim.verilator.build import Design, load_library

from ..row import Disagreement
from .rv32i import EBREAK, alu, alu_constant, branch, jump, load, store

_PEER = """
module peer(input clk, resetn, input [31:0] read_data,
            output trap, read, write, output [31:0] address, write_data);
  picorv32 #(.BARREL_SHIFTER(1)) core(
    .clk(clk), .resetn(resetn), .trap(trap), .mem_ready(1'b1), .mem_rdata(read_data),
    .mem_la_read(read), .mem_la_write(write), .mem_la_addr(address), .mem_la_wdata(write_data));
endmodule
"""
_MOST_CLOCKS = 100_000

# Byte addresses. The program is at 0, and an instruction's offset reaches all of these.
_ARGUMENTS, _RESULT, _NODES = 0x300, 0x3F8, 0x400

_ZERO, _ADDRESS, _NODE, _WORD, _MASK, _LINKS, _SCRATCH = range(7)
# `_NODE` is 8 times a node's number. A row's first word is its toggle. The second has the bit to
# test from bit 1, the low child from bit 6, and the high child from bit 19.
_WALK = (
    load(_LINKS, _NODE, _NODES + 4),
    alu_constant("srl", _SCRATCH, _LINKS, 1),
    alu("srl", _SCRATCH, _ADDRESS, _SCRATCH),  # a shift ignores all but five bits of its count
    alu_constant("and", _SCRATCH, _SCRATCH, 1),
    branch("eq", _SCRATCH, _ZERO, 4 * 7),
    # The high edge has more to do, so it gets the branch's cheaper side.
    load(_SCRATCH, _NODE, _NODES),
    alu("xor", _WORD, _WORD, _SCRATCH),
    alu_constant("srl", _NODE, _LINKS, 3 + SHORT_POINTER_BITS),
    alu("and", _NODE, _NODE, _MASK),
    branch("ne", _NODE, _ZERO, 4 * -9),
    jump(4 * 4),
    alu_constant("srl", _NODE, _LINKS, 3),
    alu("and", _NODE, _NODE, _MASK),
    branch("ne", _NODE, _ZERO, 4 * -13),
)


def source() -> str:
    """The processor's Verilog."""
    require("the comparison with PicoRV32", "bench", ["pythondata_cpu_picorv32"])
    package = resources.files("pythondata_cpu_picorv32")
    return (package / "verilog" / "picorv32.v").read_text(encoding="utf-8")


def walk_clocks(implant: Implant, address: int) -> int:
    """What the walk adds to a program that has its arguments in registers already."""
    diagram = implant.diagram
    if diagram.nodes >= 1 << SHORT_POINTER_BITS:
        raise OlddogError(f"{implant.name} has too many nodes for the rows of on-chip memory")
    _, nodes = number_nodes([Mount(implant)], 1)
    rows = np.frombuffer(bytes(8) + short_nodes(nodes[::-1]), "<u4")
    arguments = {
        _ADDRESS: address,
        _NODE: 8 * diagram.root,
        _WORD: diagram.root_toggle & 0xFFFFFFFF,
        _MASK: 8 * ((1 << SHORT_POINTER_BITS) - 1),
    }
    clocks, word = _run(_WALK, arguments, rows)
    if word != implant.lookup(address):
        raise Disagreement(f"PicoRV32 reads {word} at address {address} of {implant.name}")
    return clocks - _run((), arguments, rows)[0]


def instruction_clocks() -> dict[str, int]:
    """What a second copy of each kind of ALU and jump instruction adds to a program."""
    instructions = {
        "add": alu("add", _WORD, _WORD, _WORD),
        "sll": alu("sll", _WORD, _WORD, _WORD),
        "slt": alu("slt", _WORD, _WORD, _WORD),
        "ori": alu_constant("or", _WORD, _WORD, 12),
        "jal": jump(4),
        "beq, taken": branch("eq", _WORD, _WORD, 4),
        "bne, not taken": branch("ne", _WORD, _WORD, 4),
    }
    rows = np.zeros(0, np.uint32)
    return {
        name: _run([word, word], {_WORD: 5}, rows)[0] - _run([word], {_WORD: 5}, rows)[0]
        for name, word in instructions.items()
    }


def _run(
    body: Sequence[int], registers: dict[int, int], rows: NDArray[np.uint32]
) -> tuple[int, int]:
    """The clocks from reset to the end, and what the body leaves in `_WORD`."""
    memory = np.concatenate([np.zeros(_NODES // 4, np.uint32), rows])
    for register, value in registers.items():
        memory[_ARGUMENTS // 4 + register] = value
    loads = [load(register, _ZERO, _ARGUMENTS + 4 * register) for register in registers]
    program = [*loads, *body, store(_WORD, _ZERO, _RESULT), EBREAK]
    memory[: len(program)] = program
    clocks = _library().peer_run(memory.ctypes.data, len(memory), _MOST_CLOCKS)
    if not clocks:
        raise Disagreement("PicoRV32 did not reach the end of its program")
    return clocks, int(memory[_RESULT // 4])


@cache
def _library() -> ctypes.CDLL:
    verilog = source() + _PEER
    shim = Path(__file__).with_name("picorv32_shim.cpp")
    arguments = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_uint64]
    design = Design("peer", lambda: verilog, [shim], verilog.encode())
    return load_library(design, {"peer_run": (ctypes.c_uint64, arguments)})
