"""The Tang Nano 9K: a Gowin GW1NR-9, a BL702 and 4 MB of flash."""

from ..language.parts import Part
from .board import KB, MB, Board, stock_platform

BOARDS = (
    Board(
        name="tang-nano-9k",
        family="gowin",
        platform=stock_platform("tang_nano_9k:TangNano9kPlatform"),
        loader_name="tangnano9k",
        clock_hz=27_000_000,
        baud=3_000_000,
        # With the registers this takes all 26 block RAMs, so the link's buffers are LUT RAM.
        ram_bytes=48 * KB,
        link_symbols=128,
        without=Part.WIDE,
        internal_flash=True,
        flash_start=0,
        flash_end=4 * MB,
    ),
)
