"""Writes a Llama model as an ONNX graph with a KV cache and 8-bit weights.

The graph takes `input_ids` [1, new], `attention_mask` [1, past + new] (all ones) and
`past_key_values.N.key` and `.value`. It gives `logits` [1, 1, vocabulary] for the last position,
and `present.N.key` and `.value`, which may share the past's memory.
"""

from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from tqdm import tqdm

from .llama_config import LlamaConfig
from .weights import Weights

_BLOCK = 64  # weights that share a scale
_ZERO = 128  # the byte that stands for 0
_ROWS_AT_ONCE = 4096
_ALIGNMENT = 1 << 16  # lets every system map a tensor straight from the file
_HEAD_MULTIPLE = 16  # of the sizes that the attention kernel takes
_RUNTIME = "com.microsoft"


def write_graph(config: LlamaConfig, weights: Weights, path: Path) -> None:
    """The weights go beside the graph, since an ONNX file itself holds at most 2 GB."""
    data = path.with_name(f"{path.name}.data")
    with data.open("wb") as file:
        graph = _Graph(file, data.name)
        _Llama(config, weights, graph).build()
    onnx.save(graph.model(), path)


class _Graph:
    def __init__(self, data: BinaryIO, location: str) -> None:
        self._data = data
        self._location = location
        self._proto = onnx.GraphProto(name="llama")

    def input(self, name: str, kind: int, *shape: int | str) -> str:
        self._proto.input.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def output(self, name: str, *shape: int | str) -> str:
        self._proto.output.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, shape))
        return name

    def constant(self, values: object, kind: type = np.int64) -> str:
        name = f"constant.{len(self._proto.initializer)}"
        self._proto.initializer.append(numpy_helper.from_array(np.array(values, kind), name))
        return name

    def weight(self, name: str, values: NDArray[Any]) -> str:
        offset = self._data.seek(_round_up(self._data.tell(), _ALIGNMENT))
        self._data.write(np.ascontiguousarray(values).data)
        tensor = self._proto.initializer.add(
            name=name,
            data_type=helper.np_dtype_to_tensor_dtype(values.dtype),
            dims=values.shape,
            data_location=TensorProto.EXTERNAL,
        )
        place = {"location": self._location, "offset": offset, "length": values.nbytes}
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        return name

    def node(self, operator: str, *inputs: str, outputs: tuple[str, ...] = (), **rest: Any) -> str:
        name = f"{operator}.{len(self._proto.node)}"
        outputs = outputs or (name,)
        self._proto.node.append(helper.make_node(operator, inputs, outputs, name, **rest))
        return outputs[0]

    def model(self) -> onnx.ModelProto:
        opsets = [helper.make_opsetid("", 21), helper.make_opsetid(_RUNTIME, 1)]
        return helper.make_model(
            self._proto, opset_imports=opsets, ir_version=10, producer_name="olddog"
        )


class _Llama:
    def __init__(self, config: LlamaConfig, weights: Weights, graph: _Graph) -> None:
        self._config = config
        self._weights = weights
        self._graph = graph
        self._padded_head = _round_up(config.head_size, _HEAD_MULTIPLE)

    def build(self) -> None:
        config, graph = self._config, self._graph
        tokens = graph.input("input_ids", TensorProto.INT64, 1, "new")
        positions = self._positions(graph.input("attention_mask", TensorProto.INT64, 1, "total"))
        table = self._vocabulary_matrix("model.embed_tokens")
        state = self._embed(tokens, *table)
        for layer in tqdm(range(config.layers), "Converting", unit="layer", disable=None):
            name = f"model.layers.{layer}"
            normed = self._norm(state, f"{name}.input_layernorm")
            state = graph.node("Add", state, self._attention(normed, layer, positions))
            normed = self._norm(state, f"{name}.post_attention_layernorm")
            state = graph.node("Add", state, self._feed_forward(normed, f"{name}.mlp"))
        last = graph.node("Gather", state, graph.constant([-1]), axis=1)
        head = table if config.tied else self._vocabulary_matrix("lm_head")
        logits = self._multiply(
            self._norm(last, "model.norm"), head, config.vocabulary, config.width
        )
        graph.node("Identity", logits, outputs=(graph.output("logits", 1, 1, config.vocabulary),))

    def _positions(self, mask: str) -> tuple[str, ...]:
        """The attention kernel's last position, total length, and tables of rotation."""
        graph = self._graph
        total = graph.node("Cast", graph.node("Size", mask), to=TensorProto.INT32)
        angles = np.zeros((self._config.context, self._padded_head // 2))
        frequencies = self._config.frequencies
        angles[:, : len(frequencies)] = np.outer(np.arange(len(angles)), frequencies)
        return (
            graph.node("Sub", total, graph.constant([1], np.int32)),
            total,
            graph.weight("rope.cos", np.cos(angles).astype(np.float32)),
            graph.weight("rope.sin", np.sin(angles).astype(np.float32)),
        )

    def _vocabulary_matrix(self, name: str) -> tuple[str, str]:
        shape = self._config.vocabulary, self._config.width
        return self._store(name, self._weights.read(f"{name}.weight", *shape))

    def _embed(self, tokens: str, codes: str, scales: str) -> str:
        graph = self._graph
        rows = graph.node("Cast", graph.node("Gather", codes, tokens), to=TensorProto.FLOAT)
        rows = graph.node("Sub", rows, graph.constant(_ZERO, np.float32))
        steps = graph.node("Unsqueeze", graph.node("Gather", scales, tokens), graph.constant([3]))
        rows = graph.node("Reshape", graph.node("Mul", rows, steps), graph.constant([0, 0, -1]))
        start, stop, axis = (graph.constant([value]) for value in (0, self._config.width, 2))
        return graph.node("Slice", rows, start, stop, axis)

    def _norm(self, state: str, name: str) -> str:
        gain = self._weights.read(f"{name}.weight", self._config.width).astype(np.float32)
        return self._graph.node(
            "SimplifiedLayerNormalization",
            state,
            self._graph.weight(name, gain),
            epsilon=self._config.epsilon,
        )

    def _attention(self, state: str, layer: int, positions: tuple[str, ...]) -> str:
        config, graph = self._config, self._graph
        name = f"model.layers.{layer}.self_attn"
        projections = []
        for part, heads in (("q", config.heads), ("k", config.kv_heads), ("v", config.kv_heads)):
            shape = heads * config.head_size, config.width
            matrix, bias = self._read(f"{name}.{part}_proj", shape, config.attention_bias)
            bias = None if bias is None else self._pad_heads(bias)
            projections.append(self._linear(state, f"{name}.{part}", self._pad_heads(matrix), bias))
        past, present = [], []
        for part in ("key", "value"):
            cached = f"past_key_values.{layer}.{part}"
            past.append(graph.input(cached, TensorProto.FLOAT, *self._cache_shape("past")))
            present.append(graph.output(f"present.{layer}.{part}", *self._cache_shape("present")))
        mixed = graph.node(
            "GroupQueryAttention",
            *projections,
            *past,
            *positions,
            outputs=(f"{name}.mixed", *present),
            domain=_RUNTIME,
            num_heads=config.heads,
            kv_num_heads=config.kv_heads,
            scale=config.head_size**-0.5,
            do_rotary=1,
        )
        shape = config.width, config.heads * config.head_size
        matrix, bias = self._read(f"{name}.o_proj", shape, config.attention_bias)
        return self._linear(mixed, f"{name}.o", self._pad_heads(matrix.T).T, bias)

    def _cache_shape(self, length: str) -> tuple[int | str, ...]:
        return 1, self._config.kv_heads, length, self._padded_head

    def _pad_heads(self, values: NDArray[Any]) -> NDArray[Any]:
        """Rotation pairs the two halves of a head, so each half gets its own rows of zeros."""
        halves = values.reshape(-1, self._config.head_size // 2, *values.shape[1:])
        padded = np.zeros((len(halves), self._padded_head // 2, *values.shape[1:]), values.dtype)
        padded[:, : halves.shape[1]] = halves
        return padded.reshape(-1, *values.shape[1:])

    def _feed_forward(self, state: str, name: str) -> str:
        config, graph = self._config, self._graph

        def project(source: str, part: str, *shape: int) -> str:
            tensors = self._read(f"{name}.{part}_proj", shape, config.mlp_bias)
            return self._linear(source, f"{name}.{part}", *tensors)

        gate = project(state, "gate", config.inner_width, config.width)
        gate = graph.node("Mul", gate, graph.node("Sigmoid", gate))
        inner = graph.node("Mul", gate, project(state, "up", config.inner_width, config.width))
        return project(inner, "down", config.width, config.inner_width)

    def _read(
        self, name: str, shape: tuple[int, ...], biased: bool
    ) -> tuple[NDArray[Any], NDArray[Any] | None]:
        bias = self._weights.read(f"{name}.bias", shape[0]) if biased else None
        return self._weights.read(f"{name}.weight", *shape), bias

    def _linear(
        self, state: str, name: str, matrix: NDArray[Any], bias: NDArray[Any] | None
    ) -> str:
        product = self._multiply(state, self._store(name, matrix), *matrix.shape)
        if bias is None:
            return product
        offset = self._graph.weight(f"{name}.bias", bias.astype(np.float32))
        return self._graph.node("Add", product, offset)

    def _store(self, name: str, matrix: NDArray[Any]) -> tuple[str, str]:
        codes, scales = _quantise(matrix)
        graph = self._graph
        return graph.weight(f"{name}.codes", codes), graph.weight(f"{name}.scales", scales)

    def _multiply(self, state: str, matrix: tuple[str, str], rows: int, columns: int) -> str:
        # Accuracy level 4 rounds the activations to 8 bits too, block by block.
        return self._graph.node(
            "MatMulNBits",
            state,
            *matrix,
            domain=_RUNTIME,
            N=rows,
            K=columns,
            bits=8,
            block_size=_BLOCK,
            accuracy_level=4,
        )


def _quantise(matrix: NDArray[Any]) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
    """Bytes [rows, blocks, block] and their scales [rows, blocks]."""
    rows, columns = matrix.shape
    width = _round_up(columns, _BLOCK)
    codes = np.empty((rows, width // _BLOCK, _BLOCK), np.uint8)
    scales = np.empty(codes.shape[:2], np.float32)
    for start in range(0, rows, _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        values = np.pad(matrix[part].astype(np.float32), ((0, 0), (0, width - columns)))
        blocks = values.reshape(len(values), -1, _BLOCK)
        scales[part] = np.maximum(np.abs(blocks).max(axis=2) / 127, np.finfo(np.float32).tiny)
        codes[part] = np.rint(blocks / scales[part, :, None]) + _ZERO
    return codes, scales


def _round_up(size: int, multiple: int) -> int:
    return -(-size // multiple) * multiple
