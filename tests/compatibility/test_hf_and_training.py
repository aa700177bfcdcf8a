"""`olddog.training` and `olddog.hf`, as the manual of d3380a3 describes them."""

import inspect
import math
import subprocess
import sys
from pathlib import Path

import pytest

import olddog
from olddog.training import IGNORED, encode_reply, masked_loss, transcripts
from tests.compatibility.support import ANSWER, QUERY, QUESTION, write_tokenizer

# Stand-ins for the two libraries are enough to import the module and to make a prompt.
WITHOUT_TORCH = """
import inspect, olddog
from olddog.hf import SocketProcessor, messages_for

inspect.signature(SocketProcessor).bind("socket", "tokenizer")
inspect.signature(SocketProcessor.__call__).bind("self", "input_ids", "scores")
inspect.signature(SocketProcessor.turns).bind("self", "sequences")
with olddog.Socket("tutorial") as socket:
    last = messages_for(socket, "Where to?")[-1]
print(last["role"], last["content"])
"""


def test_transcripts_and_their_labels():
    implant = olddog.Implant.load("python/times.implant")
    chats = list(transcripts(implant=implant, count=2, seed=1))
    assert len(chats) == 2
    assert list(transcripts(implant, 2)) == list(transcripts(implant, 2, seed=0)) != chats
    question, reply = chats[0]["messages"]
    assert (question["role"], reply["role"]) == ("user", "assistant")
    [part] = [part for part in reply["train_detail"] if not part["train"]]
    forced = reply["content"][part["begin_offset"] : part["end_offset"] + 1]
    assert forced.startswith(" ⟦product: ") and forced.endswith("⟧")
    ids, labels = encode_reply(message=reply, encode=lambda text: list(text.encode()))
    assert bytes(ids).decode() == reply["content"]
    assert (IGNORED, labels.count(IGNORED)) == (-100, len(forced.encode()))


def test_names_and_arguments_with_no_torch():
    pytest.importorskip("rapidfuzz")
    inspect.signature(masked_loss).bind(logits=None, labels=None)
    Path("torch.py").touch()
    Path("transformers.py").write_text("class LogitsProcessor: ...\n")
    ran = subprocess.run([sys.executable, "-c", WITHOUT_TORCH], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    assert ran.stdout.startswith("user ") and "Where to?" in ran.stdout


def test_the_masked_loss():
    torch = pytest.importorskip("torch")
    logits = torch.zeros((1, 3, 4), requires_grad=True)
    loss = masked_loss(logits, torch.tensor([[IGNORED, IGNORED, 2]]))
    loss.backward()
    assert loss.item() == pytest.approx(math.log(4))
    assert logits.grad[0].any(dim=1).tolist() == [False, True, False]


def test_the_logits_processor():
    transformers, torch = pytest.importorskip("transformers"), pytest.importorskip("torch")
    from olddog.hf import SocketProcessor, messages_for

    file = str(write_tokenizer(Path("model")))
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_file=file, eos_token="</s>")
    shape = {"n_embd": 8, "n_layer": 1, "n_head": 1, "bos_token_id": 256, "eos_token_id": 256}
    model = transformers.GPT2LMHeadModel(transformers.GPT2Config(vocab_size=257, **shape)).eval()

    def steer(input_ids, scores):
        """The model wants to write the query, and then to stop."""
        rest = QUERY.encode()[input_ids.shape[1] - 1 :]
        scores[:, rest[0] if rest else 256] += 100
        return scores

    with olddog.Socket("tutorial") as socket:
        assert QUESTION in messages_for(socket, QUESTION)[-1]["content"]
        processor, prompt = SocketProcessor(socket, tokenizer), torch.tensor([[65]])
        sequences = model.generate(prompt, logits_processor=[steer, processor], max_new_tokens=99)
        [turn] = processor.turns(sequences)
    assert (turn.text, turn.cut_short) == (f"{QUERY} {ANSWER}", None)
    assert [answer.text for answer in turn.answers] == [ANSWER]
