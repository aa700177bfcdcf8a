"""An implant as a graph that walks its table of nodes, one lookup for each level."""

import numpy as np
import onnx
from onnx import TensorProto

from olddog_implants.implant import Implant
from olddog_implants.schema.notation import WORD_BITS
from olddog_sim.onnx_core.builder import (
    as_model,
    constant,
    declare_input,
    declare_output,
    op,
    tracing,
)

_BITWISE_OPSET = 18


def implant_to_walk(implant: Implant, *, covered: bool = False) -> onnx.ModelProto:
    diagram, schema = implant.diagram, implant.schema
    children, toggles = diagram.edges
    with tracing(onnx.GraphProto(name="implant")) as graph:
        x = declare_input("x", TensorProto.FLOAT, "batch", schema.input_bits)
        bits = (x > 0.0).cast(TensorProto.INT32)
        # A node is known by its low edge, and the next number is its high edge.
        low_edges = constant(2 * children.astype(np.int32))
        toggle = constant(toggles.astype(np.int64))
        tested = constant(np.repeat(diagram.bit, 2).astype(np.int32))
        column = op("Gather", bits, 0, axis=1).cast() * 0
        node = (column + 2 * diagram.root).cast(TensorProto.INT32)
        result = column + diagram.root_toggle
        for _ in diagram.order:
            edge = node + op("GatherElements", bits, tested[node], axis=1)
            node, result = low_edges[edge], op("BitwiseXor", result, toggle[edge])
        outputs = {"y": range(schema.output_bits), **({"covered": [WORD_BITS]} if covered else {})}
        for name, wanted in outputs.items():
            chosen = op("BitwiseAnd", result, [1 << bit for bit in wanted]) > 0
            declare_output(
                name, chosen.cast(TensorProto.FLOAT), TensorProto.FLOAT, "batch", len(wanted)
            )
    return as_model(graph, _BITWISE_OPSET)
