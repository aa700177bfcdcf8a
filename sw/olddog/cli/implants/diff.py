"""`olddog diff`: which answers differ between two implants."""

import argparse
import json
from dataclasses import asdict

from olddog_implants.audit.describe_declarations import declaration_changes
from olddog_implants.audit.describe_fields import schema_changes
from olddog_implants.audit.diff.diff import Difference, compare
from olddog_implants.audit.labels import printable
from olddog_implants.compiler.compile import check_node_limit
from olddog_implants.errors import OlddogError
from olddog_implants.implant import Implant
from olddog_implants.loading import compile, is_ready, load, open_source

from ..options.source import add_node_limit, add_source_options, reopen_source, source_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", help="an .implant file, a source or a bundled name")
    parser.add_argument("new", help="likewise")
    parser.add_argument(
        "--examples", type=int, default=10, metavar="N", help="how many to show (default: 10)"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_node_limit(parser)
    add_source_options(parser)


def run(options: argparse.Namespace) -> int:
    check_node_limit(options.node_limit)
    if options.examples < 0:
        raise OlddogError(f"--examples cannot be {options.examples}")
    old, new = _load_both(options)
    difference = compare(old, new, examples=options.examples, node_limit=options.node_limit)
    layout = schema_changes(old.schema, new.schema)
    declared = []
    # A table or a logic file has no place for declarations, so it has not dropped any.
    if all(is_ready(name) or name.lower().endswith(".toml") for name in (options.old, options.new)):
        declared = declaration_changes(old.declarations, new.declarations)
    if options.json:
        facts = {"changed": difference.total, **asdict(difference), "layout": layout}
        print(json.dumps(facts | {"declarations": declared}, indent=2))
    else:
        lines = difference_lines(difference)
        if layout:
            lines += [
                "",
                "The fields differ, so this compares named queries, not dotted addresses:",
            ]
            lines += [f"  {change}" for change in layout]
        if declared:
            lines += ["", "The declarations differ:", *(f"  {change}" for change in declared)]
        print(*map(printable, lines), sep="\n")
    return 1 if difference.total or declared else 0


def difference_lines(difference: Difference) -> list[str]:
    if not difference.total:
        return ["0 addresses changed: every answer is the same"]
    lines = [
        f"{difference.total:,} address{'es' * (difference.total > 1)} changed: "
        f"{difference.altered:,} with another answer, {difference.added:,} newly answered, "
        f"{difference.removed:,} no longer answered"
    ]
    for example in difference.examples:
        lines += ["", example.query, f"  - {example.before}", f"  + {example.after}"]
    return lines


def _load_both(options: argparse.Namespace) -> tuple[Implant, Implant]:
    """A table with no manifest is read as the other implant's was, and with the options given."""
    names = [options.old, options.new]
    implants = {name: load(name) for name in names if is_ready(name)}
    other = next(iter(implants.values()), None)
    for name in names:
        if name not in implants:
            if other:
                source = reopen_source(other, name, name, options)
            else:
                source = open_source(name, **source_options(options))
            implants[name] = compile(source, node_limit=options.node_limit)
    return implants[options.old], implants[options.new]
