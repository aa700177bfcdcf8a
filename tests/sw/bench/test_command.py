"""`olddog bench`, on groups that take no time."""

import json
import sys
from types import SimpleNamespace

import pytest

from olddog import bench
from olddog.bench.report import number
from olddog.bench.row import Disagreement, Row
from olddog.cli import main
from olddog_implants.support.extras import require

FAST = Row(
    what="fast $x$",
    value=52_340_000.5,
    unit="lookups/s",
    peer="slow",
    peer_value=17_000.4,
    ratio=3078.8,
    target="500 times",
    met=True,
)
LARGE = Row(what="large", value=6001, unit="clocks", target="at most 6,000", met=False)


def disagreeing():
    yield LARGE
    raise Disagreement("the peer says 7")


def lacking():
    require("this group", "bench", ["no_such_package"])
    yield FAST


def interrupted():
    yield FAST
    raise KeyboardInterrupt


@pytest.fixture(autouse=True)
def groups(monkeypatch):
    def offer(**measures):
        monkeypatch.setattr(bench, "GROUPS", {name: f"group_{name}" for name in measures})
        for name, measure in measures.items():
            monkeypatch.setitem(sys.modules, f"group_{name}", SimpleNamespace(measure=measure))

    offer(first=lambda: [FAST], second=lambda: [LARGE])
    return offer


def table(output):
    rows = [line.split("|")[1:-1] for line in output.splitlines() if line.startswith("|")]
    return [[cell.strip() for cell in row] for row in rows[2:]]


def test_every_group_reaches_the_table_the_json_and_the_plot(tmp_path, capsys):
    results, plot = tmp_path / "bench.json", tmp_path / "bench.svg"
    assert main(["bench", "--json", str(results), "--plot", str(plot)]) == 0
    output, written = capsys.readouterr().out, json.loads(results.read_text())
    assert table(output) == [
        ["fast $x$", "52.3 M lookups/s", "slow: 17,000", "3,080", "500 times", "met"],
        ["large", "6,001 clocks", "", "", "at most 6,000", "missed"],
    ]
    assert written["rows"] == [{"group": "first", **vars(FAST)}, {"group": "second", **vars(LARGE)}]
    assert output.startswith(written["machine"]["processor"] + ", ")
    assert "numpy" in written["machine"]["packages"]
    assert all(text in plot.read_text() for text in ("fast $x$", "3,080", "target missed"))


def test_only_the_named_groups_run_and_each_once(capsys):
    assert main(["bench", "second", "second"]) == 0
    assert [row[0] for row in table(capsys.readouterr().out)] == ["large"]


@pytest.mark.parametrize(
    ("measure", "status", "cause"),
    [(disagreeing, 1, "the peer says 7"), (lacking, 2, 'run pip install ".[bench]"')],
)
def test_a_group_that_fails_leaves_the_rest(groups, measure, status, cause, tmp_path, capsys):
    groups(bad=measure, good=lambda: [FAST])
    assert main(["bench", "--json", str(tmp_path / "out.json")]) == status
    said = capsys.readouterr()
    assert cause in said.err
    assert table(said.out)[-1][0] == FAST.what
    assert cause in json.loads((tmp_path / "out.json").read_text())["failures"]["bad"]


def test_an_interrupt_keeps_the_rows_so_far(groups, capsys):
    groups(only=interrupted)
    assert main(["bench"]) == 130
    assert len(table(capsys.readouterr().out)) == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["first", "third"], "there is no group 'third'; choose first, second"),
        (["--plot", "bench.gif"], "ends in .svg, .png, .pdf"),
        (["--json", "nowhere/bench.json"], "there is no folder nowhere"),
        (["--json", "."], "it is a folder"),
    ],
)
def test_wrong_usage_is_refused_before_measuring(arguments, cause, capsys):
    assert main(["bench", *arguments]) == 2
    said = capsys.readouterr().err
    assert cause in said
    assert "measuring" not in said


def test_counts_are_exact_and_other_numbers_have_three_figures():
    values = [5999, 0.012345, 1.0, 99.96, 1234.5, 4.256e6]
    assert list(map(number, values)) == ["5,999", "0.0123", "1", "100", "1,230", "4.26 M"]
