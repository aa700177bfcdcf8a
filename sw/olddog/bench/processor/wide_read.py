"""The clocks of a wide read, which no instruction of the model's does by itself.

The firmware's own routine is run by a small main loop, on the core in Verilator.
"""

from collections.abc import Callable, Sequence
from contextlib import closing
from typing import NoReturn

import numpy as np

from olddog_hw.compiler.intrinsics import byte, receive, send, word
from olddog_hw.compiler.link import Executable
from olddog_hw.firmware.kernel.conversation import DIRECTORY
from olddog_hw.firmware.wide.read import read_wide
from olddog_hw.images.core import Image
from olddog_hw.isa import CONTROL
from olddog_hw.language.mounts import Mount, Mounts
from olddog_hw.memory.memory_map import BUFFERS_END, WIDE_ADDRESS, WIDE_OUTPUTS
from olddog_hw.memory.records import Header, MountRecord
from olddog_implants.diagram.diagram import Diagram
from olddog_implants.implant import Implant
from olddog_implants.schema.fields import Field, Schema
from olddog_implants.schema.notation import WORD_BITS
from olddog_sim.verilator.device import VerilatorDevice

from ..row import Disagreement

_BITS = 128
PLAIN = tuple(reversed(range(_BITS)))
# As for a sum or a comparison of two fields of 64 bits.
INTERLEAVED = tuple(bit + half for bit in reversed(range(64)) for half in (64, 0))


def wide_read_clocks(order: Sequence[int] = PLAIN) -> int:
    """From the address in memory to 32 output bits there, on a path of 128 nodes."""
    implant = _deep_implant(order)
    return max(
        _clocks(implant, address, _read_twice) - _clocks(implant, address, _read_once)
        for address in (0, (1 << _BITS) - 1, 3**80)
    )


def _deep_implant(order: Sequence[int]) -> Implant:
    """Each level has one node, which toggles a word of its own."""
    below = np.maximum(np.arange(_BITS + 1) - 1, 0).astype(np.uint32)
    toggles = np.random.default_rng(0).integers(1, 1 << WORD_BITS, _BITS + 1, np.uint64)
    toggles[0] = 0
    bits = np.array([0, *reversed(order)], np.uint8)
    diagram = Diagram(tuple(order), _BITS, 1 << WORD_BITS, bits, below, below, toggles)
    return Implant("deep", "", Schema([Field("x", _BITS)], [Field("y", WORD_BITS)]), diagram, {})


def _read_once() -> NoReturn:
    wide = _wait()
    read_wide(wide)
    _reply()


def _read_twice() -> NoReturn:
    wide = _wait()
    read_wide(wide)
    read_wide(wide)
    _reply()


def _wait() -> int:
    receive()
    return word[word[DIRECTORY + Header.FIRST_MOUNT] + MountRecord.WIDE]


def _reply() -> NoReturn:
    for at in range(WIDE_OUTPUTS, WIDE_OUTPUTS + 4):
        send(byte[at] | CONTROL)
    while True:
        receive()


def _clocks(implant: Implant, address: int, main: Callable[[], NoReturn]) -> int:
    image = Image.of(Mounts([Mount(implant)]))
    code = bytearray(Executable(main, main, main, origin=BUFFERS_END).content)
    code[WIDE_ADDRESS : WIDE_ADDRESS + _BITS // 8] = address.to_bytes(_BITS // 8, "little")
    with closing(VerilatorDevice()) as core:
        core._boot(Image(bytes(code) + image.rows[len(code) :], image.nodes))
        symbols, clocks = core._exchange([0], 4)
    found = int.from_bytes(bytes(symbol - CONTROL for symbol in symbols), "little")
    if found != implant.lookup(address):
        raise Disagreement(f"the core and the host differ at {address}")
    return clocks
