"""Puts a build on a board with openFPGALoader."""

import json
import logging
import os
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from olddog_implants.errors import OlddogError
from olddog_implants.support.cache import digest
from olddog_implants.support.files import read_file

from ..boards import Board, find_board
from .report import REPORT

_STANDARD_ERROR = 2

_log = logging.getLogger("olddog.flash")


class FlashFailed(OlddogError):
    """The build was in order, but the programmer reported a failure."""


@dataclass(frozen=True)
class Build:
    board: Board
    bitstream: Path
    flash_offsets: dict[Path, int]

    @staticmethod
    def read(folder: Path) -> "Build":
        """Refuses files that are not the ones that the report was written for."""
        path = folder / REPORT
        if not path.is_file():
            raise OlddogError(f"{folder} has no {REPORT}; run `olddog build --board BOARD` first")
        try:
            report = json.loads(read_file(path))
            board, bitstream = find_board(report["board"]), report["bitstream"]
            offsets = {name: int(offset) for name, offset in report["flash_offsets"].items()}
            hashes = {folder / name: report["sha256"][name] for name in (bitstream, *offsets)}
        except (ValueError, LookupError, TypeError, AttributeError):
            raise OlddogError(f"{path} is not the report of a build for a board") from None
        for file, expected in hashes.items():
            if digest(read_file(file)) != expected:
                raise OlddogError(f"{file} has changed since {REPORT} was written; build again")
        # Absolute, so that no name passes for an option.
        whole = folder.absolute()
        return Build(board, whole / bitstream, {whole / name: at for name, at in offsets.items()})


def loader_commands(build: Build, options: Sequence[str] = ()) -> list[list[str]]:
    """The bitstream goes last, since writing it starts the board."""
    board = build.board
    program = os.environ.get("OPENFPGALOADER") or "openFPGALoader"
    loader = [program, "--board", board.loader_name, *options]
    # openFPGALoader cannot read back a flash that is inside the FPGA.
    spi_flash = ["--external-flash" if board.internal_flash else "--write-flash", "--verify"]
    commands = [
        [*loader, *spi_flash, "--offset", str(offset), str(file)]
        for file, offset in build.flash_offsets.items()
    ]
    last = ["--write-flash"] if board.internal_flash else spi_flash
    return [*commands, [*loader, *last, str(build.bitstream)]]


def run_loader(commands: list[list[str]]) -> None:
    program = commands[0][0]
    if not shutil.which(program):
        raise OlddogError(
            f"cannot find {program}; install openFPGALoader with your system's package manager, "
            "or name it in OPENFPGALOADER"
        )
    for step, command in enumerate(commands, 1):
        _log.info("Step %d of %d: %s", step, len(commands), shlex.join(command))
        try:
            status = subprocess.call(command, stdin=subprocess.DEVNULL, stdout=_STANDARD_ERROR)
        except OSError as error:
            raise OlddogError(f"cannot run {program}: {error.strerror}") from error
        if status:
            raise FlashFailed(
                f"{program} failed with status {status} in step {step} of {len(commands)}; "
                "check the cable, close the serial port, and flash again"
            )
