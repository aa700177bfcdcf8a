"""`olddog bench`"""

import argparse
import logging
from pathlib import Path

from olddog import bench
from olddog.bench.machine import Machine
from olddog.bench.report import Report, amount
from olddog.bench.row import Disagreement
from olddog.plots import check_outputs
from olddog_implants.errors import OlddogError
from olddog_implants.support.files import write_atomically

from . import WRONG_INPUT

_log = logging.getLogger("olddog.bench")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "groups", nargs="*", metavar="GROUP", help=f"of {', '.join(bench.GROUPS)} (default: all)"
    )
    parser.add_argument(
        "--json", type=Path, metavar="FILE.json", help="write the rows and the hardware here"
    )
    parser.add_argument("--plot", type=Path, metavar="FILE.svg", help="or .png or .pdf")


def run(options: argparse.Namespace) -> int:
    for group in options.groups:
        if group not in bench.GROUPS:
            raise OlddogError(f"there is no group {group!r}; choose {', '.join(bench.GROUPS)}")
    check_outputs(options.json, plot=options.plot)
    report = Report(Machine.here())
    try:
        statuses = [
            _measure(each, report) for each in dict.fromkeys(options.groups or bench.GROUPS)
        ]
    finally:
        # A run takes minutes, so Ctrl-C keeps the rows so far.
        _publish(report, options)
    return 1 if 1 in statuses else max(statuses)


def _measure(group: str, report: Report) -> int:
    """The group's exit status. One that fails leaves the others to run."""
    _log.info("measuring %s", group)
    try:
        for row in bench.measure(group):
            report.groups.setdefault(group, []).append(row)
            _log.info("  %s: %s", row.what, amount(row))
    except (Disagreement, OlddogError) as error:
        report.failures[group] = str(error)
        _log.error("olddog: %s", error)
        return 1 if isinstance(error, Disagreement) else WRONG_INPUT
    return 0


def _publish(report: Report, options: argparse.Namespace) -> None:
    if report.rows:
        print(f"{report.machine}\n\n{report.table()}")
    if options.json:
        write_atomically(options.json, report.json().encode())
    if options.plot and report.rows:
        report.plot(options.plot)
