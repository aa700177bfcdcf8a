"""The shape of a Llama model, from its config.json. Whatever else that describes is refused."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from olddog_implants.errors import OlddogError

from ..checkpoint.files import Checkpoint

MAX_CONTEXT = 8192

# Dynamic scaling changes nothing within the context that the model was trained for.
_ROPE_TYPES = ("default", "dynamic", "linear", "llama3")
_MAX_HEAD_SIZE = 4096


@dataclass(frozen=True, eq=False)
class LlamaConfig:
    vocabulary: int
    width: int
    inner_width: int
    layers: int
    heads: int
    kv_heads: int
    head_size: int
    context: int
    epsilon: float
    tied: bool
    attention_bias: bool
    mlp_bias: bool
    frequencies: NDArray[np.float64]  # of the rotary embedding, in radians a position


def read_config(checkpoint: Checkpoint) -> LlamaConfig:
    config = checkpoint.settings("config.json")
    with checkpoint.reading("config.json"):
        obstacle = _obstacle(config)
        if obstacle:
            raise OlddogError(
                f"{checkpoint.name} is not supported: {obstacle}; "
                "to run it with llama.cpp, give its GGUF file as --llm MODEL.gguf"
            )
        width, heads = _size(config, "hidden_size"), _size(config, "num_attention_heads")
        kv_heads = _size(config, "num_key_value_heads", heads)
        head_size = _size(config, "head_dim", width // heads)
        if heads % kv_heads or head_size % 2 or head_size > _MAX_HEAD_SIZE:
            raise ValueError(f"{heads} heads of size {head_size} with {kv_heads} key-value heads")
        return LlamaConfig(
            vocabulary=_size(config, "vocab_size"),
            width=width,
            inner_width=_size(config, "intermediate_size"),
            layers=_size(config, "num_hidden_layers"),
            heads=heads,
            kv_heads=kv_heads,
            head_size=head_size,
            context=min(_size(config, "max_position_embeddings", 2048), MAX_CONTEXT),
            epsilon=float(config.get("rms_norm_eps", 1e-6)),
            tied=bool(config.get("tie_word_embeddings")),
            attention_bias=bool(config.get("attention_bias")),
            mlp_bias=bool(config.get("mlp_bias")),
            frequencies=_frequencies(_rope(config), head_size),
        )


def _obstacle(config: dict[str, Any]) -> str | None:
    kind, rope = config.get("model_type"), _rope(config)
    classes = config.get("architectures") or ["LlamaForCausalLM"]
    if kind != "llama":
        return f"its architecture is {kind!r}, and only 'llama' runs here"
    if "llamaforcausallm" not in map(str.lower, classes):
        return f"it is a {classes[0]}, not a LlamaForCausalLM"
    if config.get("quantization_config") or config.get("quantization"):
        return "its weights are already quantised; use the bf16, f16 or f32 original"
    if config.get("hidden_act", "silu") not in ("silu", "swish"):
        return f"its activation is {config['hidden_act']!r}, not 'silu'"
    if rope["rope_type"] not in _ROPE_TYPES:
        return f"its rope scaling is {rope['rope_type']!r}, not one of {', '.join(_ROPE_TYPES)}"
    if rope["partial_rotary_factor"] != 1:
        return "it rotates only part of each head"
    return None


def _size(config: dict[str, Any], key: str, default: int | None = None) -> int:
    size = config[key] if default is None or config.get(key) is not None else default
    if not isinstance(size, int) or size < 1:
        raise ValueError(f"{key} is {size!r}")
    return size


def _rope(config: dict[str, Any]) -> dict[str, Any]:
    """Transformers has kept these settings in three places over the years."""
    given = config.get("rope_scaling") or config.get("rope_parameters") or {}
    return {
        "rope_type": given.get("type", "default"),
        "rope_theta": config.get("rope_theta", 10_000),
        "partial_rotary_factor": config.get("partial_rotary_factor", 1),
        **given,
    }


def _frequencies(rope: dict[str, Any], head_size: int) -> NDArray[np.float64]:
    plain: NDArray[np.float64] = np.exp(
        -math.log(rope["rope_theta"]) * np.arange(0, head_size, 2) / head_size
    )
    if rope["rope_type"] in ("default", "dynamic"):
        return plain
    kept = np.zeros_like(plain)
    if rope["rope_type"] == "llama3":
        # Waves that turn often within the original context are kept, and slow ones stretched.
        turns = plain * rope["original_max_position_embeddings"] / math.tau
        kept = np.interp(turns, [rope["low_freq_factor"], rope["high_freq_factor"]], [0, 1])
    return plain * (kept + (1 - kept) * (1 / float(rope["factor"])))
