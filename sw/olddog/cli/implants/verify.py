"""`olddog verify`: a proof that an implant equals its source, or a counterexample."""

import argparse
from contextlib import suppress

from olddog_implants.audit.describe_fields import schema_changes
from olddog_implants.audit.diff.diff import compare
from olddog_implants.audit.labels import answer_label, printable
from olddog_implants.audit.verify import Counterexample, find_counterexample
from olddog_implants.compiler.compile import check_node_limit
from olddog_implants.compiler.source import Source
from olddog_implants.errors import OlddogError
from olddog_implants.implant import Implant
from olddog_implants.loading import compile, is_ready, load
from olddog_implants.schema.notation import dotted
from olddog_implants.schema.terms import query_label

from ..options.source import (
    add_node_limit,
    add_source_options,
    load_implant,
    reopen_source,
    source_has_changed,
)
from .diff import difference_lines


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("implant", help="an .implant file, a source or a bundled name")
    parser.add_argument(
        "source",
        nargs="?",
        help="a manifest, a table, a logic file or a bundled name "
        "(default: the file that the implant names, if it is beside it)",
    )
    add_node_limit(parser)
    add_source_options(parser)


def run(options: argparse.Namespace) -> int:
    check_node_limit(options.node_limit)
    name = options.implant
    implant = load(name) if is_ready(name) else load_implant(name, options)
    source = reopen_source(implant, name, options.source, options)
    lines = _faults(implant, source, options.node_limit)
    status = 1 if lines else 0
    if not lines:
        lines = [
            f"verified: {name} equals its source at all {1 << implant.schema.input_bits:,} "
            f"addresses, of which {implant.facts:,} are covered; fields and vocabularies agree"
        ]
    if source_has_changed(implant, source):
        lines += ["", "The source's hash differs from the one that the implant was compiled from."]
    print(*map(printable, lines), sep="\n")
    return status


def _faults(implant: Implant, source: Source, node_limit: int) -> list[str]:
    if changes := schema_changes(implant.schema, source.schema):
        lines = ["NOT EQUAL: the fields differ (implant → source):"]
        lines += [f"  {change}" for change in changes]
        # The verdict stands even if the two cannot be compared by meaning.
        with suppress(OlddogError):
            recompiled = compile(source, node_limit=node_limit)
            difference = compare(implant, recompiled, examples=1, node_limit=node_limit)
            lines += ["", "By named query (- implant, + source):", *difference_lines(difference)]
        return lines
    found = find_counterexample(implant.diagram, source, node_limit)
    return _counterexample_lines(implant, source, found) if found else []


def _counterexample_lines(implant: Implant, source: Source, found: Counterexample) -> list[str]:
    schema, rule = implant.schema, source.explain(found.address)
    query, readings = query_label(schema, found.address), (found.stored, found.expected)
    answers = [answer_label(schema, reading) for reading in readings]
    if not schema.is_wide:
        query = f"{dotted(found.address)}  {query}"
    if not schema.is_wide or answers[0] == answers[1]:
        words = (hex(word) if schema.is_wide else dotted(word) for word, _ in readings)
        answers = [f"{word}  {answer}" for word, answer in zip(words, answers, strict=True)]
    return [
        f"NOT EQUAL at {found.addresses:,} of {1 << schema.input_bits:,} addresses",
        f"counterexample: {query}",
        f"  implant: {answers[0]}",
        f"  source:  {answers[1]}",
        *(f"  rule:    {line}" for line in (rule.split("\n") if rule else ())),
        *([] if found.nameable else ["No named query reaches them: they hold codes with no name."]),
    ]
