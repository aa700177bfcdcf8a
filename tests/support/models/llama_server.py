"""A real llama-server from conda-forge, and GGUF files for it."""

import json
import socket
import subprocess
import time
import urllib.request
from contextlib import contextmanager

import gguf
import numpy as np
from filelock import FileLock
from safetensors import safe_open

from olddog.llm.checkpoint.files import open_on_hub
from olddog.llm.gguf.program import installed_program
from olddog.llm.local.llama_config import read_config
from olddog.llm.local.weights import Weights
from olddog_implants.support.cache import cache_folder

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CHATML = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
_CONTROLS = ["<|im_start|>", "<|im_end|>"]


def _write_gguf(path):
    checkpoint = open_on_hub(MODEL)
    config, writer = read_config(checkpoint), gguf.GGUFWriter(path, "llama")
    sizes = config.context, config.width, config.inner_width, config.layers
    _add_shape(writer, *sizes, config.heads, config.kv_heads, config.epsilon)
    writer.add_rope_freq_base(float(config.frequencies[1] ** (-config.head_size / 2)))
    _add_tokenizer(writer, checkpoint)
    names, weights = (
        gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.layers),
        Weights(checkpoint),
    )
    with safe_open(checkpoint.path("model.safetensors"), "numpy") as file:
        shapes = {name: file.get_slice(name).get_shape() for name in file.keys()}  # noqa: SIM118
    for name, shape in shapes.items():
        values, kind = weights.read(name, *shape).astype(np.float32), None
        if ".q_proj." in name or ".k_proj." in name:
            # llama.cpp rotates neighbours, where transformers rotates a head's two halves.
            halves = values.reshape(-1, 2, config.head_size // 2, config.width)
            values = halves.swapaxes(1, 2).reshape(shape)
        if len(shape) == 2:
            kind = gguf.GGMLQuantizationType.Q8_0
            values = gguf.quantize(values, kind)
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), values, raw_dtype=kind)
    _finish(writer)


def _add_shape(writer, context, width, inner_width, layers, heads, kv_heads, epsilon):
    writer.add_context_length(context)
    writer.add_embedding_length(width)
    writer.add_feed_forward_length(inner_width)
    writer.add_block_count(layers)
    writer.add_head_count(heads)
    writer.add_head_count_kv(kv_heads)
    writer.add_layer_norm_rms_eps(epsilon)


def _finish(writer):
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_tokenizer(writer, checkpoint):
    description = checkpoint.settings("tokenizer.json")
    pieces, merges = description["model"]["vocab"], description["model"]["merges"]
    control = {token["id"] for token in description["added_tokens"]}
    kinds = gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(pieces, key=pieces.get))
    writer.add_token_types(
        [kinds.CONTROL if n in control else kinds.NORMAL for n in range(len(pieces))]
    )
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_bos_token_id(checkpoint.settings("config.json")["bos_token_id"])
    writer.add_eos_token_id(checkpoint.settings("config.json")["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(checkpoint.settings("tokenizer_config.json")["chat_template"])


def smollm_gguf():
    model = cache_folder("gguf") / "SmolLM2-135M-Instruct-Q8_0.gguf"
    with FileLock(f"{model}.lock"):
        if not model.exists():
            _write_gguf(model.with_suffix(".draft"))
            model.with_suffix(".draft").replace(model)
    return model


def write_tiny_gguf(path, template=CHATML, context=256):
    """Random weights, and a SentencePiece vocabulary of bytes and a few more tokens."""
    kinds, width = gguf.TokenType, 32
    tokens = {"<unk>": kinds.UNKNOWN} | dict.fromkeys(["<s>", "</s>", *_CONTROLS], kinds.CONTROL)
    tokens |= {f"<0x{byte:02X}>": kinds.BYTE for byte in range(256)}
    tokens |= dict.fromkeys(["▁", "a", "▁a"], kinds.NORMAL) | {"<think>": kinds.USER_DEFINED}
    writer = gguf.GGUFWriter(path, "llama")
    _add_shape(writer, context, width, width, 1, 1, 1, 1e-5)
    writer.add_tokenizer_model("llama")
    writer.add_token_list(list(tokens))
    writer.add_token_types(list(tokens.values()))
    writer.add_token_scores([0.0] * len(tokens))
    writer.add_chat_template(template)
    random = np.random.default_rng(0)
    squares = ["attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"]
    tensors = {f"blk.0.{name}": random.normal(0, 0.01, (width, width)) for name in squares}
    tensors |= dict.fromkeys(["blk.0.attn_norm", "blk.0.ffn_norm", "output_norm"], np.ones(width))
    # Whatever it reads, it wants most to think, and next to write an `a`.
    wishes = [{"<think>": 0.2, "a": 0.1}.get(token, 0) for token in tokens]
    tensors["token_embd"] = np.ones((len(tokens), width))
    tensors["output"] = np.outer(wishes, np.ones(width))
    for name, values in tensors.items():
        writer.add_tensor(f"{name}.weight", values.astype(np.float32))
    _finish(writer)
    return path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@contextmanager
def llama_server(log, *options):
    """Gives its base URL."""
    program, model, port = installed_program(), smollm_gguf(), free_port()
    address = f"http://127.0.0.1:{port}"
    command = [program, "-m", model, "--alias", "smol", "--host", "127.0.0.1", "--port", port]
    command += ["--threads", 1, "--parallel", 1, "--ctx-size", 2048, "--no-warmup", "--offline"]
    command += options
    with (
        log.open("wb") as output,
        subprocess.Popen(map(str, command), stdout=output, stderr=output) as server,
    ):
        try:
            while not _is_up(address):
                assert server.poll() is None, log.read_text()
                time.sleep(0.2)
            yield f"{address}/v1"
        finally:
            server.kill()


def _is_up(address):
    try:
        with urllib.request.urlopen(f"{address}/health", timeout=60) as reply:
            return json.load(reply)["status"] == "ok"
    except OSError:
        return False
