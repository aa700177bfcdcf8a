"""A real llama-server from conda-forge, running SmolLM2-135M."""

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
from olddog.llm.local.llama_config import read_config
from olddog.llm.local.weights import Weights
from olddog_implants.support.cache import cache_folder
from olddog_sim.verilator import conda_forge

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def _write_gguf(path):
    checkpoint = open_on_hub(MODEL)
    config, writer = read_config(checkpoint), gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config.context)
    writer.add_embedding_length(config.width)
    writer.add_feed_forward_length(config.inner_width)
    writer.add_block_count(config.layers)
    writer.add_head_count(config.heads)
    writer.add_head_count_kv(config.kv_heads)
    writer.add_layer_norm_rms_eps(config.epsilon)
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


def _program_and_model():
    model = cache_folder("gguf") / "SmolLM2-135M-Instruct-Q8_0.gguf"
    prefix = conda_forge.prefix_of("llama.cpp")
    with FileLock(f"{prefix}.lock"):
        if not conda_forge.is_installed("llama.cpp"):
            conda_forge.install("llama.cpp", ">=6000 cpu_*")
        if not model.exists():
            _write_gguf(model.with_suffix(".draft"))
            model.with_suffix(".draft").replace(model)
    return prefix / "bin" / "llama-server", model


@contextmanager
def llama_server(log, *options):
    """Gives its base URL."""
    program, model = _program_and_model()
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address = f"http://127.0.0.1:{port}"
    command = [program, "-m", model, "--alias", "smol", "--host", "127.0.0.1", "--port", port]
    command += ["--threads", 1, "--parallel", 1, "--ctx-size", 2048, "--no-warmup", *options]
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
