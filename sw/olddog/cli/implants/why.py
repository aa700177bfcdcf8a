"""`olddog why`: an answer, and the rules behind it."""

import argparse
import logging
import os
from pathlib import Path

from olddog_implants import bundled
from olddog_implants.audit.labels import printable
from olddog_implants.compiler.source import Source
from olddog_implants.errors import OlddogError, QueryError
from olddog_implants.implant import Implant
from olddog_implants.loading import compile, is_ready, load, open_source
from olddog_implants.queries.lines import answer_queries, parse_query

from ..options.source import add_source_options, reopen_source, source_has_changed, source_options
from .lookup import explain_fault, query_batches

_log = logging.getLogger("olddog.why")
_RANKING = {"hit": "first", "threshold": None, "longest_prefix": None}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "olddog why [options] IMPLANT [SOURCE] [QUERY ...]"
    parser.add_argument(
        "implant", metavar="IMPLANT", help="an .implant file, a source or a bundled name"
    )
    parser.add_argument(
        "queries",
        nargs="*",
        metavar="QUERY",
        help="an address, or 'field: value; …' (default: one a line from standard input)",
    )
    parser.add_argument(
        "--source",
        help="what the implant was compiled from; it may also stand before the queries "
        "(default: the file that the implant names, if it is beside it)",
    )
    add_source_options(parser)


def run(options: argparse.Namespace) -> int:
    queries, source_name = list(options.queries), options.source
    if source_name is None and queries and _names_a_source(queries[0]):
        source_name = queries.pop(0)
    implant, source = _open(options, source_name)
    if source_has_changed(implant, source):
        _log.error(
            "%s has changed since %s was compiled, or is not its source: the hash differs, so it "
            "cannot explain the answers; compile it again, or compare them with `olddog verify`",
            source_name or source.provenance.get("source", source.name),
            options.implant,
        )
        return 1
    status = 0
    for texts in query_batches(queries):
        for text, answer in zip(texts, answer_queries(implant, texts), strict=True):
            if isinstance(answer, QueryError):
                status = 1
                explain_fault(text, answer)
            print(answer if isinstance(answer, str) else answer.fault)
            for line in _reason(implant, source, text).split("\n"):
                print(f"  {printable(line)}", flush=True)
    return status


def _names_a_source(argument: str) -> bool:
    if argument.replace(".", "").isdigit():
        return False
    # A mistyped file name should be reported as one, and a query always has a colon.
    like_a_file = ":" not in argument and Path(argument).suffix[1:2].isalpha()
    return like_a_file or argument in bundled.NAMES or os.path.isfile(argument)


def _open(options: argparse.Namespace, source_name: str | None) -> tuple[Implant, Source]:
    name = options.implant
    if source_name or is_ready(name):
        implant = load(name)
        source = reopen_source(implant, name, source_name, options)
        _check_ranking(implant, source)
        return implant, source
    source = open_source(name, **source_options(options))
    return compile(source), source


def _check_ranking(implant: Implant, source: Source) -> None:
    """Under another ranking of the rows, other rows would be named than those that answer."""
    then, now = (each.provenance.get("options") or {} for each in (implant, source))
    for option, default in _RANKING.items():
        if (then.get(option) or default) != (now.get(option) or default):
            flag = f"--{option.replace('_', '-')}"
            raise OlddogError(f"{implant.name} was not compiled with this {flag}; leave it out")


def _reason(implant: Implant, source: Source, text: str) -> str:
    try:
        address = parse_query(implant, text).address
    except QueryError:
        return "the query faults before any rule is tried"
    if not implant.diagram.read(address).covered:
        return "no rule covers it"
    return source.explain(address) or f"{source.name} computes this, and has no row to name"
