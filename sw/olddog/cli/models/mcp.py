"""`olddog mcp`"""

import argparse
import asyncio

from olddog_implants.errors import OlddogError
from olddog_implants.support.extras import require

from ..options.socket import add_socket_options, open_socket


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_socket_options(parser)


def run(options: argparse.Namespace) -> int:
    if not options.implant:
        raise OlddogError("mcp needs an implant: add -i tutorial, -i zebes or -i YOUR.implant")
    require("olddog mcp", "mcp", ("jsonschema", "mcp"))
    from olddog.mcp.server import serve_on_standard_streams

    with open_socket(options, microcode=True) as socket:
        asyncio.run(serve_on_standard_streams(socket))
    return 0
