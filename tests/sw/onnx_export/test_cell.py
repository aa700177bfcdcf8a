"""The recurrent cell on its own, against the Python model of the socket."""

from functools import cache

import numpy as np
import onnx
import pytest
from hypothesis import given, settings

import olddog
from olddog.onnx_export.cell import INTERRUPTION, Cell, cell_model
from olddog.runtime.socket import mounts_of
from olddog_hw.language.settings import Settings
from olddog_hw.language.syntax import MAX_LIVE_WORDS
from olddog_implants.schema.fields import Field, Vocabulary
from olddog_sim.onnx_core import interpreter
from olddog_sim.onnx_core.builder import open_session
from tests.sim.verilator.test_model_against_rtl import seeded, sentence
from tests.support import texts
from tests.support.grafts import STOP, TOKENS, encode
from tests.support.sockets import echo, odd, pairs, tutorial


@cache
def session_of(*implants, **options):
    model = cell_model(Cell(mounts_of(implants), Settings(**options), TOKENS, "the tokenizer"))
    onnx.checker.check_model(model, full_check=True)
    return open_session(model)


class Stream:
    def __init__(self, *implants, live=(), **options):
        self.session = session_of(*(implants or [tutorial()]), **options)
        self.state = np.zeros(self.session.get_inputs()[1].shape, np.int64)
        self.live = live

    def step(self, token):
        live = np.array(self.live, np.uint32).reshape(-1, 2)
        feed = {"token": np.array([token]), "state": self.state, "live": live}
        self.state, *results = self.session.run(None, feed)
        return tuple(each.item() for each in results)

    def say(self, tokens):
        """The text with what was forced. Forced tokens are fed back, as a decoder would."""
        said = b""
        for token in encode(tokens) if isinstance(tokens, str) else tokens:
            overwrite = True
            while overwrite:
                _, overwrite, token, accepted = self.step(token)
                said += TOKENS[accepted]
        return said.decode(errors="backslashreplace")


def test_an_answer_is_forced_a_token_a_step_by_longest_match():
    stream = Stream()
    *before, arrow = encode("⟨121.0.0.0⟩ →")
    assert [stream.step(token) for token in before] == [(False, False, -1, t) for t in before]
    answer = encode(" ⟨127.0.0.1⟩")
    assert len(answer) == 7
    assert stream.step(arrow) == (True, True, answer[0], arrow)
    # Whatever a sampler picks meanwhile is overwritten, a stop included.
    steps = [stream.step(token) for token in [STOP, 5, *answer[2:]]]
    following = [*answer[1:], -1]
    assert steps == [(False, n > 0, n, t) for t, n in zip(answer, following, strict=True)]
    assert stream.say(" ∋") == " ∋ ⟦Morph Ball Room⟧"


def test_longest_match_backs_off_from_a_longer_token_that_fails():
    stream = Stream()
    code = tutorial().schema.inputs[0].vocabulary.code("Missile Room")
    for token in encode(f"⟨{code}.0.0.0⟩ ∋"):
        *_, token, _ = stream.step(token)
    forced = []
    while token >= 0:
        forced.append(token)
        *_, token, _ = stream.step(token)
    assert forced == encode(" ⟦Missile Room⟧") and TOKENS.index(b"Missile") in forced


@pytest.mark.parametrize(
    ("tokens", "said"),
    [
        (encode("⟨8.0.0.0⟩ →\n\n"), "⟨8.0.0.0⟩ → ⟨10.0.0.0⟩"),
        (encode("⟨8.0.0.0⟩ → and"), "⟨8.0.0.0⟩ → ⟨10.0.0.0⟩"),
        (encode("⟨8.0.0.0⟩->>"), "⟨8.0.0.0⟩-> ⟨10.0.0.0⟩"),
        (encode("⟨8.0.0.0⟩→x"), "⟨8.0.0.0⟩→ ⟨10.0.0.0⟩"),
        (encode("get r0 the"), "get r0 ✨#0.0.0.0\n"),
        (encode("get r1\n\n"), "get r1\n✨#0.0.0.0\n"),
        ([*encode("get r1"), STOP], "get r1\n✨#0.0.0.0\n"),
        (encode("x →\n\n->> the"), "x →\n\n->> the"),
    ],
)
def test_a_token_that_runs_past_a_trigger_is_healed(tokens, said):
    assert Stream(microcode=True).say(tokens) == said


@pytest.mark.parametrize("ending", [STOP, len(TOKENS) + 7, INTERRUPTION])
def test_the_end_of_a_reply_forgets_all_but_the_registers(ending):
    stream = Stream(microcode=True)
    stream.say("set 5 r0\nget r0\nset 6 r0\n⟨8.0.0.0⟩")
    assert stream.step(ending) == (False, False, -1, ending)
    assert stream.say("→\nget r0 ") == "→\nget r0 ✨#0.0.0.5\n"


def test_live_words_are_read_at_each_step():
    stream = Stream()
    stream.say("⟦sta")
    stream.live = [(n, 0x5A000000) for n in reversed(range(MAX_LIVE_WORDS))]
    assert stream.say("te⟧ →") == "te⟧ → ⟦room: Climb; items: none⟧"
    stream.live = []
    assert stream.say("⟦state⟧ →") == "⟦state⟧ → ⟦!address⟧"
    stream.live = [(n, 0) for n in range(MAX_LIVE_WORDS + 1)]
    with pytest.raises(Exception, match="ScatterElements"):
        stream.say("⟦state⟧ →")


def test_the_ascii_notation():
    assert Stream(ascii=True).say("<8.0.0.0> -> -:") == "<8.0.0.0> -> <10.0.0.0> -: [[Parlor]]"


def test_the_state_has_room_for_the_longest_answer():
    names = {"⟦;" * 40 + str(bit): 1 << bit for bit in range(4)}
    implant = echo("long", Field("marks", 4, Vocabulary("marks", names, flags=True)))
    with olddog.Socket(implant, live={0: 15}) as socket:
        answer = socket.feed("⟦state⟧ →".encode()).forced.decode()
    assert Stream(implant, live=[(0, 15)]).say("⟦state⟧ →") == f"⟦state⟧ →{answer}"


def test_another_cells_state_starts_a_new_conversation():
    first, second = Stream(), Stream(limit=7)
    first.say("⟨8.0.0.0⟩")
    second.state = first.state
    assert (first.say("→"), second.say("→")) == ("→ ⟨10.0.0.0⟩", "→")


@pytest.mark.parametrize(("ascii", "opening"), [(False, "⟨"), (True, "<")])
def test_prose_does_not_enter_the_processors_loop(monkeypatch, ascii, opening):
    def trap(image, machine, symbols):
        machine, sent = interpreter.run(image, machine, symbols)
        return machine._replace(row=symbols[symbols.size()]), sent

    monkeypatch.setattr("olddog.onnx_export.cell.run", trap)
    stream = Stream(limit=8, ascii=ascii)
    assert stream.say("Go to the café: 127.0, (x).\n") == "Go to the café: 127.0, (x).\n"
    with pytest.raises(Exception, match="out of data bounds"):
        stream.say(opening)


@pytest.mark.parametrize(
    "options", [{}, {"ascii": True}, {"microcode": True, "limit": 50}], ids=str
)
@settings(max_examples=4)
@given(rng=seeded)
def test_random_texts_against_the_model(options, rng):
    implants = odd(), tutorial(), (pairs(), "9.0.0.0")
    with olddog.Socket(*implants, live={0: 0x3B123456}, **options) as socket:
        text = "⟦state⟧ →\n\n" + texts.relation(rng, odd())
        data = text.encode() + texts.damaged(rng, sentence(rng, socket.implants))[:150]
        tokens = encode(texts.partly_ascii(rng, data) if socket.ascii else data)
        replies = [(TOKENS[token], socket.feed(TOKENS[token])) for token in tokens]
    expected = b"".join(data[: reply.taken] + reply.forced for data, reply in replies)
    said = Stream(*implants, live=[(0, 0x3B123456)], **options).say(tokens)
    assert said == expected.decode(errors="backslashreplace")
