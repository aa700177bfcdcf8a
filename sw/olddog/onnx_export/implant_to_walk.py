"""An implant as a graph that walks its table of nodes, one lookup for each level."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
import onnx
from onnx import TensorProto

from olddog_implants.implant import Implant
from olddog_sim.onnx_core.builder import (
    Value,
    as_model,
    constant,
    declare_input,
    declare_output,
    op,
    tracing,
)

_BITWISE_OPSET = 18
# A wide result is cut into parts that are positive as int64.
_PART_BITS = 63
_PART_MASK = (1 << _PART_BITS) - 1


def implant_to_walk(implant: Implant, *, covered: bool = False) -> onnx.ModelProto:
    diagram, schema = implant.diagram, implant.schema
    children, toggles = diagram.edges
    with tracing(onnx.GraphProto(name="implant")) as graph:
        x = declare_input("x", TensorProto.FLOAT, "batch", schema.input_bits)
        bits = (x > 0.0).cast(TensorProto.INT32)
        # A node is known by its low edge, and the next number is its high edge.
        low_edges = constant(2 * children.astype(np.int32))
        starts = range(0, diagram.word_bits + 1, _PART_BITS)
        parts = [constant((toggles >> start & _PART_MASK).astype(np.int64)) for start in starts]
        tested = constant(np.repeat(diagram.bit, 2).astype(np.int32))
        column = op("Gather", bits, 0, axis=1).cast() * 0
        node = (column + 2 * diagram.root).cast(TensorProto.INT32)
        results = [column + (diagram.root_toggle >> start & _PART_MASK) for start in starts]
        for _ in diagram.order:
            edge = node + op("GatherElements", bits, tested[node], axis=1)
            node = low_edges[edge]
            results = [
                op("BitwiseXor", result, part[edge])
                for result, part in zip(results, parts, strict=True)
            ]
        flag = {"covered": [diagram.word_bits]} if covered else {}
        for name, wanted in {"y": range(schema.output_bits), **flag}.items():
            chosen = _masked(results, wanted) > 0
            declare_output(
                name, chosen.cast(TensorProto.FLOAT), TensorProto.FLOAT, "batch", len(wanted)
            )
    return as_model(graph, _BITWISE_OPSET)


def _masked(results: Sequence[Value], bits: Sequence[int]) -> Value:
    """A column for each bit, which is not 0 where the result has that bit."""
    columns = [
        op("BitwiseAnd", results[part], [1 << bit % _PART_BITS for bit in own])
        for part, own in groupby(bits, lambda bit: bit // _PART_BITS)
    ]
    return op("Concat", *columns, axis=1) if columns[1:] else columns[0]
