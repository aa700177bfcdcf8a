"""Where engines differ from OpenAI, and thinking models. The server is scripted."""

import json
import logging
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from olddog import Chat, OlddogError, Socket
from olddog.cli import main
from olddog.llm import open_model
from olddog.llm.interface import ContextFull, Job, Message, ModelError, OutOfTokens
from olddog.llm.thoughts import without_thoughts
from tests.support.models.scripted_server import (
    DROP,
    STOP,
    delta,
    ending,
    refusal,
    scripted_server,
    usage,
)
from tests.support.sockets import tutorial

HELLO = [Message("system", "Be brief."), Message("user", "Hello")]
OK = ["Hi", STOP]
DONE = b"data: [DONE]\n\n"


def text_of(model, so_far=b""):
    return b"".join(model.with_limit(50).write(HELLO, so_far, None)).decode()


def answer_to(script, **options):
    with scripted_server(script, **options) as server:
        return text_of(open_model(server.url))


def test_content_may_be_a_list_of_parts():
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}
    parts = [{"type": "text", "text": "Hi"}, thought, {"type": "text", "text": " you"}]
    assert answer_to([delta(content=[thought]), delta(content=parts), "!", STOP]) == "Hi you!"


@pytest.mark.parametrize("end", [DONE, *map(ending, ["eos", "eos_token", "end_turn", "STOP"])])
def test_these_end_a_whole_reply(end):
    assert answer_to(["Hi", end]) == "Hi"


@pytest.mark.parametrize("reason", ["abort", "repetition", "insufficient_system_resource", "new"])
def test_any_other_reason_is_no_whole_reply(reason):
    with pytest.raises(ModelError, match=f"broke off its reply: {reason}"):
        answer_to(["Hi", ending(reason), DONE])


@pytest.mark.parametrize(
    "error", [{"error": "no memory"}, {"object": "error", "message": "no memory"}]
)
def test_an_error_before_done_is_still_an_error(error):
    with pytest.raises(ModelError, match="in the middle of a reply: no memory"):
        answer_to(["Hi", error, DONE])


def test_events_may_be_split_anywhere_and_end_in_crlf():
    data = 'event: x\r\ndata:{"choices": [{"delta":\r\ndata: {"content": "é\u2028"}}]}\r\n\r\n'
    assert answer_to([*(bytes([byte]) for byte in data.encode()), STOP]) == "é\u2028"


@pytest.mark.parametrize(
    ("context", "counts", "limit"),
    [
        (None, [], OutOfTokens),
        (1000, [usage(100, 50)], OutOfTokens),
        (1000, [usage(100, 20)], OutOfTokens),
        (1000, [usage(980, 20)], ContextFull),
    ],
)
def test_length_is_a_full_context_only_if_the_counts_say_so(context, counts, limit):
    models = 200, {"data": [{"id": "m", "max_model_len": context}]}
    with pytest.raises(ContextFull) as failure:
        answer_to(["Hi", ending("length"), *counts], models=models)
    assert failure.type is limit


@pytest.mark.parametrize(
    "message",
    [
        "The decoder prompt (length 8357) is longer than the maximum model length of 8192.",
        "The input (9000 tokens) is longer than the model's context length (8192 tokens).",
        "Input length (9000 tokens) exceeds the maximum allowed length (8186 tokens).",
    ],
)
def test_each_engines_full_context_is_known(message):
    with pytest.raises(ContextFull):
        answer_to((400, {"object": "error", "message": message}))


@pytest.mark.parametrize(
    "message",
    [
        "'max_tokens' or 'max_completion_tokens' is too large: 50. Its context length is 99",
        "Requested token count exceeds the maximum context length: 50 tokens for the completion.",
    ],
)
def test_a_limit_that_does_not_fit_is_left_out_for_once(message):
    with scripted_server(refusal(400, message), OK, OK) as server:
        model = open_model(server.url)
        assert [text_of(model), text_of(model)] == ["Hi", "Hi"]
    assert [request.get("max_tokens") for request in server.requests] == [50, None, 50]


def test_the_list_of_models_may_be_a_bare_array_or_null():
    with scripted_server(models=(200, [{"id": "only"}])) as server:
        assert open_model(server.url).name == "only"
        server.models = 200, {"data": None}
        with pytest.raises(OlddogError, match="has 0 models"):
            open_model(server.url)


def test_a_quota_that_is_used_up_is_not_tried_again():
    with scripted_server(refusal(429, "Pay.", code="insufficient_quota"), OK) as server:
        model = open_model(server.url)
        with pytest.raises(ModelError, match="used up its quota: Pay") as failure:
            text_of(model)
    assert (len(server.requests), failure.value.status) == (1, 402)


def test_a_template_with_no_system_role_is_given_none():
    with scripted_server(refusal(400, "System role not supported"), OK, OK) as server:
        model = open_model(server.url)
        assert [text_of(model), text_of(model)] == ["Hi", "Hi"]
    assert server.requests[2]["messages"] == [{"role": "user", "content": "Be brief.\n\nHello"}]


@pytest.mark.parametrize(
    ("probed", "role"),
    [
        ([" lazy", " dog", STOP], "assistant"),
        (["Right away, word for word: The quick brown fox jumps over the lazy", STOP], "assistant"),
        (["The quick brown fox jumps over the lazy dog.", STOP], "user"),
        ([delta(reasoning="lazy"), ending("length")], "user"),
        ([STOP], "user"),
        (refusal(400, "Expected last role User or Tool"), "user"),
        (refusal(500, "the template raised"), "user"),
    ],
)
@pytest.mark.parametrize("owner", ["library", "somebody"])
def test_one_probe_decides_how_replies_are_resumed(probed, role, owner):
    with scripted_server(OK, OK, OK, owner=owner, probed=probed) as server:
        model = open_model(server.url)
        text_of(model)
        assert not server.probes
        text_of(model, b"So")
        probes = len(server.probes)
        text_of(model.for_job(Job()), b"So")
    assert [request["messages"][-1]["role"] for request in server.requests[1:]] == [role, role]
    assert len(server.probes) == probes > 0


def test_a_copy_of_the_reply_so_far_does_not_use_up_the_limit():
    def copying(request):
        tokens = [*request["messages"][-2]["content"], " Hi"][: request["max_tokens"]]
        return [*tokens, STOP if " Hi" in tokens else ending("length")]

    with scripted_server(answer=copying) as server:
        assert text_of(open_model(server.url, resume="turn"), b"long" * 20) == " Hi"


def test_a_probe_that_breaks_decides_nothing():
    with scripted_server(OK, OK, probed=[DROP]) as server:
        model = open_model(server.url)
        assert text_of(model, b"So") == " Hi"
        server.probed = [" lazy", STOP]
        assert text_of(model, b"So") == "Hi"


@pytest.mark.parametrize(
    "options", [{"owner": "system"}, {"resume": "turn"}, {"resume": "prefill"}]
)
def test_nothing_is_probed_that_is_known(options):
    with scripted_server(OK, owner=options.get("owner", "vllm")) as server:
        text_of(open_model(server.url, resume=options.get("resume", "auto")), b"So")
    assert not server.probes


@pytest.mark.parametrize(
    ("owner", "name", "effort", "switch", "limit"),
    [
        ("llamacpp", "qwen3", None, False, "max_tokens"),
        ("vllm", "qwen3", None, False, "max_tokens"),
        ("sglang", "qwen3", None, False, "max_tokens"),
        ("vllm", "openai/gpt-oss-20b", "low", False, "max_tokens"),
        ("library", "qwen3", "none", None, "max_tokens"),
        ("library", "gpt-oss:20b", "low", None, "max_tokens"),
        ("system", "gpt-5", "none", None, "max_completion_tokens"),
    ],
)
def test_each_engine_is_told_not_to_think_and_when_to_stop(owner, name, effort, switch, limit):
    with scripted_server(OK, owner=owner) as server:
        text_of(open_model(server.url, model=name))
    [request] = server.requests
    assert request.get("reasoning_effort") == effort
    assert request.get("chat_template_kwargs", {}).get("enable_thinking") is switch
    assert request[limit] == 50


def reasoning_model(request):
    if "max_tokens" in request:
        return refusal(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
    for name in request.keys() & {"temperature", "top_p"}:
        return refusal(400, "Unsupported parameter for a reasoning model", param=name)
    if request.get("reasoning_effort") in ("none", "minimal"):
        return refusal(400, "Unsupported value: 'reasoning_effort' does not support that.")
    return OK


def test_a_reasoning_model_is_sent_what_it_takes_from_then_on(caplog):
    with scripted_server(answer=reasoning_model, owner="azure") as server:
        model = open_model(server.url).for_job(Job({"temperature": 0.7, "top_p": 0.9, "seed": 1}))
        assert text_of(model) == "Hi"
        server.requests.clear()
        assert text_of(model) == "Hi"
    [sent] = server.requests
    assert (sent["reasoning_effort"], sent["max_completion_tokens"], sent["seed"]) == ("low", 50, 1)
    assert [record.levelno for record in caplog.records] == [logging.WARNING] * 2


def test_one_clients_wrong_temperature_changes_nothing_for_the_next():
    with scripted_server(refusal(400, "temperature must be at most 2"), OK) as server:
        model = open_model(server.url)
        with pytest.raises(ModelError, match="at most 2"):
            text_of(model.for_job(Job({"temperature": 9})))
        text_of(model)
    assert server.requests[1]["temperature"] == 0


def test_the_extra_body_is_merged_last():
    extra = {"top_k": 1, "temperature": None, "chat_template_kwargs": {"enable_thinking": True}}
    with scripted_server(OK) as server:
        arguments = ["--llm", server.url, "--extra-body", json.dumps(extra), "--max-tokens=7"]
        assert main(["chat", "-i", "tutorial", *arguments, "Hello"]) == 0
    [sent] = server.requests
    assert (sent["top_k"], sent["max_tokens"], "temperature" in sent) == (1, 7, False)
    assert sent["chat_template_kwargs"].items() >= {("enable_thinking", True), ("thinking", False)}


@pytest.mark.parametrize(
    ("extra", "message"),
    [({"stop": ["→"]}, "cannot set 'stop'"), ({"a": float("nan")}, "not JSON"), ([1], "object")],
)
def test_an_extra_body_that_cannot_work_is_refused(extra, message):
    with scripted_server() as server, pytest.raises(OlddogError, match=message):
        open_model(server.url, extra_body=extra)


@pytest.mark.parametrize(
    "thoughts",
    [
        [delta(reasoning="⟦room: Parlor⟧ → Atlantis")],
        ["<th", "ink>⟦room: Parlor⟧ →", " Atlantis</", "think>", "\n\n"],
        ["[THINK]⟦room: Parlor⟧ →[/THINK]"],
        ["\n</think>\n\n"],
    ],
)
@pytest.mark.parametrize("trust", ["model", "evidence"])
def test_thoughts_reach_neither_the_socket_nor_the_user(thoughts, trust):
    scripts = [*thoughts, "⟦room: Climb⟧ →", STOP], [*thoughts, STOP]
    with scripted_server(*scripts) as server, Socket(tutorial()) as socket:
        turn = Chat(socket, server.url, trust=trust).say("I am in the Climb with no items. Next?")
    assert turn.text.startswith("⟦room: Climb⟧ → ⟦next: Pit Room; gain: none⟧")
    assert len(turn.answers) == 1
    assert not any(word in turn.text.lower() for word in ("atlantis", "parlor", "think"))


def test_thoughts_that_use_up_the_limit_are_no_answer(caplog):
    script = ["<think>It is Atlantis", ending("length")]
    with scripted_server(script) as server, Socket(tutorial()) as socket:
        turn = Chat(socket, server.url).say("Where to?")
    assert (turn.text, turn.outcome, turn.cut_short) == ("", "none", "tokens")
    assert "raise --max-tokens" in caplog.text


def test_thoughts_that_the_prompt_opened_fail_one_reply_and_are_dropped_from_then_on():
    script = ["It is Atlantis.</", "think>", "\n\nHi", STOP]
    with scripted_server(script, script, OK, ["It is Atl", ending("length")]) as server:
        model = open_model(server.url)
        with pytest.raises(ModelError, match="sent thoughts as its reply"):
            text_of(model)
        assert [text_of(model), text_of(model)] == ["Hi", "Hi"]
        with pytest.raises(OutOfTokens):
            next(model.write(HELLO, b"", None))


@given(st.lists(st.integers(0, 70)))
def test_thoughts_are_found_however_the_text_is_cut(cuts):
    text = "<think>a </thin </think>\n1 < 2 [T]\n<<thinking>b</thinking> c\n<thi"
    ends = [0, *sorted(cuts), len(text)]
    pieces = [text[start:end] for start, end in pairwise(ends)]
    assert "".join(without_thoughts(pieces)) == "1 < 2 [T]\n< c\n<thi"
