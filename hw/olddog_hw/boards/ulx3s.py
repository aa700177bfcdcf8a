"""The ULX3S: an ECP5, an FT231X and 4 to 16 MB of flash."""

from .board import KB, MB, Board, stock_platform

BOARDS = tuple(
    Board(
        name=f"ulx3s-{chip.lower()}",
        family="ecp5",
        platform=stock_platform(f"ulx3s:ULX3S_{chip}_Platform"),
        loader_name="ulx3s",
        clock_hz=50_000_000,
        baud=3_000_000,
        # The 85F has more block RAM, but too far apart to be read within a clock.
        ram_bytes=96 * KB,
        flash_start=1 * MB,
        flash_end=4 * MB,
        flash=("spi_flash", 0),
        reset_button=("button_pwr", 0),
    )
    for chip in ("25F", "85F")
)
