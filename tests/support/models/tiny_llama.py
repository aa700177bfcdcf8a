"""Tiny Llama checkpoints with random weights, and Llama in plain numpy to check them against."""

import json

import ml_dtypes
import numpy as np
from safetensors.numpy import save_file

SPECIALS = ["<unk>", "<s>", "</s>"]
TEMPLATE = (
    "{% for message in messages %}<s>{{ message.role }}\n{{ message.content }}{{ eos_token }}"
    "{% endfor %}{% if add_generation_prompt %}<s>assistant\n{% endif %}"
)
CONFIG = {
    "model_type": "llama",
    "architectures": ["LlamaForCausalLM"],
    "vocab_size": 272,
    "hidden_size": 72,
    "intermediate_size": 100,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "max_position_embeddings": 4096,
    "rms_norm_eps": 1e-5,
    "eos_token_id": 2,
}
TYPES = {"bf16": ml_dtypes.bfloat16, "f16": np.float16, "f32": np.float32, "i8": np.int8}


def _tokenizer(pieces, merges, byte_fallback, **parts):
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    vocab = {piece: token for token, piece in enumerate(SPECIALS + pieces)}
    return {
        "version": "1.0",
        "added_tokens": [
            {"id": token, "content": text, "special": True, **flags}
            for token, text in enumerate(SPECIALS)
        ],
        "model": {"type": "BPE", "vocab": vocab, "merges": merges, "byte_fallback": byte_fallback},
        **parts,
    }


def byte_level_tokenizer():
    plain = [*range(33, 127), *range(161, 173), *range(174, 256)]
    pieces = [chr(code) for code in (*plain, *range(256, 256 + 68))]
    level = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
    return _tokenizer([*pieces, "Ġa"], ["Ġ a"], False, pre_tokenizer=level, decoder=level)


def sentencepiece_tokenizer():
    pieces = [f"<0x{byte:02X}>" for byte in range(256)] + ["▁", "a", "▁a"]
    steps = [
        {"type": "Prepend", "prepend": "▁"},
        {"type": "Replace", "pattern": {"String": " "}, "content": "▁"},
    ]
    return _tokenizer(pieces, ["▁ a"], True, normalizer={"type": "Sequence", "normalizers": steps})


def write_checkpoint(
    folder, *, dtype="f32", shards=1, tokenizer=None, template=TEMPLATE, **changes
):
    """Returns the config, and the weights as they were stored."""
    config = {**CONFIG, **changes}
    weights = {name: value.astype(TYPES[dtype]) for name, value in _random_weights(config).items()}
    folder.mkdir(exist_ok=True)
    files = {
        "config.json": config,
        "tokenizer.json": tokenizer or byte_level_tokenizer(),
        "tokenizer_config.json": {"chat_template": template, "eos_token": {"content": "</s>"}},
    }
    homes = {name: f"part{index % shards}.safetensors" for index, name in enumerate(weights)}
    if shards == 1:
        homes = dict.fromkeys(weights, "model.safetensors")
    else:
        files["model.safetensors.index.json"] = {"weight_map": homes}
    for home in set(homes.values()):
        save_file({name: weights[name] for name in weights if homes[name] == home}, folder / home)
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    return config, {name: value.astype(np.float64) for name, value in weights.items()}


def _sizes(config):
    heads = config["num_attention_heads"]
    head_size = config.get("head_dim", config["hidden_size"] // heads)
    return heads, config.get("num_key_value_heads", heads), head_size


def _random_weights(config):
    random = np.random.default_rng(0)
    width, inner = config["hidden_size"], config["intermediate_size"]
    heads, kv_heads, size = _sizes(config)
    weights = {"model.embed_tokens.weight": random.normal(size=(config["vocab_size"], width))}
    norms, linears = ["model.norm"], {}
    if not config.get("tie_word_embeddings"):
        linears["lm_head"] = config["vocab_size"], width, False
    for layer in range(config["num_hidden_layers"]):
        name = f"model.layers.{layer}"
        norms += [f"{name}.input_layernorm", f"{name}.post_attention_layernorm"]
        attention = {"q": (heads * size, width), "o": (width, heads * size)}
        attention["k"] = attention["v"] = kv_heads * size, width
        for part, shape in attention.items():
            linears[f"{name}.self_attn.{part}_proj"] = *shape, config.get("attention_bias")
        for part, shape in {
            "gate": (inner, width),
            "up": (inner, width),
            "down": (width, inner),
        }.items():
            linears[f"{name}.mlp.{part}_proj"] = *shape, config.get("mlp_bias")
    for name in norms:
        weights[f"{name}.weight"] = random.uniform(0.5, 1.5, width)
    for name, (rows, columns, biased) in linears.items():
        weights[f"{name}.weight"] = random.normal(size=(rows, columns)) / columns**0.5
        if biased:
            weights[f"{name}.bias"] = random.normal(size=rows) / 2
    return weights


def _frequency(config, index, size):
    rope = config.get("rope_scaling") or config.get("rope_parameters") or {}
    frequency = rope.get("rope_theta", config.get("rope_theta", 10000)) ** (-2 * index / size)
    if rope.get("type") == "linear":
        return frequency / rope["factor"]
    if rope.get("rope_type") != "llama3":
        return frequency
    wavelength, old = 2 * np.pi / frequency, rope["original_max_position_embeddings"]
    low, high = rope["low_freq_factor"], rope["high_freq_factor"]
    if wavelength < old / high:
        return frequency
    if wavelength > old / low:
        return frequency / rope["factor"]
    smooth = (old / wavelength - low) / (high - low)
    return (1 - smooth) * frequency / rope["factor"] + smooth * frequency


def reference_logits(config, weights, tokens):
    """For every position at once, with no cache and no rounding."""
    heads, kv_heads, size = _sizes(config)
    frequencies = [_frequency(config, index, size) for index in range(size // 2)]
    turn = np.exp(1j * np.outer(range(len(tokens)), frequencies))

    def linear(x, name):
        return x @ weights[f"{name}.weight"].T + weights.get(f"{name}.bias", 0)

    def norm(x, name):
        power = (x * x).mean(axis=-1, keepdims=True)
        return x / np.sqrt(power + config["rms_norm_eps"]) * weights[f"{name}.weight"]

    def rotated(head):
        return (head[:, : size // 2] + 1j * head[:, size // 2 :]) * turn

    def attention(x, name):
        q = np.hsplit(linear(x, f"{name}.q_proj"), heads)
        k, v = (np.hsplit(linear(x, f"{name}.{part}_proj"), kv_heads) for part in "kv")
        mixed = []
        for head in range(heads):
            shared = head // (heads // kv_heads)
            scores = (rotated(q[head]) @ rotated(k[shared]).conj().T).real / size**0.5
            shares = np.tril(np.exp(scores))
            mixed.append(shares / shares.sum(axis=1, keepdims=True) @ v[shared])
        return linear(np.hstack(mixed), f"{name}.o_proj")

    x = weights["model.embed_tokens.weight"][tokens]
    for layer in range(config["num_hidden_layers"]):
        name = f"model.layers.{layer}"
        x = x + attention(norm(x, f"{name}.input_layernorm"), f"{name}.self_attn")
        normed = norm(x, f"{name}.post_attention_layernorm")
        gate, up = (linear(normed, f"{name}.mlp.{part}_proj") for part in ("gate", "up"))
        x = x + linear(gate / (1 + np.exp(-gate)) * up, f"{name}.mlp.down_proj")
    head = "model.embed_tokens" if config.get("tie_word_embeddings") else "lm_head"
    return linear(norm(x, "model.norm"), head)
