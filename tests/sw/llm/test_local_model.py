"""The converter, the tokenizer and the local back end, on tiny models with random weights."""

import hashlib
import http.server
import json
import os
import shutil
import socket
import subprocess
import sys
import threading
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from olddog import OlddogError
from olddog.llm import open_model
from olddog.llm.checkpoint.chat_template import ChatTemplate
from olddog.llm.checkpoint.files import Checkpoint
from olddog.llm.checkpoint.tokenizer import Tokenizer
from olddog.llm.interface import Cancelled, ContextFull, Job, Message
from olddog.llm.local.convert import GRAPH, converted_folder
from olddog.llm.local.session import Network
from tests.support import olddog
from tests.support.models.tiny_llama import (
    CONFIG,
    TEMPLATE,
    byte_level_tokenizer,
    reference_logits,
    sentencepiece_tokenizer,
    write_checkpoint,
)

HELLO = [Message("system", "Be brief."), Message("user", "Hello")]
LLAMA3 = {
    "rope_type": "llama3",
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 64,
}
TOKENIZERS = {"byte-level": byte_level_tokenizer, "sentencepiece": sentencepiece_tokenizer}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("OLDDOG_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "models"


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "tiny"


@pytest.fixture(scope="module", params=TOKENIZERS)
def tokenizer(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tokenizer")
    write_checkpoint(folder, tokenizer=TOKENIZERS[request.param]())
    return Tokenizer(Checkpoint("tiny", folder), CONFIG["vocab_size"])


@pytest.fixture
def batches(monkeypatch):
    """The tokens of each run of the graph."""
    seen, run = [], Network._run

    def recorded(self, batch, rows):
        seen.append(batch)
        return run(self, batch, rows)

    monkeypatch.setattr(Network, "_run", recorded)
    return seen


@pytest.mark.parametrize(
    "variant",
    [
        {},
        {"dtype": "bf16", "tie_word_embeddings": True, "num_key_value_heads": 2},
        {"dtype": "f16", "shards": 3, "head_dim": 32, "num_key_value_heads": 1},
        {"attention_bias": True, "mlp_bias": True, "rope_theta": 50.0},
        {"rope_scaling": LLAMA3},
        {"rope_parameters": {**LLAMA3, "rope_theta": 200.0}},
        {"rope_scaling": {"type": "linear", "factor": 4.0}},
    ],
    ids=lambda variant: "+".join(variant) or "plain",
)
def test_the_graph_agrees_with_plain_numpy(folder, variant):
    config, weights = write_checkpoint(folder, **variant)
    network = Network(converted_folder(str(folder)) / GRAPH, 512, threads=1)
    first = np.random.default_rng(1).integers(0, config["vocab_size"], 300).tolist()
    second = first[:20] + first[40:70]
    # One token, a batch after a past, two batches, a step, the same again, a rewind, a fork.
    for tokens in (first[:1], first[:30], first[:299], first, first, first[:60], second):
        expected = reference_logits(config, weights, tokens)[-1]
        error = np.linalg.norm(network.logits(tokens) - expected) / np.linalg.norm(expected)
        assert error < 0.04


def test_guessing_ahead_saves_passes_and_changes_no_token(folder, batches, monkeypatch):
    write_checkpoint(folder)
    grammar = "start: /(ab[c-h]def){12}/"
    guessed = list(open_model(folder, threads=1).write(HELLO, b"", grammar))
    passes = len(batches)
    batches.clear()
    monkeypatch.setattr("olddog.llm.local.model.guess_next", lambda tokens: [])
    assert list(open_model(folder, threads=1).write(HELLO, b"", grammar)) == guessed
    assert passes < len(batches) / 2


def test_forced_bytes_go_in_one_batch_and_the_cache_outlives_a_turn(folder, batches, monkeypatch):
    monkeypatch.setattr("olddog.llm.local.model.guess_next", lambda tokens: [])
    write_checkpoint(folder)
    model = open_model(folder, threads=1)
    own = b"".join(islice(model.write(HELLO, b"", "start: /[b-z]*!/"), 5))
    assert [len(batch) for batch in batches[1:]] == [1] * 4
    batches.clear()
    forced = " ⟦x⟧".encode()
    next(model.write(HELLO, own + forced, "start: /[b-z]/"))
    assert [len(batch) for batch in batches] == [1 + len(forced)]
    batches.clear()
    later = [*HELLO, Message("assistant", (own + forced).decode()), Message("user", "x")]
    next(model.write(later, b"", "start: /[b-z]/"))
    # Only the new turn: its text, and the four control tokens round it.
    assert [len(batch) for batch in batches] == [4 + len("user\nx" + "assistant\n")]


@pytest.mark.parametrize("kind", TOKENIZERS)
def test_a_grammar_holds_the_model(folder, kind):
    write_checkpoint(folder, tokenizer=TOKENIZERS[kind]())
    tokens = open_model(folder, threads=1).write(HELLO, b"", 'start: "⟦a a⟧ →"')
    assert b"".join(tokens).decode() == "⟦a a⟧ →"


def test_a_full_context_stops_the_model(folder):
    write_checkpoint(folder, max_position_embeddings=64)
    model, written = open_model(folder, threads=1), []
    with pytest.raises(ContextFull):
        written.extend(model.write(HELLO, b"", "start: /[b-z]{100}/"))
    assert len(written) == model.room(HELLO) > 0


@given(st.binary(max_size=20) | st.text("a ▁\n⟦</s>é", max_size=20).map(str.encode))
def test_bytes_come_back_exactly(tokenizer, data):
    assert b"".join(tokenizer.tokens[token] for token in tokenizer.encode_bytes(data)) == data


@given(st.lists(st.sampled_from(["</s>", "<s>", "<", "s>", "</", "a", "\ue000", "\ue001"])))
def test_a_message_cannot_spell_a_control_token(tokenizer, parts):
    text = "".join(parts)
    start, *middle, end = tokenizer.encode_prompt(f"<s>{tokenizer.quote(text)}</s>")
    assert (start, end) == (1, 2)
    assert b"".join(tokenizer.tokens[token] for token in middle).strip() == text.encode()


@pytest.mark.parametrize(
    "template",
    [
        "{% for m in messages %}{% if m.role == 'system' %}{{ raise_exception('no') }}{% endif %}"
        "[{{ m.content }}]{% endfor %}",
        "{% for m in messages if m.role != 'system' %}"
        "{% generation %}[{{ m.content }}]{% endgeneration %}{% endfor %}",
    ],
)
def test_a_template_with_no_system_role_gets_that_text_from_the_user(folder, template):
    write_checkpoint(folder, template=[{"name": "default", "template": template}])
    assert ChatTemplate(Checkpoint("tiny", folder)).render(HELLO) == "[Be brief.\n\nHello]"


def test_a_template_in_its_own_file_wins(folder):
    write_checkpoint(folder)
    (folder / "chat_template.jinja").write_text("{{ messages | map(attribute='content') | join }}")
    assert ChatTemplate(Checkpoint("tiny", converted_folder(str(folder)))).render(HELLO) == (
        "Be brief.Hello"
    )


@pytest.mark.parametrize(
    ("variant", "message"),
    [
        ({"model_type": "gpt2"}, "its architecture is 'gpt2'"),
        ({"architectures": ["LlamaForSequenceClassification"]}, "not a LlamaForCausalLM"),
        ({"quantization_config": {"bits": 4}}, "already quantised"),
        ({"hidden_act": "gelu"}, "activation is 'gelu'"),
        ({"rope_scaling": {"rope_type": "yarn"}}, "rope scaling is 'yarn'"),
        ({"rope_scaling": {"rope_type": "llama3"}}, "config.json lacks"),
        ({"num_key_value_heads": 3}, "config.json is malformed"),
        ({"vocab_size": 100}, "more than the 100 tokens"),
        ({"template": None}, "no chat template"),
        ({"template": "{% for"}, "chat template fails"),
        ({"template": "{{ messages.append(1) }}" + TEMPLATE}, "chat template fails: .*unsafe"),
        ({"tokenizer": {"model": {"vocab": {"a": 0}}}}, "cannot write every character"),
        ({"dtype": "i8"}, "is I8"),
    ],
)
def test_what_is_not_supported_is_refused(folder, cache, variant, message):
    write_checkpoint(folder, **variant)
    with pytest.raises(OlddogError, match=message):
        open_model(folder)
    assert not [path for path in cache.iterdir() if path.is_dir()]


@pytest.mark.parametrize("file", ["config.json", "tokenizer.json", "model.safetensors"])
def test_a_file_that_is_cut_off_or_missing_is_named(folder, file):
    write_checkpoint(folder)
    (folder / file).write_bytes((folder / file).read_bytes()[:-9])
    with pytest.raises(OlddogError, match=file):
        open_model(folder)
    (folder / file).unlink()
    with pytest.raises(OlddogError, match=f"has no {file}"):
        open_model(folder)


def test_a_folder_that_changes_is_converted_again(folder):
    write_checkpoint(folder)
    first = converted_folder(str(folder))
    assert converted_folder(str(folder)) == first
    write_checkpoint(folder, dtype="f16")
    assert converted_folder(str(folder)) != first


def test_two_processes_convert_once(folder):
    write_checkpoint(folder)
    command = [sys.executable, "-m", "olddog", "chat", "-i", "tutorial", "--llm", folder]
    command += ["--max-tokens", "3", "--threads", "1", "Hello"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    processes = [subprocess.Popen(command, **pipes) for _ in range(2)]
    (out1, errors1), (out2, errors2) = (process.communicate() for process in processes)
    assert [process.returncode for process in processes] == [0, 0]
    assert out1 == out2
    assert (errors1 + errors2).count(b"Converting") == 1


def test_another_architecture_is_pointed_to_llama_cpp(folder):
    write_checkpoint(folder, model_type="qwen3")
    with pytest.raises(OlddogError, match=r"'qwen3'.*--llm MODEL\.gguf"):
        open_model(folder)


def test_a_job_counts_tokens_exactly_and_stops_when_its_client_has_gone(folder):
    write_checkpoint(folder)
    model, job = open_model(folder, threads=1), Job()
    tokens = model.for_job(job).write(HELLO, b"", "start: /[a-z]{50}/")
    assert len(list(islice(tokens, 3))) == 3
    assert vars(job.usage) == {
        "prompt_tokens": CONFIG["max_position_embeddings"] - model.room(HELLO),
        "completion_tokens": 3,
        "is_estimate": False,
    }
    job.gone.set()
    with pytest.raises(Cancelled):
        next(tokens)


def test_random_weights_are_held_to_a_json_schema(folder):
    write_checkpoint(folder)
    model = open_model(folder, threads=1).for_job(Job())
    members = {"size": {"enum": ["small", "large"]}, "paid": {"type": "boolean"}}
    schema = {"properties": members, "required": list(members), "additionalProperties": False}
    value = json.loads(b"".join(model.write_json(HELLO, {"type": "object", **schema})))
    assert value["size"] in ("small", "large") and isinstance(value["paid"], bool)
    with pytest.raises(OlddogError, match="cannot be held to this JSON schema"):
        list(model.write_json(HELLO, {"$ref": "#/nowhere"}))


@pytest.mark.parametrize(
    ("ending", "rendered"),
    [
        ("{% if enable_thinking is false %}no{% else %}<think>{% endif %}", "assistant\nno"),
        ("<think>{{ '\\n' }}", "<think>\n\n</think>\n\n"),
    ],
)
def test_a_template_leaves_no_room_for_thoughts(folder, ending, rendered):
    write_checkpoint(folder, template=TEMPLATE + ending)
    assert ChatTemplate(Checkpoint("tiny", folder)).render(HELLO).endswith(rendered)


def test_a_model_cannot_open_its_thoughts(folder, monkeypatch):
    tokenizer = byte_level_tokenizer()
    tokenizer["added_tokens"].append({"id": 270, "content": "<think>", "special": False})
    write_checkpoint(folder, tokenizer=tokenizer)
    wishes = np.zeros((1, CONFIG["vocab_size"]), np.float32)
    wishes[0, [270, tokenizer["model"]["vocab"]["a"]]] = 2, 1
    monkeypatch.setattr(Network, "logits_along", lambda _, __, d: wishes.repeat(len(d) + 1, 0))
    assert next(open_model(folder, threads=1).write(HELLO, b"", None)) == b"a"


def chat_through(port, tmp_path, llm):
    environment = {**os.environ, "HF_HOME": str(tmp_path / "hf"), "NO_PROXY": "127.0.0.1"}
    environment |= {"HF_ENDPOINT": f"http://127.0.0.1:{port}", "HF_HUB_DISABLE_XET": "1"}
    for name in ("HF_HUB_CACHE", "HF_HUB_OFFLINE", "HF_TOKEN", "no_proxy"):
        environment.pop(name, None)
    return olddog("chat", "-i", "tutorial", "--llm", llm, "--max-tokens=1", "Hi", env=environment)


@pytest.fixture
def hub(folder):
    """A mock of Hugging Face on loopback, which serves `folder` as test/tiny."""
    requests, revision = [], "1" * 40

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            name, body = self.path.rpartition("/")[2], None
            if self.path.startswith("/api/models/test/tiny"):
                files = [{"rfilename": path.name} for path in folder.iterdir()]
                body = json.dumps({"id": "test/tiny", "sha": revision, "siblings": files}).encode()
            elif self.path.startswith("/test/tiny/resolve/"):
                body = (folder / name).read_bytes()
            self.send_response(200 if body else 404)
            self.send_header("Content-Length", str(len(body or b"")))
            self.send_header("ETag", hashlib.sha1(body or b"").hexdigest())
            self.send_header("X-Repo-Commit", revision)
            self.end_headers()
            if body and self.command == "GET":
                self.wfile.write(body)

        do_HEAD = do_GET

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server.server_port, requests
        server.shutdown()


def test_a_model_is_downloaded_once_and_then_needs_no_network(folder, hub, tmp_path):
    write_checkpoint(folder, shards=2)
    port, requests = hub
    first = chat_through(port, tmp_path, "test/tiny")
    assert first.returncode == 0, first.stderr
    assert "Downloading part1.safetensors" in first.stderr
    requests.clear()
    assert chat_through(port, tmp_path, "test/tiny").stdout == first.stdout
    assert not requests


@pytest.mark.slow
def test_what_olddog_has_downloaded_is_found_with_no_network(folder, hub, tmp_path, cache):
    write_checkpoint(folder)
    first = chat_through(hub[0], tmp_path, "test/tiny")
    shutil.rmtree(cache)  # only Hugging Face's own cache is left
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        second = chat_through(deaf.getsockname()[1], tmp_path, "test/tiny")
    assert (second.returncode, second.stdout) == (0, first.stdout), second.stderr
    assert "Converting" in second.stderr


def test_a_refusal_comes_before_the_weights_are_downloaded(folder, hub, tmp_path):
    write_checkpoint(folder, template=None)
    port, requests = hub
    result = chat_through(port, tmp_path, "test/tiny")
    assert result.returncode == 2
    assert "no chat template" in result.stderr
    assert requests and not [path for path in requests if "safetensors" in path]


def test_a_name_that_the_hub_lacks_is_not_blamed_on_the_network(hub, tmp_path):
    result = chat_through(hub[0], tmp_path, "test/absent")
    assert result.returncode == 2
    assert "check the spelling" in result.stderr


def test_with_no_network_the_message_points_to_run(tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        result = chat_through(deaf.getsockname()[1], tmp_path, "test/tiny")
    assert result.returncode == 2
    assert "olddog run" in result.stderr.splitlines()[-1]
