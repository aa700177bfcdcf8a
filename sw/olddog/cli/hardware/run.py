"""`olddog run`"""

import argparse
import sys
from pathlib import Path

from olddog.runtime.playback import play
from olddog_implants.support import standard_input
from olddog_implants.support.encodings import read_text

from ..options.socket import add_socket_options, open_socket


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the text to play; - is standard input")
    add_socket_options(parser)
    parser.add_argument("--no-microcode", action="store_true", help="leave only the relations on")
    parser.add_argument("--stats", action="store_true", help="print an RTL device's clock count")


def run(options: argparse.Namespace) -> int:
    if options.file == "-":
        name, text = standard_input.NAME, standard_input.whole_text()
    else:
        name = options.file
        text = read_text(Path(name))
    with open_socket(options, microcode=not options.no_microcode) as socket:
        complaints = []
        for piece in play(socket, text):
            sys.stdout.buffer.write(piece.text)
            complaints += [piece.complaint] if piece.complaint else []
        sys.stdout.flush()
        for complaint in complaints:
            print(f"{name}, {complaint}", file=sys.stderr)
        if options.stats:
            clocks = socket.clocks
            stats = (
                "no clocks to report: this device does not count them"
                if clocks is None
                else f"clocks: {clocks}"
            )
            print(stats, file=sys.stderr)
    return 1 if complaints else 0
