"""Writes docs/reference/commands.md from the commands' own help. `make docs` runs it.

The text is laid out here and not by argparse, whose layout depends on the terminal's width and
changes between Python versions.
"""

import argparse
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn
from unittest import mock

from olddog.cli import COMMANDS, main

PAGE = Path(__file__).resolve().parents[1] / "docs" / "reference" / "commands.md"

_WIDTH = 96
_HELP_COLUMN = 28
_INTRODUCTION = """\
# Commands

<!-- `make docs` generates this page. To change it, edit the command's help. -->

This page holds what `olddog COMMAND --help` prints for each command.
[The command line](command-line.md) explains what the commands share, and names each one's guide.
"""


class _ParserBuilt(Exception):
    def __init__(self, parser: argparse.ArgumentParser) -> None:
        self.parser = parser


def parser_of(command: str) -> argparse.ArgumentParser:
    """The very parser whose help `olddog COMMAND --help` would print."""

    def intercept(parser: argparse.ArgumentParser) -> NoReturn:
        raise _ParserBuilt(parser)

    try:
        with mock.patch.object(argparse.ArgumentParser, "print_help", intercept):
            main([command, "--help"])
    except _ParserBuilt as built:
        return built.parser
    raise RuntimeError(f"olddog {command} --help printed no help")


def page() -> str:
    return "\n".join([_INTRODUCTION, *map(_section, COMMANDS)])


def _section(command: str) -> str:
    parser = parser_of(command)
    actions = [
        action
        for action in parser._actions
        if action.dest != "help" and action.help != argparse.SUPPRESS
    ]
    positional = [action for action in actions if not action.option_strings]
    options = [action for action in actions if action.option_strings]
    usage = [parser.prog, *(_invocation(option) for option in options if option.required)]
    usage += ["[OPTIONS]"] if options else []
    usage += map(_values, positional)
    entries = [line for action in positional + options for line in _entry(action)]
    summary = parser.description or ""
    sentence = textwrap.fill(f"{summary[:1].upper()}{summary[1:]}.", _WIDTH)
    lines = [f"## {command}", "", sentence, "", "```text", " ".join(usage), "", *entries, "```", ""]
    return "\n".join(lines)


def _entry(action: argparse.Action) -> Iterator[str]:
    head = f"  {_invocation(action)}"
    explanation = (action.help or "") % vars(action)
    lines = textwrap.wrap(explanation, _WIDTH - _HELP_COLUMN, break_on_hyphens=False)
    if lines and len(head) + 2 <= _HELP_COLUMN:
        head = head.ljust(_HELP_COLUMN) + lines.pop(0)
    yield head
    yield from (" " * _HELP_COLUMN + line for line in lines)


def _invocation(action: argparse.Action) -> str:
    if not action.option_strings:
        return _placeholder(action)
    return f"{', '.join(action.option_strings)} {_values(action)}".rstrip()


def _values(action: argparse.Action) -> str:
    name = _placeholder(action)
    if isinstance(action.nargs, int):
        return " ".join([name] * action.nargs)
    repeated = {"?": f"[{name}]", "*": f"[{name} ...]", "+": f"{name} [{name} ...]"}
    return repeated.get(action.nargs or "", name)


def _placeholder(action: argparse.Action) -> str:
    if action.metavar:
        return str(action.metavar)
    if action.choices:
        return "{" + ",".join(map(str, action.choices)) + "}"
    return action.dest.upper()


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
