"""`olddog lookup`: one answer a line, with no socket."""

import argparse
import codecs
import io
import logging
import sys
from collections.abc import Iterator
from typing import cast

from olddog_implants.batch_queries import answer_queries
from olddog_implants.errors import OlddogError, QueryError
from olddog_implants.support.encodings import decode_text

from ..options.source import add_source_options, load_implant

_BATCH_BYTES = 1 << 20
_FAULTS_EXPLAINED = 20
_INPUT = "standard input"

_log = logging.getLogger("olddog.lookup")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("implant", help="an .implant file, a source or a bundled name")
    parser.add_argument(
        "queries",
        nargs="*",
        metavar="query",
        help="an address, or 'field: value; …' (default: one a line from standard input)",
    )
    add_source_options(parser)


def run(options: argparse.Namespace) -> int:
    implant = load_implant(options.implant, options)
    faults = 0
    for texts in query_batches(options.queries):
        lines = []
        for text, answer in zip(texts, answer_queries(implant, texts), strict=True):
            if isinstance(answer, QueryError):
                faults += 1
                if faults <= _FAULTS_EXPLAINED:
                    explain_fault(text, answer)
            lines.append(answer if isinstance(answer, str) else answer.fault)
        print("\n".join(lines), flush=True)
    if faults > _FAULTS_EXPLAINED:
        _log.warning("%s queries faulted in all", f"{faults:,}")
    return 1 if faults else 0


def explain_fault(query: str, fault: QueryError) -> None:
    _log.warning("%.100r: %.300s", query, fault)


def query_batches(arguments: list[str]) -> Iterator[list[str]]:
    """The arguments, or else the lines of standard input that are not blank."""
    if arguments and arguments != ["-"]:
        # Under an ASCII locale, Python leaves the bytes of other letters undecoded.
        yield [
            argument.encode(errors="surrogateescape").decode(errors="replace")
            for argument in arguments
        ]
        return
    for text in _input_as_it_arrives():
        if lines := [line for line in text.split("\n") if line and not line.isspace()]:
            yield lines


def _input_as_it_arrives() -> Iterator[str]:
    """Whole lines, so that a program that waits for each answer gets it."""
    if sys.stdin is None:
        raise OlddogError(f"there is no query, and {_INPUT} is closed")
    stream = cast(io.BufferedReader, sys.stdin.buffer)
    pending = bytearray()
    while chunk := stream.read1(_BATCH_BYTES):
        pending += chunk
        if b"\0" in chunk or pending.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            pending += stream.read()  # UTF-16 cannot be cut at the byte of a line end
        elif b"\n" in chunk:
            end = pending.rindex(b"\n") + 1
            yield decode_text(bytes(pending[:end]), _INPUT)
            del pending[:end]
    yield decode_text(bytes(pending), _INPUT)
