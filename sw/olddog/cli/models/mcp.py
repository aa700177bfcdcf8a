"""`olddog mcp`"""

import argparse
import asyncio

from olddog_implants.errors import OlddogError
from olddog_implants.support import standard_input
from olddog_implants.support.extras import require

from ..failures import cause_of
from ..options.socket import add_socket_options, open_socket


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_socket_options(parser)


def run(options: argparse.Namespace) -> int:
    if not options.implant:
        raise OlddogError("mcp needs an implant: add -i tutorial, -i zebes or -i YOUR.implant")
    standard_input.stream()
    require("olddog mcp", "mcp", ("jsonschema", "mcp"))
    from olddog.mcp.server import serve_on_standard_streams

    with open_socket(options, microcode=True) as socket:
        try:
            asyncio.run(serve_on_standard_streams(socket))
        except* OSError as errors:  # the library writes to the descriptor, past `sys.stdout`
            cause = cause_of(errors)
            raise OlddogError(f"cannot talk over standard input and output: {cause}") from None
    return 0
