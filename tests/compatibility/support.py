"""Stand-ins for what a user brings. The models are scripted, and show nothing about real ones."""

import io
import json
import threading
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np

from olddog.cli import main

STORED = Path(__file__).parent / "d3380a3"

QUESTION = "I'm in the Flyway with Missiles. Where to?"
QUERY = "⟦room: Flyway; items: Missiles⟧ →"
ANSWER = "⟦next: Bomb Torizo; gain: Bombs⟧"


class Ran(NamedTuple):
    status: int
    out: str
    err: str


def command(*arguments, stdin=""):
    """Runs the console entry point in this process."""
    given, out, err = (
        io.TextIOWrapper(io.BytesIO(data), "utf-8", write_through=True)
        for data in (stdin.encode(), b"", b"")
    )
    with mock.patch("sys.stdin", given), redirect_stdout(out), redirect_stderr(err):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
    return Ran(status, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())


def output(*arguments, stdin=""):
    """What a command that must succeed prints."""
    ran = command(*arguments, stdin=stdin)
    assert ran.status == 0, ran
    return ran.out


def like(found, wanted):
    """`found` without the keys that `wanted` lacks, at any depth, since releases may add keys."""
    if isinstance(found, dict) and isinstance(wanted, dict):
        return {key: like(found[key], wanted[key]) for key in wanted if key in found}
    if isinstance(found, list) and isinstance(wanted, list) and len(found) == len(wanted):
        return list(map(like, found, wanted))
    return found


def assert_has(found, wanted):
    assert like(found, wanted) == wanted, f"{found} lacks some of {wanted}"


class Scripted:
    """A caller's own back end. It writes each of `replies` in turn, a character a token."""

    name = "scripted"

    def __init__(self, *replies):
        self.prompts, self.grammars, self.written = [], [], []
        self._replies, self._rest = iter(replies), iter("")

    def room(self, messages):
        return 100_000

    def write(self, messages, written, grammar):
        if not written:
            self.prompts.append([(message.role, message.content) for message in messages])
            self._rest = iter(next(self._replies))
        self.grammars.append(grammar)
        self.written.append(written)
        for character in self._rest:
            yield character.encode()


class _Engine(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        models = {"data": [{"id": "scripted", "owned_by": "llamacpp"}]}
        self._send("application/json", json.dumps(models))

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if "quick brown fox" in request["messages"][0]["content"]:
            text = " lazy dog."  # this engine continues a prefill, and later versions probe that
        else:
            self.server.requests.append(request)
            self.server.keys.append(self.headers["Authorization"])
            text = self.server.texts.pop(0) if self.server.texts else ""
        choices = [{"delta": {"content": character}} for character in text]
        choices.append({"delta": {}, "finish_reason": "stop"})
        events = [json.dumps({"choices": [{"index": 0, **choice}]}) for choice in choices]
        self._send("text/event-stream", "".join(f"data: {e}\n\n" for e in [*events, "[DONE]"]))

    def _send(self, kind, text):
        with suppress(OSError):  # olddog hangs up at a trigger
            self.send_response(200)
            self.send_header("Content-Type", kind)
            self.end_headers()
            self.wfile.write(text.encode())


@contextmanager
def scripted_engine():
    """An OpenAI-compatible server on loopback. Each request gets the next of its `texts`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Engine) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.texts, server.requests, server.keys = [], [], []
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def write_tokenizer(folder):
    """A byte-level BPE whose token n is the byte n, and whose token 256 ends a reply."""
    shown = [*range(33, 127), *range(161, 173), *range(174, 256)]
    hidden = [byte for byte in range(256) if byte not in shown]
    vocabulary = {chr(byte): byte for byte in shown}
    vocabulary |= {chr(256 + index): byte for index, byte in enumerate(hidden)}
    level = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False}
    level["use_regex"] = True
    end = {"id": 256, "content": "</s>", "special": True}
    end |= dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    description = {
        "version": "1.0",
        "added_tokens": [end],
        "normalizer": None,
        "pre_tokenizer": level,
        "post_processor": None,
        "decoder": level,
        "model": {"type": "BPE", "vocab": vocabulary | {"</s>": 256}, "merges": []},
    }
    folder.mkdir(exist_ok=True)
    (folder / "tokenizer.json").write_text(json.dumps(description))
    return folder / "tokenizer.json"


def write_model(folder, port, width):
    """A model's folder, whose graph gives each token n a one at place n modulo `width`."""
    from onnx import TensorProto, helper, numpy_helper

    table = np.eye(width, dtype=np.float32)[np.arange(257) % width]
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], [port])],
        "tokens",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["batch", "new"])],
        [helper.make_tensor_value_info(port, TensorProto.FLOAT, ["batch", "new", width])],
        [numpy_helper.from_array(table, "table")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=8)
    write_tokenizer(folder)
    (folder / "onnx").mkdir()
    (folder / "onnx" / "model.onnx").write_bytes(model.SerializeToString())


def write_embedder(folder):
    """Texts are near if they have the same letters."""
    write_model(folder, "last_hidden_state", 32)


def advice(room):
    """The query of a caver who follows the stored agent."""
    return f"⟦room: {room}; items: Morph Ball, Missiles⟧ →"


def parser_of(name):
    """The parser that answers `olddog NAME --help`, wherever in the package it is made."""
    with mock.patch("argparse.ArgumentParser.print_help", autospec=True) as print_help:
        output(name, "--help")
    return print_help.call_args.args[0]
