"""The tables of table_cases.toml, through the command line."""

import shlex
import tomllib
from pathlib import Path

import pytest

from tests.compatibility.support import command

CASES = tomllib.loads(Path(__file__).with_name("table_cases.toml").read_text("utf-8"))


def wrong_answers(implant, asks):
    answers = {query: command("lookup", implant, query).out.strip() for query in asks}
    return {
        query: answer
        for query, answer in answers.items()
        if not (answer.startswith("!") if asks[query] == "!" else answer == asks[query])
    }


@pytest.mark.parametrize("name", CASES)
def test_a_table_is_understood_or_its_user_is_told(name, tmp_path, monkeypatch):
    case = CASES[name]
    monkeypatch.chdir(tmp_path)
    Path("t.csv").write_text(case["table"], "utf-8")
    compiling = ["compile", "t.csv", *shlex.split(case["options"])]
    ran = command(*compiling, "--write-manifest", "saved.toml")
    if "or_says" in case and (ran.status or wrong_answers("t.implant", case["asks"])):
        assert case["or_says"] in ran.err
        strictly = command(*compiling, "--strict", "-o", "strict.implant")
        assert strictly.status == 2 and not Path("strict.implant").exists()
        return
    assert ran.status == 0, ran.err
    assert not wrong_answers("t.implant", case["asks"])
    assert not wrong_answers("saved.toml", case["asks"])
    assert command("verify", "t.implant").status == 0
