"""`olddog transcripts`, and the loss that leaves forced spans out."""

import json
from importlib.util import find_spec

import pytest

import olddog
from olddog.training import IGNORED, encode_reply, masked_loss, transcripts
from tests import support
from tests.support.sockets import numbers, odd, say, tutorial

needs_torch = pytest.mark.skipif(not find_spec("torch"), reason="the torch extra is not installed")


def parts(message, train):
    chosen = (part for part in message["train_detail"] if part["train"] == train)
    return [message["content"][part["begin_offset"] : part["end_offset"] + 1] for part in chosen]


@pytest.mark.parametrize("implant", [tutorial, odd])
def test_exactly_what_a_socket_forces_is_masked(implant):
    chats = list(transcripts(implant(), 60))
    assert len(chats) == 60
    with olddog.Socket(implant()) as socket:
        for user, assistant in (chat["messages"] for chat in chats):
            assert (user["role"], assistant["role"]) == ("user", "assistant")
            query, report = parts(assistant, True)
            [answer] = parts(assistant, False)
            assert say(socket, query) == query + answer and not answer.startswith(" ⟦!")
            assert assistant["content"] == query + answer + report
            socket.end_reply()


def test_the_command_writes_the_same_chats_for_the_same_seed(tmp_path):
    path = tmp_path / "chats.jsonl"
    assert support.olddog("transcripts", "tutorial", "-n", 20, "-o", path).returncode == 0
    written = [json.loads(line) for line in path.read_bytes().splitlines()]
    assert written == list(transcripts(tutorial(), 20))
    other = support.olddog("transcripts", "tutorial", "-n", 20, "--seed", 1).stdout
    assert [json.loads(line) for line in other.splitlines()] != written
    assert support.olddog("transcripts", "tutorial", "-n", 0, "-o", path).returncode == 2


def test_an_implant_with_no_facts_is_refused():
    with pytest.raises(olddog.OlddogError, match="too few facts"):
        list(transcripts(numbers("empty", 8, []), 1))


def test_only_forced_tokens_are_ignored():
    ends = (0, 2, True), (3, 6, False), (7, 9, True)
    detail = [{"begin_offset": a, "end_offset": b, "train": train} for a, b, train in ends]
    ids, labels = encode_reply({"content": "ab→ ⟦c⟧ de", "train_detail": detail}, str.encode)
    assert bytes(ids) == "ab→ ⟦c⟧ de".encode()
    assert labels == [*"ab→".encode(), *[IGNORED] * 8, *b" de"]


@needs_torch
def test_forced_positions_carry_no_gradient():
    import torch

    [chat] = transcripts(tutorial(), 1)
    message = chat["messages"][1]
    [answer] = parts(message, False)
    ids, masked = encode_reply(message, str.encode)
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Embedding(256, 8), torch.nn.Linear(8, 256))

    def tokens_without_gradient(labels):
        logits = model(torch.tensor([ids]))
        logits.retain_grad()
        masked_loss(logits, torch.tensor([labels])).backward()
        rows = zip(ids[1:], logits.grad[0], strict=False)
        return bytes(token for token, gradient in rows if not gradient.any())

    assert tokens_without_gradient(masked) == answer.encode()
    assert tokens_without_gradient(ids) == b""
