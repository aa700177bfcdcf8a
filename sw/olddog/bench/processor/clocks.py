"""The core's clock counts, beside PicoRV32's."""

from collections.abc import Iterator

from olddog_implants.support.extras import require

from ..row import Row
from . import clock_counts as counts
from . import picorv32
from .wide_read import wide_read_clocks


def measure() -> Iterator[Row]:
    require("counting clocks", "bench", ["amaranth", "pythondata_cpu_picorv32"])
    yield _at_most(1.1, "prose through the core", counts.prose_clocks(), "clocks a byte")
    yield _at_most(16, "prose, microcode on", counts.prose_clocks(microcode=True), "clocks a byte")
    yield _read()
    yield _at_most(200, "a wide read from on-chip memory, 128 nodes", wide_read_clocks())
    yield _instruction()
    yield _at_most(400, "dotted arrow, first byte in to last byte out", counts.dotted_clocks())
    yield _at_most(1800, "named arrow on zebes, two items", counts.named_clocks())
    yield _at_most(6000, "the eight-line routing program", counts.routing_clocks())


def _at_most(limit: float, what: str, value: float, unit: str = "clocks") -> Row:
    return Row(what=what, value=value, unit=unit, target=f"at most {limit:,}", met=value <= limit)


def _read() -> Row:
    clocks, implant = counts.read_clocks(), counts.deep_implant()
    peer = max(picorv32.walk_clocks(implant, address) for address in counts.DEEP_ADDRESSES)
    return Row(
        what="a read from on-chip memory, 32 nodes",
        value=clocks,
        unit="clocks",
        peer="PicoRV32",
        peer_value=peer,
        ratio=peer / clocks,
        target="at most 40, and 20 times",
        met=clocks <= 40 and peer >= 20 * clocks,
    )


def _instruction() -> Row:
    name, clocks = max(counts.instruction_clocks().items(), key=lambda item: item[1])
    peer = max(picorv32.instruction_clocks().values())
    return Row(
        what=f"the slowest ALU or jump instruction ({name})",
        value=clocks,
        unit="clocks",
        peer="PicoRV32's slowest",
        peer_value=peer,
        ratio=peer / clocks,
        target="at most 3",
        met=clocks <= 3,
    )
