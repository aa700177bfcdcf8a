"""Simulated clocks a second: the `verilator` device beside Amaranth's simulator."""

from collections.abc import Iterator, Sequence

from olddog.runtime.socket import mounts_of
from olddog_hw.language.settings import Settings
from olddog_implants.support.extras import require
from olddog_sim.device import Device, Reply
from olddog_sim.registry import open_device

from ..row import Disagreement, Row
from ..timing import fastest
from .clock_counts import DOTTED, ROUTING

_TIMES = 500
# Verilator gets through the text too quickly to time it once.
_REPEATS = 100


def measure() -> Iterator[Row]:
    require("simulating the RTL", "rtl", ["amaranth"])
    yield beside_amaranth([*ROUTING, DOTTED])


def beside_amaranth(pieces: Sequence[str]) -> Row:
    """Each piece of text ends at a trigger."""
    from .amaranth_device import AmaranthDevice

    rate, outcome = _run(open_device("verilator"), pieces, _REPEATS)
    peer_rate, expected = _run(AmaranthDevice(), pieces, 1)
    if outcome != expected:
        raise Disagreement(f"Verilator gave {outcome}, and Amaranth's simulator {expected}")
    return Row(
        what="the core, simulated",
        value=rate,
        unit="clocks/s",
        peer="Amaranth's simulator",
        peer_value=peer_rate,
        ratio=rate / peer_rate,
        target=f"{_TIMES} times",
        met=rate >= _TIMES * peer_rate,
    )


def _run(device: Device, pieces: Sequence[str], repeats: int) -> tuple[float, object]:
    """Clocks a second; and the replies, clock count and registers of the first reading."""

    def read() -> tuple[list[Reply], int]:
        replies, start = [], device.clocks or 0
        for piece in pieces:
            device.submit(piece.encode())
            replies.append(device.collect())
        return replies, (device.clocks or 0) - start

    try:
        device.load(mounts_of(["tutorial"]))
        device.configure(Settings(microcode=True))
        outcome = read(), device.registers()
        seconds, clocks = fastest(lambda: sum(read()[1] for _ in range(repeats)), runs=3)
        return clocks / seconds, outcome
    finally:
        device.close()
