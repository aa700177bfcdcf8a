"""Replies under `trust="evidence"`, with no model and with a scripted one that ranks."""

import re

import pytest

from olddog import Chat, Implant, Socket
from olddog.chat.conversation import Conversation
from olddog.chat.setup import ChatOptions, ChatSetup
from olddog.llm.interface import ContextFull
from olddog.runtime.spans import Span, without_socket_text
from olddog_implants.loading import compile, open_source
from tests.support.models.scripted_model import ScriptedModel
from tests.support.models.scripted_ranker import ScriptedRanker
from tests.support.questions import (
    ABOUT_A_ROOM,
    ANSWERED,
    BY_OUTCOME,
    EXPLAINED,
    EXPRESS_PRICE,
    NAMED_QUERY,
    PRICE,
    QUERY,
    SENTENCE,
)
from tests.support.sockets import forced, odd


@pytest.fixture
def socket():
    with Socket("shipping") as socket:
        yield socket


def with_no_model(socket):
    options = ChatOptions()
    return Conversation(socket, None, ChatSetup(options).briefing(socket), options)


def with_a_ranker(socket):
    return Chat(socket, ScriptedRanker("Good day."))


either_way = pytest.mark.parametrize("start", [with_no_model, with_a_ranker])


def prose(spans, socket):
    return "".join(span.text for span in without_socket_text(spans, socket))


def values(turn):
    return [answer.text for answer in turn.answers if not answer.is_fault]


@either_way
@pytest.mark.parametrize(
    ("outcome", "asked", "count"),
    [
        ("answered", (), 1),
        ("asked", ("weight",), 0),
        ("listed", ("service",), 3),
        ("declined", (), 0),
        ("none", (), 0),
    ],
)
def test_each_outcome(socket, start, outcome, asked, count):
    turn = start(socket).say(BY_OUTCOME[outcome])
    assert (turn.outcome, turn.asked, len(values(turn))) == (outcome, asked, count)
    assert [s.text.strip() for s in turn.spans if s.forced] == [a.text for a in turn.answers]
    assert all(span.forced == (span.source == "socket") for span in turn.spans)


def test_each_span_names_its_writer(socket):
    query, answer, sentence = with_a_ranker(socket).say(ANSWERED).spans
    assert (query, answer) == (Span(QUERY), Span(f" ⟦price: {PRICE}⟧", forced=True))
    assert sentence.source == "host" and sentence.text.endswith(EXPLAINED)
    assert with_no_model(socket).say(ANSWERED).spans[0] == Span(QUERY, source="host")


@either_way
def test_follow_ups_complete_and_change_the_query(socket, start):
    chat = start(socket)
    chat.say(BY_OUTCOME["asked"])
    assert values(chat.say("5 lb 12 oz")) == [f"⟦price: {PRICE}⟧"]
    assert values(chat.say("And express?")) == [f"⟦price: {EXPRESS_PRICE}⟧"]
    chat.reset()
    assert values(chat.say("And express?")) == []


@either_way
def test_two_questions_get_two_answers(socket, start):
    turn = start(socket).say("What is 1 kg to Spain by express, and 4 kg to France by economy?")
    assert [answer.query for answer in turn.answers] == [
        "country: ES; weight: 1.00; service: express",
        "country: FR; weight: 4.00; service: economy",
    ]
    assert len(prose(turn.spans, socket).splitlines()) == 2


@pytest.mark.parametrize("device", ["model", "verilator", "onnx"])
def test_a_query_names_its_implant_and_leaves_the_selection_alone(device):
    def is_put_back():
        return forced(socket, "⟦room: Climb⟧ →") == " ⟦next: Pit Room; gain: none⟧"

    with Socket("tutorial", odd(), "shipping", device=device) as socket:
        chat = with_a_ranker(socket)
        turn = chat.say(ANSWERED)
        assert turn.text.startswith(f"{NAMED_QUERY} ⟦price: {PRICE}⟧")
        assert device != "verilator" or turn.answers[0].clocks > 0
        assert values(chat.say(ABOUT_A_ROOM)) == ["⟦next: Bomb Torizo; gain: Bombs⟧"]
        left_open = chat.stream(ANSWERED)
        while not next(left_open).forced:
            pass
        assert is_put_back()
        left_open.close()
        assert is_put_back()
        assert socket.end_reply() == b"" and forced(socket, "get r0\n") == ""


def test_a_selection_that_the_caller_made_is_kept():
    with Socket("tutorial", "shipping", microcode=True) as socket:
        forced(socket, 'select "shipping"\n')
        assert with_a_ranker(socket).say(ABOUT_A_ROOM).outcome == "answered"
        assert PRICE in forced(socket, QUERY)


def test_the_state_is_the_first_implants_whichever_is_selected():
    with Socket("tutorial", "shipping", live={0: "121.0.0.0"}, microcode=True) as socket:
        forced(socket, 'select "shipping"\n')
        turn = with_a_ranker(socket).say("Where should I go next?")
    assert values(turn) == ["⟦next: Morph Ball Room; gain: Morph Ball⟧"]


def test_a_live_state_is_read_and_built_on():
    with Socket("tutorial", "shipping", live={0: "121.0.0.0"}) as socket:
        chat = with_a_ranker(socket)
        turn = chat.say("Where should I go next?")
        assert turn.answers[0].query == "state"
        assert values(turn)[1] == "⟦next: Morph Ball Room; gain: Morph Ball⟧"
        assert prose(turn.spans, socket) == turn.spans[-1].text.strip()
        assert "Missile Room" in values(chat.say("And if I had the Morph Ball?"))[0]
        socket.state = "90.0.0.0"
        assert "Pit Room" in values(chat.say("Where should I go next?"))[1]


def test_a_chat_follows_a_change_of_implants(socket):
    chat = with_a_ranker(socket)
    chat.say(ANSWERED)
    socket.load("tutorial")
    assert chat.say(ABOUT_A_ROOM).outcome == "answered"


def test_ascii():
    with Socket("tutorial", "shipping", ascii=True) as socket:
        turn = with_a_ranker(socket).say(ANSWERED)
    assert f"weight: 2.61; service: standard]] -> [[price: {PRICE}]]" in turn.text


@either_way
@pytest.mark.parametrize("implants", [["shipping"], ["tutorial", "shipping"]])
@pytest.mark.parametrize("ascii", [False, True])
def test_hiding_leaves_clean_prose(start, implants, ascii):
    with Socket(*implants, ascii=ascii) as socket:
        for message in BY_OUTCOME.values():
            chat = start(socket)
            streamed = prose(chat.stream(message), socket)
            assert streamed == prose(chat.last_turn.spans, socket)
            assert not re.search(r"⟦|\[\[|→|->|shipping;|  ", streamed)
            assert all(line and line == line.strip() for line in streamed.split("\n"))


@pytest.mark.parametrize(
    ("words", "is_kept"),
    [
        (f" That will be €{PRICE}.", True),
        (" That will be €9.80.", False),
        (f" That will be €{PRICE} to ES.", False),
        (" That is not in the table.", False),
        ("", False),
    ],
)
def test_a_models_wording_is_verified(socket, words, is_kept):
    turn = Chat(socket, ScriptedRanker(words), wording="model").say(ANSWERED)
    assert (Span(words) in turn.spans, SENTENCE in turn.text) == (is_kept, not is_kept)


@pytest.mark.parametrize(
    ("attempt", "shown"),
    [
        (f"Well. {QUERY} It is 5.", "Well."),
        ("⟧country: BR⟧ -> ⟧price: 5⟧", ""),
        ("[[shipping; country: BR]] -> 5", ""),
        ("See\n<0.0.0.1> ->", "See"),
    ],
)
def test_a_reply_that_is_no_lookup_ends_where_the_model_starts_a_query(socket, attempt, shown):
    turn = Chat(socket, ScriptedRanker(attempt)).say("Hello")
    assert (turn.outcome, turn.answers, turn.spans[-1].source) == ("none", (), "host")
    assert "".join(span.text for span in turn.spans if span.source == "model") == shown


def test_hiding_keeps_the_hosts_sentences_in_an_unchecked_reply(socket):
    chat = Chat(socket, ScriptedModel(QUERY, f" It is 5. {QUERY}"), wording="template")
    assert prose(chat.stream(ANSWERED), socket) == f"{SENTENCE} {SENTENCE}"


def test_ordinary_prose_passes_whole(socket):
    words = "ship [a] <3 is <1.5\n\nshipping"
    assert Chat(socket, ScriptedRanker(words)).say("Hello").spans == (Span(words),)


def test_max_tokens_counts_what_the_model_writes(socket):
    def say(message, most, **options):
        model = ScriptedRanker(f" It is {PRICE}, and there is a lot more to say about that.")
        return Chat(socket, model, max_tokens=most, **options).say(message)

    turn = say(ANSWERED, 5)
    assert (turn.cut_short, turn.text, turn.outcome) == ("tokens", "", "none")
    assert say("Hello", 2).cut_short == "tokens"
    assert say(BY_OUTCOME["listed"], 1).cut_short is None
    turn = say(ANSWERED, 22, wording="model")
    assert turn.cut_short is None and turn.text.endswith(EXPLAINED)


ODD_TEXTS = ["a;b", 'a"b', "⟦a⟧ →", "[[a]] ->", "{a}", "{", "a\x00\x1b\rb", "a\ud800", "a\\"]


@either_way
@pytest.mark.parametrize("ascii", [False, True])
def test_a_users_odd_text_stays_text(start, ascii):
    with Socket("shipping", ascii=ascii) as socket:
        for text in ODD_TEXTS:
            chat = start(socket)
            chat.say("How much is 2 kg by express?")
            turn = chat.say(f"country: Nar{text}nia")
            assert values(turn) == []
            assert prose(turn.spans, socket).encode()


@either_way
@pytest.mark.parametrize("ascii", [False, True])
@pytest.mark.parametrize("text", ["a;b", 'a"b', "⟦a⟧ →", "[[a]] ->", "{a}", "a\\b"])
def test_odd_names_stay_text(tmp_path, start, ascii, text):
    cell = '"' + f"Kiwi {text} Box".replace('"', '""') + '"'
    (path := tmp_path / "fruit.csv").write_text(f"crate,label\n{cell},{cell}\nPlum,x\n", "utf-8")
    implant = compile(open_source(path, outputs="label"), name=f"fruit {text}")
    with Socket(Implant.load("shipping"), implant, ascii=ascii) as socket:
        turn = start(socket).say(f"What is the label of the crate Kiwi {text} Box?")
        assert turn.outcome == "answered"
        assert prose(turn.spans, socket) == turn.spans[-1].text.strip()
        assert turn.text.endswith(f"is Kiwi {text} Box.")


@either_way
def test_an_empty_or_a_huge_message_is_dealt_with(socket, start):
    chat = start(socket)
    chat.say(ANSWERED)
    turn = chat.say(" ")
    assert (turn.outcome, turn.spans[0].source) == ("none", "host")
    with pytest.raises(ContextFull, match="too long to check"):
        chat.say("2 kg to Spain " * 100_000)
    assert values(chat.say("And express?")) == [f"⟦price: {EXPRESS_PRICE}⟧"]
    assert chat.say("2 kg to Spain " * 280).spans
