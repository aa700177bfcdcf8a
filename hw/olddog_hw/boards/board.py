"""What olddog needs to know about a board."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from ..language.parts import Part
from ..protocol.flash_chip import BLOCK_BYTES

KB = 1024
MB = 1024 * KB


def stock_platform(name: str) -> Callable[[], Any]:
    """`module:Class` of `amaranth_boards`, which is imported only for a build."""
    return lambda: pkgutil.resolve_name(f"amaranth_boards.{name}")()


@dataclass(frozen=True, kw_only=True)
class Board:
    name: str
    family: Literal["ice40", "ecp5", "gowin"]
    # Imports Amaranth and makes the platform, which knows the chip and every pin.
    platform: Callable[[], Any]
    # What openFPGALoader calls the board.
    loader_name: str

    # The system clock. A PLL makes it if the board's oscillator differs.
    clock_hz: int
    baud: int
    # The processor's memory, 64 bits wide.
    ram_bytes: int
    # What its firmware leaves out, for want of that memory.
    without: Part | None = None
    # Whether that memory is SPRAM, which a bitstream cannot fill.
    spram: bool = False
    # The depth of each of the link's two buffers.
    link_symbols: int = 1024

    quad_flash: bool = False
    # Whether the FPGA keeps its bitstream itself. If not, it lies at the start of the flash.
    internal_flash: bool = False
    # With SPRAM: where in the flash its content lies.
    boot_offset: int = 0
    # The part of the flash that olddog may erase and fill with implants.
    flash_start: int
    flash_end: int

    # Resources of the platform, by name and number. `flash` has `dq`, or `copi` and `cipo`.
    flash: tuple[str, int] = ("spi_flash_1x", 0)
    reset_button: tuple[str, int] | None = ("button", 0)
    link_led: tuple[str, int] | None = ("led", 0)

    def __post_init__(self) -> None:
        if any(at % BLOCK_BYTES for at in (self.boot_offset, self.flash_start, self.flash_end)):
            raise ValueError(f"{self.name}: flash offsets must be multiples of {BLOCK_BYTES}")
        if self.spram and not 0 < self.boot_offset <= self.flash_start - self.ram_bytes:
            raise ValueError(f"{self.name}: boot_offset must lie between bitstream and implants")

    @property
    def flash_bytes(self) -> int:
        return self.flash_end - self.flash_start
