"""The client for OpenAI-compatible servers, against scripted faults and a real llama-server."""

from contextlib import contextmanager
from itertools import islice

import pytest

from olddog import Chat, OlddogError, Socket, Span
from olddog.cli import main
from olddog.llm import open_model
from olddog.llm.interface import Job, Message, ModelError
from tests.support.models.scripted_server import DROP, STOP, ending, refusal, scripted_server
from tests.support.sockets import forced, tutorial

QUERY = ["⟦room: ", "Climb⟧", " → ⟦next: Atlantis⟧", STOP]
ANSWERED = "⟦room: Climb⟧ → ⟦next: Pit Room; gain: none⟧"
REST = [" Go", " down.", STOP]
WHOLE = f"{ANSWERED} Go down."


@contextmanager
def chatting(*scripts, owner="llamacpp", **options):
    with scripted_server(*scripts, owner=owner) as server, Socket(tutorial()) as socket:
        yield Chat(socket, open_model(server.url, **options)), server


def reply(*scripts, **options):
    with chatting(*scripts, **options) as (chat, server):
        return chat.say("Where to?"), server.requests


@pytest.mark.parametrize(
    ("owner", "last_role", "fields"),
    [
        ("llamacpp", "assistant", {"grammar"}),
        (
            "vllm",
            "assistant",
            {"continue_final_message", "add_generation_prompt", "structured_outputs"},
        ),
        ("sglang", "assistant", {"continue_final_message", "ebnf"}),
        ("library", "assistant", set()),
        ("organization_owner", "assistant", set()),
        ("openai", "user", set()),
    ],
)
def test_each_server_is_resumed_its_own_way_and_with_no_stop_string(owner, last_role, fields):
    turn, (first, second) = reply(QUERY, REST, owner=owner)
    assert turn.text == WHOLE
    resuming = {"grammar", "structured_outputs", "ebnf", "stop"}
    assert set(second) & {*resuming, "continue_final_message", "add_generation_prompt"} == fields
    assert "continue_final_message" not in first
    added = second["messages"][len(first["messages"]) :]
    assert added[0] == {"role": "assistant", "content": ANSWERED}
    assert added[-1]["role"] == last_role
    if owner == "vllm":
        assert (second["continue_final_message"], second["add_generation_prompt"]) == (True, False)
        assert second["structured_outputs"]["grammar"].startswith("root ::=")


@pytest.mark.parametrize(
    ("resume", "owner", "role"), [("turn", "vllm", "user"), ("prefill", "x", "assistant")]
)
def test_the_way_to_resume_can_be_chosen(resume, owner, role):
    _, requests = reply(QUERY, REST, owner=owner, resume=resume)
    assert requests[1]["messages"][-1]["role"] == role


@pytest.mark.parametrize("owner", ["organization_owner", "openai"])
@pytest.mark.parametrize("echo", [[ANSWERED], list(ANSWERED), ["\n", ANSWERED[:9], ANSWERED[9:]]])
def test_an_echo_of_the_prefill_is_dropped(owner, echo):
    turn, _ = reply(QUERY, [*echo[:-1], echo[-1] + " Go", " down.", STOP], owner=owner)
    assert (turn.text, len(turn.answers)) == (WHOLE, 1)


def test_a_second_query_that_starts_like_the_first_is_no_echo():
    turn, _ = reply(QUERY, [" ⟦room: ", "Parlor⟧ →"], [STOP])
    assert turn.text == f"{ANSWERED} ⟦room: Parlor⟧ → ⟦next: Climb; gain: none⟧"


@pytest.mark.parametrize("status", [400, 500])
def test_a_refused_prefill_becomes_a_new_turn_for_good(status):
    no = refusal(status, "Assistant response prefill is incompatible with enable_thinking.")
    refusals = [no] * (3 if status == 500 else 1)
    with chatting(QUERY, *refusals, ["Go down.", STOP], QUERY, REST) as (chat, server):
        assert [chat.say("Where to?").text for _ in range(2)] == [WHOLE, WHOLE]
    assert server.requests[-1]["messages"][-1]["role"] == "user"


@pytest.mark.parametrize("part", ["temperature", "grammar"])
def test_a_refused_option_is_left_out(part):
    turn, requests = reply(refusal(400, f"Unsupported value: '{part}'"), QUERY, REST)
    assert turn.text == WHOLE
    assert [part in request for request in requests] == [True, False, False]


def test_a_trigger_cancels_the_stream():
    with chatting([*QUERY[:-1], *[0.01, "more"] * 3000], REST) as (chat, server):
        assert chat.say("Where to?").text == WHOLE
        assert server.cancelled.wait(20)


def test_empty_chunks_and_thoughts_are_skipped():
    empty = [b": ping\n\n", {}, {"choices": []}, {"choices": None}, {"choices": [{}]}, ""]
    thought = {"choices": [{"delta": {"content": None, "reasoning_content": "⟦room: Parlor⟧ →"}}]}
    turn, requests = reply([*empty, thought, QUERY[0], *empty, *QUERY[1:]], [*empty, *REST])
    assert (turn.text, len(requests)) == (WHOLE, 2)


def test_a_busy_server_is_asked_again():
    assert reply(refusal(429, "slow"), QUERY, *[refusal(429, "slow")] * 2, REST)[0].text == WHOLE


@pytest.mark.parametrize("failure", [[DROP], [], [b'data: {"cho\n\n']])
def test_a_broken_stream_is_taken_up_where_it_broke(failure):
    turn, requests = reply(["⟦room: Cl", *failure], QUERY, REST)
    assert turn.text == WHOLE
    assert requests[0] == requests[1]


@pytest.mark.parametrize(
    ("scripts", "message", "status"),
    [
        ([refusal(429, "slow \x1b[2Jdown\nplease")] * 3, r"HTTP 429: slow \[2Jdown$", 429),
        ([refusal(401, "sk-123 is wrong")], r"wants another key \(HTTP 401\): set OLDDOG_LLM", 502),
        ([refusal(400, "no")], "HTTP 400: no", 502),
        ([["Go", DROP]] * 3, "keeps breaking", 502),
        ([["⟦room: Cl", DROP], ["⟦room: Parlor⟧ →", STOP]], "another story", 502),
        ([["Go down", DROP], ["Go", STOP]], "another story", 502),
        ([["Go", {"error": {"message": "out of memory"}}]], "out of memory", 502),
        ([["Go", ending("content_filter")]], "content_filter", 502),
    ],
)
def test_a_failure_is_never_passed_off_as_a_reply(scripts, message, status):
    with chatting(*scripts, ["Climb⟧ →", STOP]) as (chat, _):
        with pytest.raises(ModelError, match=message) as failure:
            chat.say("Where to?")
        assert failure.value.status == status
        assert chat.say("And now?").answers == ()


@pytest.mark.parametrize("silence", [[5.0], [0.02, {}] * 250])
def test_a_silent_server_times_out(silence):
    with pytest.raises(ModelError, match=r"wrote nothing for 0\.2 s"):
        reply(*[["Go", *silence, STOP]] * 3, timeout=0.2)


@pytest.mark.parametrize(
    "script",
    [["Go", ending("model_length")], refusal(400, "long", type="exceed_context_size_error")],
)
def test_the_servers_limits_cut_a_reply_short(script):
    assert reply(QUERY, script)[0].cut_short == "context"


def test_the_model_is_found_or_must_be_named():
    two = 200, {"data": [{"id": "a", "max_model_len": 100}, {"id": "b"}]}
    with scripted_server(models=two) as server:
        with pytest.raises(OlddogError, match=r"add --model NAME \('a', 'b'\)"):
            open_model(server.url)
        assert open_model(server.url, model="a").room([]) == 100
        assert open_model(server.url, model="alias").name == "alias"
    with scripted_server(models=refusal(404, "no list")) as server:
        assert open_model(server.url, model="a").name == "a"
    with (
        scripted_server(models=(200, ["odd"])) as server,
        pytest.raises(ModelError, match="not the"),
    ):
        open_model(server.url)


def test_openais_key_goes_to_no_other_server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-openai")
    monkeypatch.setenv("OPENAI_ORG_ID", "also-for-openai")
    monkeypatch.delenv("OLDDOG_LLM_KEY", raising=False)
    with scripted_server() as server:
        open_model(server.url)
        monkeypatch.setenv("OLDDOG_LLM_KEY", "for-this-one")
        open_model(server.url)
    assert server.keys == ["Bearer none", "Bearer for-this-one"]


def test_chat_takes_a_url(capsys):
    with scripted_server(QUERY, REST) as server:
        assert main(["chat", "-i", "tutorial", "--llm", server.url, "--model", "m", "Climb?"]) == 0
        assert "►⟦next: Pit Room; gain: none⟧◄ Go down." in capsys.readouterr().out
        assert (
            main(["chat", "-i", "tutorial", "--llm", server.url.replace("//", "//a:b@"), "?"]) == 2
        )
        assert "a:b" not in capsys.readouterr().err


@pytest.mark.slow
@pytest.mark.parametrize(("resume", "ascii"), [("auto", False), ("turn", False), ("auto", True)])
def test_a_real_model_behind_llama_server_asks_and_goes_on(llama_server, caplog, resume, ascii):
    """Which items so small a model puts in its query is a matter for `olddog eval`."""
    with Socket(tutorial(), ascii=ascii) as socket:
        chat = Chat(socket, open_model(llama_server, resume=resume), max_tokens=40)
        query, answer, prose, *_ = chat.say("What is next for room Flyway with Missiles?").spans
        socket.reset()
        assert answer == Span(forced(socket, query.text), forced=True)
    assert "room: Flyway; items: " in query.text
    assert prose.text.strip() and not prose.forced
    assert "refuses" not in caplog.text


@pytest.mark.slow
def test_llama_server_continues_a_prefill_and_counts_a_dropped_stream(llama_server):
    model, job = open_model(llama_server), Job()
    tokens = model.for_job(job).write([Message("user", "Count to 20.")], b"1, 2, 3,", None)
    assert b"".join(islice(tokens, 3)) == b" 4,"
    tokens.close()
    assert (job.usage.completion_tokens, job.usage.is_estimate) == (3, False)
    assert model._learned.prefills
