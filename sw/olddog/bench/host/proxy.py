"""What `olddog serve` adds to a request, beside the same scripted upstream called directly."""

import json
import multiprocessing
import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from typing import Any

from olddog_implants.errors import OlddogError
from olddog_implants.implant import Implant
from olddog_implants.support.extras import require

from ..row import Disagreement, Row
from . import scripted_upstream
from .scripted_upstream import COUNTRIES, GREETING, QUESTION, reply_to

_WARM_UP, _TIMED, _FOR_MEMORY = 100, 500, 5000
_MOST_MS, _MOST_KB = 5, 512


def measure() -> Iterator[Row]:
    require("the proxy's benchmark", "serve", ("psutil", "starlette", "uvicorn"))
    with _upstream() as direct:
        with _proxy(direct, "model") as trial:
            trial.repeat(_WARM_UP)
            yield from trial.time("a lookup")
            yield from trial.time("a streamed lookup", stream=True)
            yield from trial.time("no lookup", looks_up=False)
            yield trial.memory()
        with _proxy(direct, "evidence") as trial:
            trial.repeat(_WARM_UP)
            yield from trial.time("a lookup with evidence checked")


class _Trial:
    def __init__(self, direct: HTTPConnection, proxy: HTTPConnection, pid: int) -> None:
        import psutil

        self._direct, self._proxy, self._process = direct, proxy, psutil.Process(pid)
        self._rng, self._table = random.Random(0), Implant.load("shipping")

    def repeat(self, count: int) -> None:
        for number in range(count):
            self._through(*self._question(), stream=number % 2 == 0)

    def time(self, what: str, *, stream: bool = False, looks_up: bool = True) -> Iterator[Row]:
        own, peer, busy = [], [], self._processor_seconds()
        for _ in range(_TIMED):
            question, price = self._question() if looks_up else (GREETING, None)
            own.append(self._through(question, price, stream=stream))
            seconds, text, _ = _ask(self._direct, question, stream)
            if text != "".join(reply_to(question)):
                raise Disagreement(f"the upstream said {text!r} to {question!r}")
            peer.append(seconds)
        busy_ms = 1000 * (self._processor_seconds() - busy) / _TIMED
        direct_ms = 1000 * statistics.median(peer)
        added_ms = 1000 * statistics.median(own) - direct_ms
        yield Row(
            what=f"the proxy's added time, {what}",
            value=added_ms,
            unit="ms",
            peer="the upstream, called directly",
            peer_value=direct_ms,
            target=f"at most {_MOST_MS}",
            met=added_ms <= _MOST_MS,
        )
        yield Row(what=f"the proxy's processor time, {what}", value=busy_ms, unit="ms")

    def memory(self) -> Row:
        before = self._private_kb()
        self.repeat(_FOR_MEMORY)
        grown = self._private_kb() - before
        return Row(
            what=f"the proxy's growth over {_FOR_MEMORY:,} requests",
            value=grown,
            unit="kB",
            peer="its size before them",
            peer_value=before,
            target=f"at most {_MOST_KB}",
            met=grown <= _MOST_KB,
        )

    def _question(self) -> tuple[str, object]:
        """With its price. Few repeat, so that no cache of whole questions could help."""
        country, service = (self._rng.choice(c) for c in ([*COUNTRIES], ("standard", "express")))
        weight = f"{self._rng.randrange(1, 1000) / 100:.2f}"
        answer: Any = self._table.ask(country=COUNTRIES[country], weight=weight, service=service)
        return QUESTION.format(weight=weight, country=country, service=service), answer["price"]

    def _through(self, question: str, price: object, *, stream: bool) -> float:
        seconds, text, last = _ask(self._proxy, question, stream)
        answers = [each["text"] for each in last["olddog"]["answers"]]
        expected = [] if price is None else [f"⟦price: {price}⟧"]
        if answers != expected or text != last["olddog"]["text"]:
            raise Disagreement(f"the proxy said {text!r} to {question!r}; the table has {price}")
        return seconds

    def _processor_seconds(self) -> float:
        times = self._process.cpu_times()
        return float(times.user + times.system)

    def _private_kb(self) -> int:
        """Pages of files come and go with the system's needs, and could hide a leak."""
        memory = self._process.memory_info()
        return int(memory.rss - getattr(memory, "shared", 0)) // 1024


def _ask(server: HTTPConnection, question: str, stream: bool) -> tuple[float, str, Any]:
    """Seconds on the clock until the last byte, the reply's text, and its last object."""
    messages = [{"role": "user", "content": question}]
    body = json.dumps({"model": "scripted", "messages": messages, "stream": stream}).encode()
    started = time.perf_counter()
    server.request("POST", "/v1/chat/completions", body)
    response = server.getresponse()
    data = response.read()
    seconds = time.perf_counter() - started
    if response.status != 200:
        raise OlddogError(f"a request got status {response.status}: {data.decode()}")
    if not stream:
        whole = json.loads(data)
        return seconds, whole["choices"][0]["message"]["content"], whole
    chunks = [json.loads(line[6:]) for line in data.splitlines() if line.startswith(b"data: {")]
    text = "".join(chunk["choices"][0]["delta"].get("content", "") for chunk in chunks)
    return seconds, text, chunks[-1]


@contextmanager
def _upstream() -> Iterator[HTTPConnection]:
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe(duplex=False)
    process = context.Process(target=scripted_upstream.serve, args=(theirs,), daemon=True)
    with theirs:
        process.start()
    try:
        with ours, closing(HTTPConnection("127.0.0.1", ours.recv())) as connection:
            yield connection
    finally:
        process.kill()
        process.join()


@contextmanager
def _proxy(upstream: HTTPConnection, trust: str) -> Iterator[_Trial]:
    command = [sys.executable, "-m", "olddog", "serve", "-i", "shipping", "--port", "0"]
    command += ["--llm", f"http://127.0.0.1:{upstream.port}/v1"]
    command += ["--resume", "prefill", "--trust", trust]
    plain = os.environ | {"OLDDOG_KEY": "", "no_proxy": "*"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=plain) as process:
        try:
            assert process.stdout
            if not (address := process.stdout.readline().strip().removeprefix("http://")):
                raise OlddogError("olddog serve did not start")
            with closing(HTTPConnection(address)) as connection:
                yield _Trial(upstream, connection, process.pid)
        finally:
            process.kill()
