"""What a client's request brings to a model and takes back. Models and servers are scripted."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from olddog.llm import as_model, open_model
from olddog.llm.interface import Cancelled, Job, Message, ModelError, OutOfTokens, ToolCall, Usage
from olddog.llm.remote.server import Server
from olddog_implants.errors import OlddogError
from tests.support.models.scripted_model import ScriptedModel
from tests.support.models.scripted_server import (
    STOP,
    calling,
    delta,
    ending,
    refusal,
    scripted_server,
    usage,
)

HELLO = [Message("user", "Hello there!")]
OK = ["Hi", STOP]
TOOLS = [{"type": "function", "function": {"name": "track", "parameters": {"type": "object"}}}]
CALL = ToolCall("call_1", "track", '{"id": 7}')
ROUND = [Message("assistant", "", (CALL,)), Message("tool", "lost", tool_call_id="call_1")]


def done(job, *scripts, messages=HELLO):
    with scripted_server(*scripts) as server:
        list(open_model(server.url).for_job(job).write(messages, b"", 'start: "Hi"'))
    return server.requests[-1]


def test_tools_and_their_messages_go_to_the_server_and_its_calls_come_back():
    job = Job(tools=TOOLS, tool_choice="required", parallel_tool_calls=False)
    sent = done(job, calling("track", '{"id": 7}'), messages=HELLO + ROUND)
    assert job.calls == [CALL]
    assert (sent["tools"], sent["tool_choice"], sent["parallel_tool_calls"]) == (
        TOOLS,
        "required",
        False,
    )
    assert sent["messages"][1]["tool_calls"][0]["function"]["arguments"] == CALL.arguments
    assert sent["messages"][2] == {"role": "tool", "content": "lost", "tool_call_id": "call_1"}
    assert "grammar" not in sent


@pytest.mark.parametrize("owner", ["llamacpp", "vllm"])
def test_llama_cpp_is_offered_only_the_tool_that_it_must_call(owner):
    choice = {"type": "function", "function": {"name": "track"}}
    job = Job(
        tools=[{"type": "function", "function": {"name": "book"}}, *TOOLS], tool_choice=choice
    )
    with scripted_server(calling("track", "{}"), owner=owner) as server:
        list(open_model(server.url).for_job(job).write(HELLO, b"", None))
    [sent] = server.requests
    wanted = (TOOLS, "required") if owner == "llamacpp" else (job.tools, choice)
    assert (sent["tools"], sent["tool_choice"]) == wanted


def test_tools_that_may_not_be_called_leave_room_for_the_grammar():
    sent = done(Job(tools=TOOLS, tool_choice="none"), OK)
    assert sent.keys() & {"tools", "tool_choice", "grammar"} == {"grammar"}


def test_calls_with_one_index_or_no_id_are_told_apart():
    parts = [
        {"index": 0, "function": {"name": "a", "arguments": {"n": 1}}},
        {"index": 0, "id": "second", "function": {"name": "b"}},
    ]
    done(job := Job(tools=TOOLS), [delta(tool_calls=parts), STOP])
    assert [(call.name, call.arguments) for call in job.calls] == [("a", '{"n": 1}'), ("b", "{}")]
    assert job.calls[0].id not in ("", "second")


def test_half_a_call_is_not_passed_on():
    with pytest.raises(OutOfTokens):
        done(job := Job(tools=TOOLS), [calling("track", '{"id": 7}')[0], ending("length")])
    assert job.calls == []


def test_a_callers_own_model_is_given_plain_turns_and_is_estimated():
    own, job = ScriptedModel("H", "i"), Job(tools=TOOLS)
    assert b"".join(as_model(own).for_job(job).write(HELLO + ROUND, b"", None)) == b"Hi"
    [(messages, _)] = own.calls
    assert [message.role for message in messages] == ["user", "assistant", "user"]
    assert "track" in messages[1].content and "lost" in messages[2].content
    assert (job.calls, job.usage.completion_tokens, job.usage.is_estimate) == ([], 2, True)


@pytest.mark.parametrize(
    ("script", "counted"),
    [
        (["H", "i", STOP, usage(40, 3)], Usage(40, 3)),
        (["H", "i", STOP], Usage(4, 2, is_estimate=True)),
        (["H", usage(40, 1), "i", STOP, usage(0, 0)], Usage(4, 2, is_estimate=True)),
    ],
)
def test_counts_are_exact_only_if_the_server_gave_them(script, counted):
    done(job := Job(), script)
    assert job.usage == counted


def test_a_schema_that_is_refused_falls_back_for_once():
    schema, no = {"type": "array"}, refusal(400, "this response_format is unavailable")
    with scripted_server(no, no, OK, OK) as server:
        model = open_model(server.url).for_job(Job(tools=TOOLS))
        assert [b"".join(model.write_json(HELLO, schema)) for _ in range(2)] == [b"Hi"] * 2
    formats = [request.get("response_format", {}).get("type") for request in server.requests]
    assert formats == ["json_schema", "json_object", None, "json_schema"]
    assert server.requests[0]["response_format"]["json_schema"]["schema"] == schema
    assert "tools" not in server.requests[0]


def test_whole_replies_share_one_connection():
    with scripted_server(answer=lambda _: [*OK, usage(1, 1), b"data: [DONE]\n\n"]) as server:
        model, before = open_model(server.url), server.connections
        for _ in range(5):
            assert list(model.for_job(Job()).write(HELLO, b"", None)) == [b"Hi"]
    assert server.connections == before + 1


@pytest.mark.parametrize("moment", ["before the headers", "silent", "thinking", "between tries"])
def test_another_thread_drops_a_request_that_would_never_end(moment):
    arrived, over, job = threading.Event(), threading.Event(), Job()

    def steps():
        yield delta(reasoning="Hm")
        arrived.set()
        while not over.wait(0.01 if moment == "thinking" else None):
            yield delta(reasoning="Hm")

    def answer(_):
        if moment in ("silent", "thinking"):
            return steps()
        arrived.set()
        if moment == "before the headers":
            over.wait()
        return refusal(429, "later")

    with scripted_server(answer=answer) as server, ThreadPoolExecutor(1) as pool:
        server.retry_after_ms = 60_000
        try:
            reply = pool.submit(list, open_model(server.url).for_job(job).write(HELLO, b"", None))
            assert arrived.wait(30)
            job.gone.set()
            assert isinstance(reply.exception(30), Cancelled)
            assert moment != "thinking" or server.cancelled.wait(30)
        finally:
            over.set()
    assert len(server.requests) == 1


def test_a_proxy_in_the_environment_is_used(monkeypatch):
    with scripted_server(OK) as proxy, scripted_server() as server:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        assert list(open_model(server.url).write(HELLO, b"", None)) == [b"Hi"]
    assert server.connections == 0


def test_a_proxy_that_is_no_url_is_refused_unless_it_is_bypassed(monkeypatch):
    monkeypatch.setenv("http_proxy", "http://me:secret@127.0.0.1:port")
    monkeypatch.setenv("no_proxy", "::1")
    Server("http://[::1]:8080/v1", 1).close()  # it connects to nothing yet
    with pytest.raises(OlddogError, match=r"^the proxy in .* is no URL$"):
        Server("http://127.0.0.1:8080/v1", 1)


def test_a_byte_order_mark_costs_no_text():
    first = f"\ufeffdata: {json.dumps(delta(content='Oh, '))}\n\n".encode()
    with scripted_server([first, *OK]) as server:
        assert b"".join(open_model(server.url).write(HELLO, b"", None)) == b"Oh, Hi"


def test_a_loop_of_redirects_ends():
    class Loop(BaseHTTPRequestHandler):
        protocol_version, left = "HTTP/1.1", 1000

        def do_GET(self):
            Loop.left -= 1
            self.send_response_only(307 if Loop.left > 0 else 400)
            self.send_header("Location", self.path)
            self.send_header("Content-Length", "0")
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Loop) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        with pytest.raises(ModelError, match="too many redirects"):
            open_model(f"http://127.0.0.1:{server.server_port}/v1")
        server.shutdown()
