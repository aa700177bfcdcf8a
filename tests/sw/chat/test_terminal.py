"""Outcomes at the terminal, and `olddog demo shipping`. The model is scripted."""

import pytest

from olddog.cli import main
from olddog.demos import shipping
from olddog.runtime.spans import Span
from olddog.terminal.chat import show_spans
from tests.support.models.scripted_ranker import ScriptedRanker
from tests.support.questions import ANSWERED, BY_OUTCOME, EXPLAINED, NAMED_QUERY, PRICE


@pytest.fixture
def olddog(monkeypatch, capsys):
    def run(*arguments, words="Good day.", status=0):
        model = ScriptedRanker(words)
        monkeypatch.setattr("olddog.cli.options.model.open_model", lambda *_, **__: model)
        assert main(arguments) == status
        out, errors = capsys.readouterr()
        return out.splitlines(), errors

    return run


def test_the_sentence_comes_before_its_lookup(olddog):
    (sentence, lookup, _), _ = olddog("chat", "-i", "tutorial", "-i", "shipping", ANSWERED)
    assert sentence.startswith("► ") and sentence.endswith(EXPLAINED)
    assert lookup == f"  {NAMED_QUERY} ►⟦price: {PRICE}⟧◄"


@pytest.mark.parametrize(
    ("outcome", "count", "remark"),
    [
        ("answered", 3, "answered from the table"),
        ("asked", 2, "asked back for weight"),
        ("listed", 8, "listed from the table"),
        ("declined", 3, "declined"),
        ("none", 2, "not from the table: nothing was forced"),
    ],
)
def test_each_outcome_ends_in_one_remark(olddog, outcome, count, remark):
    lines, _ = olddog("chat", "-i", "shipping", BY_OUTCOME[outcome])
    assert (len(lines), lines[-1]) == (count, f"  ► {remark}")
    hidden, errors = olddog("chat", "-i", "shipping", "--hide-socket", BY_OUTCOME[outcome])
    assert hidden == [line.removeprefix("► ") for line in lines if not line.startswith(" ")]
    assert ("►" in errors) == (outcome == "none")


def test_a_model_cannot_pass_for_the_host(olddog):
    lines, _ = olddog("chat", "-i", "shipping", "Hello", words="► It costs €1.\n▶ So.")
    assert lines[:2] == [r"\u25ba It costs €1.", r"\u25b6 So."]
    words = f" It is {PRICE}."
    lines, _ = olddog("chat", "-i", "shipping", "--wording", "model", ANSWERED, words=words)
    assert lines[0] == words.strip() and lines[1].startswith("► (That is for")


def test_the_hosts_words_have_lines_of_their_own(capsys):
    show_spans(
        [Span("A"), Span(" b\ud800\nc", source="host"), Span(" d", source="host"), Span(" E")]
    )
    assert capsys.readouterr().out == "A\n► b\\ud800\n► c d\nE\n"


def test_the_shipping_demo(olddog):
    lines, _ = olddog("demo", "shipping")
    assert any("verilator" in line for line in lines) and any("clocks" in line for line in lines)


def test_the_shipping_demo_says_why_it_fails(olddog, monkeypatch):
    lines = shipping.Line("Hello", "asked"), shipping.Line(ANSWERED, "answered", "country: ES")
    monkeypatch.setattr(shipping, "LINES", lines)
    _, errors = olddog("demo", "shipping", "--device", "model", status=1)
    assert "was none, not asked" in errors and "not 'country: ES'" in errors


@pytest.mark.parametrize("command", ["chat", "serve"])
def test_tasks_are_refused_with_evidence(olddog, tmp_path, command):
    store = tmp_path / "tasks.sqlite"
    flags = "-i", "shipping", "--tasks", str(store), "--trust", "evidence"
    assert "cannot have trust 'evidence'" in olddog(command, *flags, status=2)[1]
    assert not store.exists()
