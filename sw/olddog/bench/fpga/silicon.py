"""The socket's routed clock and size, beside PicoRV32's through the same tools."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from olddog_hw.boards import BOARDS, Board
from olddog_hw.language.mounts import Mounts
from olddog_implants.support.extras import require
from olddog_implants.support.files import temporary_folder

from ..processor import picorv32
from ..row import Row

if TYPE_CHECKING:
    from .placing import Placed

_ECP5_TARGET_MHZ = 60


def measure() -> Iterator[Row]:
    require("placing the socket", "bench", ["amaranth", "amaranth_boards"])
    from olddog_hw.bitstream.build import build

    for chip, board in (("UP5K", BOARDS["icebreaker"]), ("ECP5-25F", BOARDS["ulx3s-25f"])):
        peer = place_peer(board)
        with temporary_folder() as folder:
            report = build(board, Mounts(), folder)
        mhz, cells = report["fmax_mhz"], report["logic_used"]
        on_up5k = board.family == "ice40"
        yield Row(
            what=f"routed clock on the {chip}",
            value=mhz,
            unit="MHz",
            peer="PicoRV32",
            peer_value=peer.fmax_mhz,
            ratio=mhz / peer.fmax_mhz,
            target="faster than the peer" if on_up5k else f"{_ECP5_TARGET_MHZ} MHz",
            met=mhz > peer.fmax_mhz if on_up5k else mhz >= _ECP5_TARGET_MHZ,
        )
        yield Row(
            what=f"size on the {chip}, with link and flash",
            value=cells,
            unit="cells",
            peer="PicoRV32 alone",
            peer_value=peer.logic_used,
            ratio=peer.logic_used / cells,
        )


def place_peer(board: Board) -> "Placed":
    from .placing import place

    style = '"huge"' if board.spram else '"block"'
    macros = {"RAM_STYLE": style, "RAM_WORDS": board.ram_bytes // 4}
    return place(board, picorv32.source(), "picorv32_measured.v", macros)
