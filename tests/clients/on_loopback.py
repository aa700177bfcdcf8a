"""Runs the program on standard input, and ends it before it can reach another machine."""

import os
import sys


def watch(event, arguments):
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event == "socket.connect" and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host not in ("127.0.0.1", b"127.0.0.1"):
        print(f"the client tried to reach {host!r}", file=sys.stderr, flush=True)
        os._exit(3)


sys.addaudithook(watch)
exec(compile(sys.stdin.read(), "program", "exec"), {"__name__": "__main__"})
