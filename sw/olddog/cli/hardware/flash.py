"""`olddog flash`"""

import argparse
import logging
import shlex
import sys
from pathlib import Path

from olddog_hw.bitstream.program import Build, FlashFailed, loader_commands, run_loader

_log = logging.getLogger("olddog.flash")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        nargs="?",
        type=Path,
        default=Path("build"),
        metavar="DIR",
        help="what `olddog build` wrote (default: build)",
    )
    parser.add_argument(
        "--dry-run", action="store_true", help="print openFPGALoader's commands, and run none"
    )
    parser.add_argument(
        "--loader-option",
        action="append",
        default=[],
        metavar="OPTION",
        help="passed to openFPGALoader, as in --loader-option=--unprotect-flash; repeatable",
    )


def run(options: argparse.Namespace) -> int:
    build = Build.read(options.folder)
    commands = loader_commands(build, options.loader_option)
    if options.dry_run:
        print(*map(shlex.join, commands), sep="\n")
        return 0
    _log.warning("olddog's bitstreams and these commands have never been tried on real hardware")
    try:
        run_loader(commands)
    except FlashFailed as error:
        print(f"olddog: {error}", file=sys.stderr)
        return 1
    print(f"flashed {build.board.name}; check it with: olddog selftest --device serial:PORT")
    return 0
