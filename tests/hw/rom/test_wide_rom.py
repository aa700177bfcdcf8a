"""The exported Verilog of wide implants, simulated against the host's lookups."""

import ctypes
import random
from pathlib import Path

import pytest

import olddog
from olddog_hw.rom import Rom
from olddog_hw.rom.export import rom_to_verilog
from olddog_implants.schema.fields import Field, Schema
from olddog_sim.verilator.build import Design, load_library
from tests.support.sockets import Cubes
from tests.support.wide_implants import telling_addresses, wide_cubes

ROW_BYTES = 64


def many_long_words():
    """Its last palette has more bits than one literal may."""
    bits = random.Random(0).getrandbits
    schema = Schema([Field("key", 10)], [Field("high", 128), Field("low", 128)])
    return Cubes("long", schema, [(1023, key, bits(256)) for key in range(600)])


@pytest.mark.slow
@pytest.mark.parametrize("make", [many_long_words, lambda: wide_cubes(70, 40)])
def test_a_wide_rom_gives_the_hosts_words(make):
    implant = olddog.compile(table := make())
    rom = Rom(implant, covered=True)
    verilog = rom_to_verilog(rom, implant, "olddog_rom")
    shim = Path(__file__).with_name("wide_rom_shim.cpp")
    signature = ctypes.c_size_t, [ctypes.c_char_p] * 2 + [ctypes.c_size_t] * 3
    design = Design("olddog_rom", lambda: verilog, [shim], verilog.encode())
    library = load_library(design, {"rom_run": signature})

    addresses = telling_addresses(table)
    asked = b"".join(address.to_bytes(ROW_BYTES, "little") for address in addresses)
    given = ctypes.create_string_buffer(len(asked))
    assert library.rom_run(asked, given, ROW_BYTES, len(addresses), rom.latency) == len(addresses)
    rows = (given.raw[at : at + ROW_BYTES] for at in range(0, len(asked), ROW_BYTES))
    words = [divmod(int.from_bytes(row, "little"), 1 << table.schema.output_bits) for row in rows]
    assert words == [(table.word(each) is not None, implant.lookup(each)) for each in addresses]
