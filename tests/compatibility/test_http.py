"""A client of `olddog serve`, with the routes and keys of d3380a3. All of it is on loopback."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest

import olddog
from olddog.agent import BackBurner, Store
from tests.compatibility.support import (
    ANSWER,
    QUERY,
    QUESTION,
    STORED,
    assert_has,
    scripted_engine,
)

pytest.importorskip("starlette")

KEY = "a-made-up-key"
CHAT = "/v1/chat/completions"
ASKED = [{"role": "user", "content": QUESTION}]
REPORT = {
    "text": f"{QUERY} {ANSWER} Go.",
    "spans": [
        {"text": QUERY, "forced": False},
        {"text": f" {ANSWER}", "forced": True},
        {"text": " Go.", "forced": False},
    ],
    "answers": [
        {
            "text": ANSWER,
            "query": "room: Flyway; items: Missiles",
            "is_fault": False,
            "notes": [],
            "clocks": None,
        }
    ],
    "cut_short": None,
}


class Client:
    def __init__(self, url):
        self.url = url

    def send(self, method, path, body=None, **headers):
        """The status and the text of the reply."""
        data = json.dumps(body) if isinstance(body, dict) else body
        with closing(HTTPConnection("127.0.0.1", urlsplit(self.url).port, timeout=60)) as link:
            link.request(method, path, data, {"Authorization": f"Bearer {KEY}", **headers})
            reply = link.getresponse()
            return reply.status, reply.read().decode()

    def json(self, *request):
        status, text = self.send(*request)
        assert status == 200, text
        return json.loads(text)


@contextmanager
def serving(*flags):
    arguments = [sys.executable, "-m", "olddog", "serve", "--port", "0", *map(str, flags)]
    environment = {**os.environ, "OLDDOG_KEY": KEY, "OLDDOG_LLM_KEY": "made-up"}
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            url = server.stdout.readline().strip()
            assert url.startswith("http://127.0.0.1:")
            yield Client(url)
        finally:
            server.kill()


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    tasks = shutil.copy(STORED / "agent/tasks.sqlite", tmp_path_factory.mktemp("served"))
    with scripted_engine() as engine:
        # The store's due task must not take a test's reply, so it is cancelled beforehand.
        with (
            olddog.Socket("tutorial") as socket,
            Store(tasks) as store,
            BackBurner(socket, store) as burner,
        ):
            burner.cancel(3)
        flags = ["-i", "tutorial", "-i", f"{STORED / 'python/times.implant'}@9.0.0.0"]
        flags += ["--live", "0=121.0.0.0", "--llm", engine.url, "--tasks", tasks, "--hide-socket"]
        with serving(*flags, "--host", "127.0.0.1", "--allow-host", "dog.test") as client:
            client.engine = engine
            yield client


@pytest.fixture
def client(served):
    served.engine.texts[:] = [QUERY, " Go."]
    served.engine.requests.clear()
    return served


def test_openais_client(client):
    from openai import OpenAI

    sampling = {"temperature": 0.5, "top_p": 0.9, "seed": 3}
    sampling |= {"frequency_penalty": 0.25, "presence_penalty": 0.75}
    messages = [{"role": "system", "content": "Woof."}, {"role": "developer", "content": "Sit."}]
    with OpenAI(base_url=f"{client.url}/v1", api_key=KEY) as openai:
        assert [model.id for model in openai.models.list()] == ["scripted"]
        reply = openai.chat.completions.create(
            model="any",
            messages=messages + ASKED,
            extra_body={"olddog": {"hide_socket": False}},
            **sampling,
        )
    [choice] = reply.choices
    assert (choice.message.content, choice.finish_reason) == (REPORT["text"], "stop")
    assert_has(reply.olddog, REPORT)
    assert_has(client.engine.requests[0], sampling)
    system = client.engine.requests[0]["messages"][0]["content"]
    assert "Woof." in system and "Sit." in system


def test_a_hidden_socket(client):
    reply = client.json("POST", CHAT, {"messages": ASKED})
    assert reply["choices"][0]["message"]["content"].strip() == "Go."
    assert_has(reply["olddog"], REPORT)


def test_a_stream(client):
    request = {"messages": ASKED, "stream": True, "olddog": {"hide_socket": False}}
    _, text = client.send("POST", CHAT, request)
    *events, done = [line[6:] for line in text.splitlines() if line.startswith("data: ")]
    *chunks, last = map(json.loads, events)
    pieces = [(chunk["choices"][0]["delta"].get("content"), chunk) for chunk in chunks]
    pieces = [(piece, chunk["olddog"]["forced"]) for piece, chunk in pieces if piece]
    assert "".join(piece for piece, _ in pieces) == REPORT["text"]
    assert [piece for piece, forced in pieces if forced] == [f" {ANSWER}"]
    assert (last["choices"][0]["finish_reason"], done) == ("stop", "[DONE]")
    assert_has(last["olddog"], REPORT)


@pytest.mark.parametrize("key", ["max_tokens", "max_completion_tokens"])
def test_a_limit_of_tokens(client, key):
    reply = client.json("POST", CHAT, {"messages": ASKED, key: 3})
    assert_has(reply["olddog"], {"text": QUERY[:3], "cut_short": "tokens"})
    assert reply["choices"][0]["finish_reason"] == "length"


def test_errors_and_access(client):
    status, text = client.send("POST", CHAT, {"messages": []})
    assert status == 400
    assert json.loads(text)["error"].keys() >= {"message", "type"}
    assert client.send("GET", "/olddog/live", Authorization="")[0] == 401
    assert client.send("GET", "/olddog/live", Host="dog.test")[0] == 200
    assert client.send("GET", "/olddog/live", Host="cat.test")[0] == 403
    assert client.send("GET", "/olddog/live", Origin="http://cat.test")[0] == 403
    status, page = client.send("GET", "/", Authorization="")
    assert (status, "<html" in page) == (200, True)


def test_status(client):
    room = {"name": "room", "mask": "255.0.0.0", "kind": "name"}
    tutorial = {"name": "tutorial", "base": None, "facts": 12 << 24}
    tutorial |= {"inputs": [room, {"name": "items", "kind": "flags"}]}
    times = {"name": "times", "base": "9.0.0.0", "outputs": [{"name": "product"}]}
    wanted = {"model": "scripted", "device": "model", "live": {"0.0.0.0": "121.0.0.0"}}
    assert_has(client.json("GET", "/olddog/status"), wanted | {"implants": [tutorial, times]})


def test_live_words(client):
    for word in (0x5A000004, "90.0.0.4", "room: Climb; items: Bombs"):
        client.json("PUT", "/olddog/live/5", {"word": word})
        assert client.json("GET", "/olddog/live")["0.0.0.5"] == "90.0.0.4"
        client.json("DELETE", "/olddog/live/0.0.0.5")
        assert "0.0.0.5" not in client.json("GET", "/olddog/live")


def test_run(client):
    run = client.json("POST", "/olddog/run", {"text": f"{QUERY} Go."})
    assert_has(run, {"spans": REPORT["spans"], "complaints": [], "clocks": None})
    assert_has(run["path"], {"implant": "tutorial", "address": "25.0.0.2"})
    assert run["path"]["steps"]
    run = client.json("POST", "/olddog/run", {"text": "set 5 r1\ndivide 1 0 r0\nget r0\n"})
    assert (run["registers"]["r1"], len(run["complaints"])) == (5, 1)


def test_tasks(client):
    stored = client.json("GET", "/olddog/tasks")
    rest = {"id": 1, "text": "rest", "condition": "room is Climb", "status": "waiting"}
    assert_has(stored["tasks"][0], rest | {"reason": ""})
    assert stored["tasks"][0]["expires"]
    turn = {"kind": "turn", "said": QUESTION}
    assert_has(stored["history"][0], {"id": 1, **turn})
    for order in ("/defer dig when room is Flyway", "/change 9 when room is Parlor", "/cancel 9"):
        client.json("POST", "/olddog/tasks", {"command": order})
    client.json("POST", "/olddog/tasks", {"command": "/set items lacks Bombs"})
    now = client.json("GET", "/olddog/tasks")
    assert_has(now["tasks"][-1], {"condition": "room is Parlor", "status": "cancelled"})
    reply = client.json("POST", CHAT, {"messages": ASKED, "olddog": {"tasks": True}})
    assert_has(reply["olddog"], REPORT)
    later = client.json("GET", f"/olddog/tasks?after={now['history'][-1]['id']}")
    assert_has(later["history"], [turn | {"spans": REPORT["spans"]}])


def test_a_swap_on_a_server_with_no_model():
    with serving("-i", "logic/vote.implant", "--no-llm", "--device", "model") as client:
        client.json("PUT", "/olddog/implants/vote", Path("python/times.implant").read_bytes())
        run = client.json("POST", "/olddog/run", {"text": "⟦a: 7; b: 12⟧ →"})
        assert run["spans"][1]["text"] == " ⟦product: 84⟧"
        assert client.json("GET", "/olddog/status")["model"] is None
