"""Verilog through the tools and settings of `olddog build`, placed once for each content."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from amaranth import ClockSignal, Instance, Module, ResetSignal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from olddog_hw.bitstream.flows import Flow
from olddog_hw.bitstream.place_and_route import place_once, sources_of
from olddog_hw.boards import Board
from olddog_implants.support.cache import cache_entry, cached, keep, work_folder

_FLASH = {"select": Out(1), "clock": Out(1), "o": Out(4), "oe": Out(4), "i": In(4)}


@dataclass(frozen=True)
class Placed:
    fmax_mhz: float
    logic_used: int
    # How many of each kind.
    cells: dict[str, int]


class _Measured(wiring.Component):
    """Stands where the socket does, under the same PLL and reset."""

    uart_rx: In(1)
    uart_tx: Out(1)
    linked: Out(1)
    flash: Out(wiring.Signature(_FLASH))

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.measured = Instance(
            "measured",
            i_clk=ClockSignal(),
            i_rst=ResetSignal(),
            i_rx=self.uart_rx,
            o_tx=self.uart_tx,
        )
        return m


def place(board: Board, verilog: str, harness: str, macros: Mapping[str, object]) -> Placed:
    """`harness` names a file of this package, whose module `measured(clk, rst, rx, tx)` wraps the
    design. The design need not meet the board's clock."""
    flow, sources = sources_of(board, _Measured())
    defines = "".join(f"`define {name} {value}\n" for name, value in macros.items())
    sources["measured.v"] = (verilog + defines).encode() + Path(__file__).with_name(
        harness
    ).read_bytes()
    tools = flow.synthesise.version, flow.place_and_route.version
    entry = cache_entry("placements", board.name, (sources, flow, tools, board.clock_hz), ".json")

    def make() -> Placed:
        with work_folder(entry, sources) as folder:
            placed = _run(board, flow, folder)
            log = (folder / "routing.log").read_bytes()
        keep({entry: json.dumps(asdict(placed)).encode(), entry.with_suffix(".log"): log})
        return placed

    return cached(entry, _read, make)


def _read(entry: Path) -> Placed | None:
    with suppress(OSError, ValueError, TypeError):
        return Placed(**json.loads(entry.read_bytes()))
    return None


def _run(board: Board, flow: Flow, folder: Path) -> Placed:
    yosys = flow.synthesise.with_options("measured.v")
    yosys.run(folder, folder / "synthesis.log", f"Synthesising for {board.name}")
    fmax_mhz, usage = place_once(flow, folder, board.clock_hz / 1e6, seed=1)
    cells = {kind: count["used"] for kind, count in usage.items() if count["used"]}
    return Placed(round(fmax_mhz, 2), cells[flow.logic_cell], cells)
