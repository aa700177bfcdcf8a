"""Splices the cell into a causal language model's graph, between its ids and its logits."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import onnx
from onnx import TensorProto

from olddog_implants.errors import OlddogError
from olddog_sim.onnx_core.builder import (
    OPSETS,
    PREFIX,
    Value,
    assign,
    branch,
    constant,
    declare_input,
    declare_output,
    loop,
    op,
    tracing,
    where,
)

from .cell import INTERRUPTION, Cell, declare_live_words
from .token_trie import NO_TOKEN

IDS, LOGITS = "input_ids", "logits"
STATE, MASK, LIVE = "socket_state", "socket_mask", "socket_live"
NEXT_STATE, TOKENS = "socket_next_state", "socket_tokens"
TRIGGER, OVERWRITE = "socket_trigger", "socket_overwrite"

_PORTS = (STATE, MASK, LIVE, NEXT_STATE, TOKENS, TRIGGER, OVERWRITE)
# What the model's own nodes call its input and output, once the cell stands outside them.
_INSIDE = {IDS: "olddog.accepted_ids", LOGITS: "olddog.bare_logits"}
_ID_TYPES = (TensorProto.INT64, TensorProto.INT32)
_LOGIT_TYPES = (TensorProto.FLOAT, TensorProto.FLOAT16, TensorProto.BFLOAT16, TensorProto.DOUBLE)
# Models round their vocabularies up, but not by more than this.
_MOST_SPARE_LOGITS = 4096


def check_host(model: onnx.ModelProto, name: str) -> None:
    """Refuse a graph that cannot take a graft."""
    ids, logits = _port(model.graph.input, IDS), _port(model.graph.output, LOGITS)
    if logits is None or logits.elem_type not in _LOGIT_TYPES or _rank(logits) not in (0, 2, 3):
        outputs = ", ".join(each.name for each in model.graph.output[:3]) or "none"
        raise OlddogError(
            f"{name} has no output {LOGITS!r} of floats, [batch, positions, vocabulary] "
            f"(its first outputs: {outputs}); export the model with its language-model head"
        )
    if ids is None or ids.elem_type not in _ID_TYPES or _rank(ids) not in (0, 2):
        raise OlddogError(f"{name} has no input {IDS!r} of integers, [batch, positions]")
    opset = max((o.version for o in model.opset_import if o.domain in ("", "ai.onnx")), default=0)
    if opset not in OPSETS:
        raise OlddogError(
            f"{name} uses opset {opset}; export it again with one of {OPSETS[0]} to {OPSETS[-1]}"
        )


def is_grafted(model: onnx.ModelProto) -> bool:
    return any(node.name.startswith(PREFIX) for node in model.graph.node) and (
        _port(model.graph.input, STATE) is not None
    )


def graft(model: onnx.ModelProto, cell: Cell, name: str) -> None:
    """Change a model that `check_host` accepts. An earlier graft is replaced."""
    graph = model.graph
    if is_grafted(model):
        _remove_graft(graph)
    ids, logits = _port(graph.input, IDS), _port(graph.output, LOGITS)
    assert ids is not None and logits is not None
    width = logits.shape.dim[-1].dim_value if _rank(logits) else 0
    if width and not 0 <= width - cell.tokens <= _MOST_SPARE_LOGITS:
        raise OlddogError(
            f"{name} scores {width:,} tokens and the tokenizer has {cell.tokens:,}; "
            "name the model's own with --tokenizer"
        )
    _rename(graph, _INSIDE)
    # The runtime then optimises the model's nodes knowing as much as it did before.
    for outer, kind in ((IDS, ids), (LOGITS, logits)):
        graph.value_info.add(name=_INSIDE[outer]).type.tensor_type.CopyFrom(kind)

    before = len(graph.node)
    with tracing(graph):
        tokens, forced = _run_cell(cell, Value(IDS).cast())
        assign(_INSIDE[IDS], tokens.cast(ids.elem_type))
        # Nodes must stand in the order of their use, so these go before the model's.
        first = {node.name for node in graph.node[before:]}
        assign(LOGITS, _override(Value(_INSIDE[LOGITS]), forced, logits))
    graph.node.sort(key=lambda node: node.name not in first)


class _Batch(NamedTuple):
    """The last three have an element for each position of each row."""

    states: Value
    tokens: Value
    triggers: Value
    forced: Value


def _run_cell(cell: Cell, ids: Value) -> tuple[Value, Value]:
    """The accepted tokens, and what is forced after each."""
    states = declare_input(STATE, TensorProto.INT64, "socket_batch", cell.state_size)
    mask = declare_input(MASK, TensorProto.INT64, "socket_batch", "socket_new") > 0
    live = declare_live_words(LIVE)
    shape = op("Shape", ids)
    # This fails on a mask of another size, which would otherwise be broadcast.
    mask = op("Reshape", mask, shape)
    # Of each run of masked tokens the cell hears only the first, as an interruption.
    previous = op("Slice", op("Pad", mask.cast(), [0, 1, 0, 0], np.array(1)), 0, -1, 1) > 0
    places = op("NonZero", (mask | previous).reshape(-1)).reshape(-1)
    given = ids.reshape(-1)
    heard = where(mask.reshape(-1), given, INTERRUPTION)

    def hear(turn: Value, now: _Batch) -> tuple[bool, _Batch]:
        place = places[turn]
        row, token = place // shape[1], heard[place]
        step = cell.step(now.states[row].reshape(-1), token, live)
        return True, _Batch(
            op("ScatterND", now.states, row.reshape(1, 1), step.state.reshape(1, -1)),
            now.tokens.put(place, where(token > INTERRUPTION, step.accepted, given[place])),
            now.triggers.put(place, step.trigger),
            now.forced.put(place, step.forced),
        )

    flags, nothing = (op("Expand", each, given.size()) for each in (False, NO_TOKEN))
    end = loop(hear, _Batch(states, given, flags, nothing), places.size())
    tokens, triggers, forced = (op("Reshape", each, shape) for each in end[1:])
    declare_output(NEXT_STATE, end.states, TensorProto.INT64, "socket_batch", cell.state_size)
    for name, value, kind in (
        (TOKENS, tokens, TensorProto.INT64),
        (TRIGGER, triggers, TensorProto.BOOL),
        (OVERWRITE, forced > NO_TOKEN, TensorProto.BOOL),
    ):
        declare_output(name, value, kind, "socket_batch", "socket_new")
    return tokens, forced


def _override(logits: Value, forced: Value, kind: onnx.TypeProto.Tensor) -> Value:
    """Where a token is forced its logit is 0, and all others are minus infinity."""

    def overridden() -> list[Value]:
        shape = op("Shape", logits)
        # Some graphs score only their last positions.
        if _rank(kind) == 2:
            due = op("Slice", forced, -1, 2**62, 1)
        else:
            due = op("Unsqueeze", op("Slice", forced, shape[1] * -1, 2**62, 1), 2)
        every = op("Range", np.array(0), shape[np.array(-1)], np.array(1))
        certain = where(every.equals(due), 0.0, -np.inf).cast(kind.elem_type)
        return [where(due > NO_TOKEN, certain, logits)]

    anywhere = op("ReduceMax", forced, keepdims=0) > constant(NO_TOKEN)
    return branch(anywhere, overridden, lambda: [logits])[0]


def _remove_graft(graph: onnx.GraphProto) -> None:
    for items in (graph.node, graph.initializer, graph.input, graph.output, graph.value_info):
        for index in reversed(range(len(items))):
            name = items[index].name
            if name.startswith(PREFIX) or name in (*_PORTS, *_INSIDE.values()):
                del items[index]
    _rename(graph, {inside: outer for outer, inside in _INSIDE.items()})


def all_graphs(graph: onnx.GraphProto) -> Iterator[onnx.GraphProto]:
    yield graph
    for node in graph.node:
        for attribute in node.attribute:
            if attribute.type == onnx.AttributeProto.GRAPH:
                yield from all_graphs(attribute.g)


def _rename(graph: onnx.GraphProto, names: Mapping[str, str]) -> None:
    """Everywhere but in the model's own inputs and outputs."""
    for depth, each in enumerate(all_graphs(graph)):
        for node in each.node:
            for values in (node.input, node.output):
                values[:] = [names.get(name, name) for name in values]
        for value in (*each.input, *each.output, *each.value_info) if depth else ():
            value.name = names.get(value.name, value.name)


def _port(ports: Iterable[onnx.ValueInfoProto], name: str) -> onnx.TypeProto.Tensor | None:
    return next((each.type.tensor_type for each in ports if each.name == name), None)


def _rank(kind: onnx.TypeProto.Tensor) -> int:
    """0 if the graph does not say."""
    return len(kind.shape.dim)
