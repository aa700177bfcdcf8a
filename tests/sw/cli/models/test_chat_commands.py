"""`olddog chat` and `olddog demo`. One test runs a real model; the others say what they use."""

import io

import pytest

from olddog import Chat, Implant, Socket
from olddog.cli import main
from olddog.llm import open_model
from tests.support.models.scripted_model import END, ScriptedModel

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def test_the_real_model_is_forced_by_the_rtl():
    """Whichever query the model chooses, the implant's answer to it must follow."""
    implant = Implant.load("tutorial")
    with Socket(implant, device="verilator") as socket:
        chat = Chat(socket, open_model(SMALL_MODEL, threads=1), max_tokens=60)
        turn = chat.say("What is the next room for room Elevator with Missiles?")
    asked, forced, *rest = turn.spans
    assert (asked.forced, forced.forced) == (False, True)
    terms = dict(term.split(": ") for term in turn.answers[0].query.split("; "))
    assert terms["room"].lower() in asked.text.lower()
    truth = implant.ask(room=terms["room"], items=terms["items"].split(", "))
    assert forced.text == f" ⟦next: {truth['next']}; gain: {', '.join(truth['gain']) or 'none'}⟧"
    assert turn.answers[0].clocks > 0
    assert rest, "the model goes on after the forced text"


@pytest.fixture
def script(monkeypatch):
    def use(*tokens):
        model = ScriptedModel(*tokens)
        monkeypatch.setattr("olddog.cli.options.model.open_model", lambda *_, **__: model)
        return model

    return use


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_each_piped_line_is_a_turn_for_a_scripted_model(script, monkeypatch, capsys, encoding):
    model = script("One.", END, "Two.")
    data = "Café?\r\n\r\nThé?".encode(encoding)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert main(["chat", "-i", "tutorial", "--hide-socket"]) == 0
    assert capsys.readouterr().out == "One.\nTwo.\n"
    said = [message.content.split("\n")[-1] for message in model.calls[-1][0][-3:]]
    assert said == ["Café?", "One.", "Thé?"]


def test_the_demo_shows_a_scripted_models_mistake_as_it_is(script, capsys):
    model = script("⟦state⟧ →", " You are on Mars.")
    assert main(["demo", "tutorial", "--llm", "scripted"]) == 0
    out = capsys.readouterr().out
    assert "⟦state⟧ → ►⟦room: Construction Zone; items: none⟧◄ You are on Mars." in out
    for fact in ("scripted", "verilator", f"{Implant.load('tutorial').facts:,} facts", " clocks"):
        assert fact in out
    assert model.calls[0][1] == b""


def test_the_demo_fails_if_a_scripted_model_never_asks(script, capsys):
    script("⟦next: Parlor; gain: none⟧")
    assert main(["demo", "tutorial", "--device", "model"]) == 1
    assert "never asked" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Hi"], "needs an implant"),
        (["-i", "tutorial", " "], "prompt is empty"),
        (["-i", "tutorial", "--llm", "ftp://127.0.0.1/v1", "Hi"], "is not a URL"),
        (["-i", "tutorial", "--llm", "./no/such/folder", "Hi"], "neither a folder nor"),
        (["-i", "tutorial", "--llm", __file__, "Hi"], "is not a model"),
    ],
)
def test_wrong_usage_is_explained(capsys, arguments, message):
    assert main(["chat", *arguments]) == 2
    assert message in capsys.readouterr().err
