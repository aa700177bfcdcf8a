"""`olddog lookup`: one answer a line, with no socket."""

import argparse
import logging
from collections.abc import Iterator

from olddog_implants.errors import OlddogError, QueryError
from olddog_implants.queries.lines import answer_queries
from olddog_implants.support.standard_input import line_batches

from ..options.source import add_source_options, load_implant

_FAULTS_EXPLAINED = 20

_log = logging.getLogger("olddog.lookup")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("implant", help="an .implant file, a source or a bundled name")
    parser.add_argument(
        "queries",
        nargs="*",
        metavar="query",
        help="an address, or 'field: value; …' (default: one a line from standard input)",
    )
    parser.add_argument(
        "--table",
        metavar="FILE",
        help="answer each row of this table, whose header names the inputs",
    )
    parser.add_argument(
        "-o",
        dest="output",
        metavar="FILE.csv",
        help="where --table writes its rows with their answers (default: standard output)",
    )
    add_source_options(parser)


def run(options: argparse.Namespace) -> int:
    if options.table is not None:
        from .lookup_table import answer_table

        return answer_table(options, _FAULTS_EXPLAINED)
    if options.output is not None:
        raise OlddogError("-o goes with --table; to name a table's outputs, write --outputs")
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
        yield list(map(decoded, arguments))
    else:
        yield from line_batches()


def decoded(argument: str) -> str:
    """Under an ASCII locale, Python leaves the bytes of other letters undecoded."""
    return argument.encode(errors="surrogateescape").decode(errors="replace")
