"""The generated reference says what `--help` says."""

import re

import pytest

from olddog.cli import COMMANDS
from tests.support import ROOT
from tools.command_reference import PAGE, page, parser_of


@pytest.mark.parametrize("columns", ["40", "200"])
def test_the_page_is_not_stale(monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", columns)
    assert PAGE.read_text(encoding="utf-8") == page(), "run `make docs`"


@pytest.mark.parametrize("command", COMMANDS)
def test_every_flag_in_the_usage_is_on_the_page(command):
    section = PAGE.read_text(encoding="utf-8").split(f"\n## {command}\n")[1].split("\n## ")[0]
    flags = re.findall(r"--[a-z-]+", parser_of(command).format_usage())
    assert [flag for flag in flags if flag not in section] == []


def test_the_page_names_no_folder_of_this_machine():
    assert f"{ROOT}/" not in page()
