"""One suite for every back end.

The models are steered: by a grammar that allows one text, by a script, or by a bonus on their
logits. A case gives what the model wants to write, one part for each start or resumption.
"""

import asyncio
import json
from contextlib import ExitStack

import pytest

from olddog import Socket, Span
from olddog.llm import open_model
from olddog.llm.interface import Message
from olddog.runtime.driver import Driver
from olddog.runtime.spans import merged
from tests.support.models import steering
from tests.support.models.tiny_llama import write_checkpoint
from tests.support.sockets import odd, tutorial


def own(text):
    return Span(text)


def forced(text):
    return Span(text, forced=True)


CASES = {
    "prose": (["No query → here."], [own("No query → here.")]),
    "a made-up answer is replaced": (
        ["See ⟦room: Climb⟧ → ⟦next: Atlantis⟧", " Go."],
        [own("See ⟦room: Climb⟧ →"), forced(" ⟦next: Pit Room; gain: none⟧"), own(" Go.")],
    ),
    "an imitation is not marked": (["⟦next: Climb⟧"], [own("⟦next: Climb⟧")]),
    "a chain from a live word": (
        ["⟦state⟧ ->", " →", "."],
        [
            own("⟦state⟧ ->"),
            forced(" ⟦room: Construction Zone; items: none⟧"),
            own(" →"),
            forced(" ⟦next: Morph Ball Room; gain: Morph Ball⟧"),
            own("."),
        ],
    ),
    "a fault": (["⟦room: France⟧ →", "."], [own("⟦room: France⟧ →"), forced(" ⟦!name⟧"), own(".")]),
    "registers last from one answer to the next": (
        ["set 20 r0\nget r0 ✨#9", "add r0 1 r0\nget_decimal r0\n", "."],
        [
            own("set 20 r0\nget r0 "),
            forced("✨#0.0.0.20\n"),
            own("add r0 1 r0\nget_decimal r0\n"),
            forced("✨21\n"),
            own("."),
        ],
    ),
    "characters of several bytes": (
        ['select "odd \\"one\\""\n', "decode 2\n", "."],
        [
            own('select "odd \\"one\\""\n'),
            forced('✨"odd \\"one\\""\n'),
            own("decode 2\n"),
            forced('✨"東京"\n'),
            own("."),
        ],
    ),
}


class ByGrammar:
    def __init__(self, model, parts):
        self._model, self._parts = model, iter(parts)

    def write(self, messages, written, _grammar):
        only = json.dumps(next(self._parts), ensure_ascii=False)
        return self._model.write(messages, written, f"start: {only}")


def driven(model):
    def reply(socket, parts):
        messages = [Message("user", "Hi")]
        return merged(Driver(ByGrammar(model, parts), socket, messages, max_tokens=200))

    return reply


def local(_request, folder, _stack):
    write_checkpoint(folder)
    return driven(open_model(folder, threads=1))


def llama_server(request, _folder, _stack):
    return driven(open_model(request.getfixturevalue("llama_server")))


def gguf(_request, folder, stack):
    from tests.support.models.llama_server import write_tiny_gguf

    model = open_model(write_tiny_gguf(folder / "tiny.gguf"), threads=1)
    stack.callback(model.close)
    return driven(model)


def scripted_server(_request, _folder, stack):
    from tests.support.models.scripted_server import STOP, scripted_server

    def answer(request):
        text = json.loads(request["grammar"].removeprefix("root ::="))
        return [*(text[at : at + 4] for at in range(0, len(text), 4)), STOP]

    return driven(open_model(stack.enter_context(scripted_server(answer=answer)).url))


def _transformers(kind, folder):
    tokenizer = steering.tokenizer_of(kind, folder)
    from olddog.hf import SocketProcessor

    def reply(socket, parts):
        processor = SocketProcessor(socket, tokenizer)
        sequences = steering.generate(tokenizer, processor, [parts])
        [turn] = processor.turns(sequences)
        assert tokenizer.decode(sequences[0], skip_special_tokens=True) == turn.text
        return turn.spans

    return reply


def transformers_byte_level(_request, folder, _stack):
    return _transformers("byte-level", folder)


def transformers_sentencepiece(_request, folder, _stack):
    return _transformers("sentencepiece", folder)


def mcp(_request, _folder, _stack):
    from mcp import Client

    from olddog.mcp.server import make_server

    async def call(socket, parts):
        async with Client(make_server(socket)) as client:
            program = "".join(f"{part}\n" if "✨" in part else part for part in parts)
            return await client.call_tool("run_microcode", {"program": program})

    def reply(socket, parts):
        spans = asyncio.run(call(socket, parts)).structured_content["spans"]
        return [Span(**span) for span in spans]

    return reply


@pytest.fixture(
    scope="module",
    params=[
        local,
        pytest.param(llama_server, marks=pytest.mark.slow),
        pytest.param(gguf, marks=pytest.mark.slow),
        scripted_server,
        transformers_byte_level,
        transformers_sentencepiece,
        mcp,
    ],
)
def reply(request, tmp_path_factory):
    with ExitStack() as stack:
        yield request.param(request, tmp_path_factory.mktemp("model"), stack)


@pytest.mark.parametrize("case", CASES)
def test_the_reply(reply, case):
    parts, spans = CASES[case]
    with Socket(tutorial(), odd(), live={0: "121.0.0.0"}, microcode=True) as socket:
        assert list(reply(socket, parts)) == spans
