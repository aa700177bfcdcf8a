"""`olddog check`: a table's gaps, overlaps and dead rows, and its owner's expected answers."""

import argparse
import json
import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from olddog_implants.audit.check.cases import Cases, run_cases
from olddog_implants.audit.check.findings import Finding, Report, check
from olddog_implants.audit.labels import printable
from olddog_implants.compiler.compile import check_node_limit, compile_source
from olddog_implants.compiler.source import Source
from olddog_implants.errors import OlddogError
from olddog_implants.loading import is_compiled, load, open_source
from olddog_implants.schema.declaring import declare
from olddog_implants.sources.tables.hits.source import FORBIDDING, RuleSource

from ..options.declarations import add_declaration_options, declaration_options
from ..options.source import add_node_limit, add_source_options, source_options

# For each kind of finding, in the order of printing, what one and what several are called.
_NOUNS = {
    "case": ("failed case", "failed cases"),
    "overlap": ("overlap", "overlaps"),
    "dead": ("dead row", "dead rows"),
    "gap": ("gap", "gaps"),
    "fallback": ("fallback row", "fallback rows"),
}
_FALLBACKS_SHOWN = 3

_log = logging.getLogger("olddog.check")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source", help="a table, a manifest or a DMN model; with --cases, also an .implant file"
    )
    parser.add_argument(
        "--cases", type=Path, metavar="FILE", help="a table of queries and their expected answers"
    )
    parser.add_argument(
        "--allow",
        action="append",
        default=[],
        choices=("gap", "overlap", "dead"),
        help="list findings of this kind, but do not fail for them; repeatable",
    )
    parser.add_argument(
        "--examples",
        type=int,
        default=20,
        metavar="N",
        help="how many findings of each kind to show (default: 20)",
    )
    parser.add_argument("--json", action="store_true", help="print every finding as JSON")
    add_node_limit(parser)
    add_declaration_options(parser)
    add_source_options(parser)


def run(options: argparse.Namespace) -> int:
    check_node_limit(options.node_limit)
    if options.examples < 0:
        raise OlddogError(f"--examples cannot be {options.examples}")
    report, cases = _examine(options)
    for warning in cases.warnings if cases else ():
        _log.warning("warning: %s", warning)
    findings = (cases.findings if cases else []) + (report.findings if report else [])
    more_gaps = bool(report and report.more_gaps)
    if options.json:
        facts = {"findings": list(map(asdict, findings)), "more_gaps": more_gaps}
        print(json.dumps(facts | {"cases": cases.count if cases else 0}, indent=2))
    else:
        lines = [*_finding_lines(findings, options.examples), *_summary(report, cases)]
        print(*map(printable, lines), sep="\n")
    fails = any(finding.kind not in ("fallback", *options.allow) for finding in findings)
    return int(fails or (options.cases is not None and cases is None))


def _examine(options: argparse.Namespace) -> tuple[Report | None, Cases | None]:
    given = source_options(options)
    if is_compiled(Path(options.source)):
        if options.cases is None:
            raise OlddogError(f"{options.source} holds no rows: check its source, or give --cases")
        return None, run_cases(load(options.source), options.cases, given)
    source = open_source(options.source, **given)
    declared = declaration_options(options, source.schema)
    source.declarations = declare(source.schema, declared, source.declarations)
    warnings = source.warnings()  # before a build adds the dead rows
    if source.strict and warnings:
        raise OlddogError(f"--strict: {warnings[0]}")
    report = check(source, options.node_limit)
    if options.cases is None:
        for warning in warnings:
            _log.warning("warning: %s", warning)
        return report, None
    if _breaks_its_policy(source, report):
        _log.warning("the cases are not run, since the table breaks its hit policy")
        return report, None
    implant = compile_source(source, node_limit=options.node_limit)
    return report, run_cases(implant, options.cases, given)


def _breaks_its_policy(source: Source, report: Report) -> bool:
    forbids = isinstance(source, RuleSource) and source.policy in FORBIDDING
    return forbids and any(finding.kind == "overlap" for finding in report.findings)


def _finding_lines(findings: list[Finding], examples: int) -> Iterator[str]:
    for kind in _NOUNS:
        found = [finding for finding in findings if finding.kind == kind]
        most = min(examples, _FALLBACKS_SHOWN) if kind == "fallback" else examples
        for finding in found[:most]:
            yield from _lines(finding)
            yield ""


def _lines(finding: Finding) -> Iterator[str]:
    places = [row.place for row in finding.rows]
    match finding.kind:
        case "case":
            yield f"failed case: {places[0]}"
        case "gap":
            yield f"gap: no row covers {finding.region}"
        case "overlap":
            yield "overlap: two rows match one query"
        case "fallback":
            yield "note: the second row is a fallback for the first, which lies inside it"
        case "dead" if finding.query:
            yield "dead row: the second never counts, since rows such as the first take its queries"
        case "dead":
            yield "dead row: it matches no query"
    if finding.query is not None:
        yield f"  query: {finding.query}"
    if finding.kind == "case":
        yield from (f"  expected: {finding.expected}", f"  answered: {finding.actual}")
    else:
        yield from (f"  {row.place}: {row.cells}" for row in finding.rows)


def _summary(report: Report | None, cases: Cases | None) -> Iterator[str]:
    if report:
        counts = Counter(finding.kind for finding in report.findings)
        gaps = "more than " * report.more_gaps + _counted(counts["gap"], "gap")
        overlaps, dead, fallbacks = (
            _counted(counts[k], k) for k in ("overlap", "dead", "fallback")
        )
        yield f"{gaps}, {overlaps}, {dead}" + f"; {fallbacks}" * bool(counts["fallback"])
    if cases:
        yield f"{cases.count - len(cases.findings):,} of {cases.count:,} cases pass"


def _counted(count: int, kind: str) -> str:
    return f"{count:,} {_NOUNS[kind][count != 1]}" if count else f"no {_NOUNS[kind][1]}"
