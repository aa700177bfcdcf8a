"""What `olddog compile` shows for a table with no options."""

import re
import shlex
from pathlib import Path
from typing import Any

from olddog_implants.sources.tables.proposal import Proposal

_FLAGS = {"ranges": "--range", "types": "--type", "units": "--unit"}
_COLUMNS_SHOWN = 40
_WIDEST_CELL = 24


def proposal_text(proposal: Proposal) -> str:
    sheet = f", sheet {proposal.sheet!r}" if proposal.sheet else ""
    has_header = proposal.header_line and "header" not in proposal.options
    header = f"its header on line {proposal.header_line}" if has_header else "no header"
    columns = [
        [_short(column.header), column.role, column.kind, " | ".join(map(_short, column.examples))]
        for column in proposal.columns[:_COLUMNS_SHOWN]
    ]
    guesses = [[_arguments(guess.option, guess.value), guess.reason] for guess in proposal.guesses]
    problems = [f"warning: {warning}" for warning in proposal.warnings]
    problems += [f"still to settle: {proposal.refusal}"] if proposal.refusal else []
    manifest = _quoted(_as_argument(Path(proposal.file).stem + ".toml"))
    paragraphs = [
        [f"{proposal.file}{sheet} has {proposal.rows:,} rows, and {header}."],
        _aligned([["column", "role", "kind", "cells"], *columns]),
        ["These options are guesses:", *_aligned(guesses)],
        problems,
        ["Nothing was written. If the guesses are right, run:", f"  {command(proposal)}"],
        [f"To keep the layout in a manifest, add --write-manifest {manifest}."],
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)


def command(proposal: Proposal) -> str:
    options = (_arguments(option, value) for option, value in proposal.options.items())
    return " ".join(["olddog compile", _quoted(_as_argument(proposal.file)), *options])


def _as_argument(file: str) -> str:
    return f"./{file}" if file.startswith("-") else file


def _arguments(option: str, value: Any) -> str:
    flag = _FLAGS.get(option, "--" + option.replace("_", "-"))
    if value is True:
        return flag
    texts = (
        [f"{field}={_listed(each)}" for field, each in value.items()]
        if isinstance(value, dict)
        else [_listed(value)]
    )
    # After a blank, a value that starts with a dash would be taken for a flag.
    return " ".join(flag + ("=" if text[0] == "-" else " ") + _quoted(text) for text in texts)


def _listed(value: Any) -> str:
    """A comma in a name is escaped. A blank, which no name counts, disarms a backslash."""
    if not isinstance(value, list):
        return str(value)
    return ",".join(re.sub(r"\\(?=,|$)", r"\\ ", name).replace(",", "\\,") for name in value)


def _quoted(text: str) -> str:
    """For a POSIX shell. A terminal would act on a control character, so that is spelled out."""
    if text.isprintable():
        return shlex.quote(text)
    data = text.encode(errors="surrogateescape").decode("latin-1")
    return "$'" + re.sub(r"[^ -&(-\[\]-~]", lambda byte: f"\\x{ord(byte[0]):02x}", data) + "'"


def _short(text: str) -> str:
    text = text if text.isprintable() else repr(text)[1:-1]
    return text if len(text) <= _WIDEST_CELL else text[: _WIDEST_CELL - 1] + "…"


def _aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
