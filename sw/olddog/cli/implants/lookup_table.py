"""`olddog lookup --table`, apart so that a plain lookup does not import the readers of tables."""

import argparse
import logging
import os
from pathlib import Path

from olddog_implants.errors import OlddogError
from olddog_implants.loading import compile, load
from olddog_implants.queries.sheets.answers import AnsweredTable
from olddog_implants.queries.sheets.safe_csv import csv_text
from olddog_implants.sources.tables.formats import SUFFIXES
from olddog_implants.sources.tables.read.options import TableOptions
from olddog_implants.support.files import write_atomically

from ..options.source import source_options

_HOW_IT_WAS_SAVED = ("header", "header_line", "separator", "encoding", "sheet", "decimal", "dates")

_log = logging.getLogger("olddog.lookup")


def answer_table(options: argparse.Namespace, faults_explained: int) -> int:
    if options.queries:
        raise OlddogError("give either queries or --table, and not both")
    output = None if options.output is None else _output(options)
    for_rules = source_options(options)
    saved = {name: for_rules.pop(name) for name in _HOW_IT_WAS_SAVED if name in for_rules}
    if saved and for_rules:
        flag = "--" + next(iter(saved)).replace("_", "-")
        raise OlddogError(
            f"{flag} could be meant for {options.implant} or for {options.table}; "
            f"compile {options.implant} first"
        )
    implant = compile(options.implant, **for_rules) if for_rules else load(options.implant)
    table = AnsweredTable(implant, Path(options.table), TableOptions.checked(saved))
    text = csv_text(table.lines(), "\t" if output and output.suffix.lower() == ".tsv" else ",")
    if output:
        write_atomically(output, text.encode(errors="replace"))
    else:
        print(text, end="")
    faults = list(table.faults())
    for line, fault in faults[:faults_explained]:
        _log.warning("%s:%d: %.300s", options.table, line, fault)
    if len(faults) > faults_explained:
        _log.warning("%s rows faulted in all", f"{len(faults):,}")
    return 1 if faults else 0


def _output(options: argparse.Namespace) -> Path:
    path = Path(options.output)
    if path.suffix.lower() in set(SUFFIXES) - {".csv", ".tsv"}:
        raise OlddogError(f"{path}: the answers are written as CSV, so name a .csv or .tsv file")
    for given in options.table, options.implant:
        if os.path.isfile(path) and os.path.isfile(given) and path.samefile(given):
            raise OlddogError(f"-o would overwrite {given}; name another file")
    return path
