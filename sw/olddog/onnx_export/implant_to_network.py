"""An implant as a feed-forward network of sparse linear layers and ReLUs, exact by construction.

A unit is 1 if the address's path reaches its node. Two ReLUs split it by the node's bit, and a
linear layer adds the halves into the children. Other units count how often each output bit is
toggled on the way, and a last layer of ReLUs takes each count's parity.
"""

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto

from olddog_implants.diagram.diagram import TERMINAL, Diagram
from olddog_implants.implant import Implant
from olddog_sim.onnx_core.builder import (
    Value,
    as_model,
    concat,
    constant,
    declare_input,
    declare_output,
    op,
    tracing,
)

Indices = NDArray[np.int64]

# A unit is known by its node's number. The terminal's is always 0, and after the nodes come the
# counters, one for each bit of a walk's result.
_ZERO = TERMINAL


def implant_to_network(implant: Implant, *, covered: bool = False) -> onnx.ModelProto:
    diagram, schema = implant.diagram, implant.schema
    wanted = np.array([*range(schema.output_bits), *([diagram.word_bits] if covered else [])])
    counters = diagram.nodes + 1 + wanted
    with tracing(onnx.GraphProto(name="implant")) as graph:
        x = declare_input("x", TensorProto.FLOAT, "batch", schema.input_bits)
        # A row for each unit, so that wiring moves whole rows.
        bits = op("Transpose", op("Relu", op("Sign", x)))
        units = np.array([_ZERO, *counters, *([diagram.root] if diagram.nodes else [])])
        bias = [0, *(diagram.root_toggle >> int(bit) & 1 for bit in wanted), 1][: len(units)]
        values = bits[0] * 0.0 + np.array(bias, np.float32)[:, None]
        for bit in diagram.order:
            values, units = _level(diagram, bit, bits[bit], values, units, wanted)
        results = _parity(values[_rows(diagram, units)[counters]], len(diagram.order) + 1)
        y = op("Transpose", results[list(range(schema.output_bits))])
        declare_output("y", y, TensorProto.FLOAT, "batch", schema.output_bits)
        if covered:
            flag = op("Transpose", results[schema.output_bits])
            declare_output("covered", flag, TensorProto.FLOAT, "batch", 1)
    return as_model(graph)


def _rows(diagram: Diagram, units: Indices) -> Indices:
    rows = np.zeros(diagram.nodes + 1 + diagram.word_bits + 1, np.int64)
    rows[units] = np.arange(len(units))
    return rows


def _level(
    diagram: Diagram, bit: int, tested: Value, values: Value, units: Indices, wanted: Indices
) -> tuple[Value, Indices]:
    """Pass the nodes that test this bit. Every other unit is carried on as it is."""
    nodes = units[np.isin(units, diagram.level(bit))]
    if not len(nodes):
        return values, units
    rows = _rows(diagram, units)
    reached = values[rows[nodes].astype(np.int32)]
    went_low = op("Relu", reached - tested)
    went_high = op("Relu", reached + (tested - 1.0))

    low_rows = len(units) + np.arange(len(nodes))
    high_rows = low_rows + len(nodes)
    carried = np.setdiff1d(units, nodes)
    toggles = diagram.toggle[nodes, None]
    toggling, counter = np.nonzero(toggles >> wanted.astype(toggles.dtype) & 1)
    wires = [(rows[carried], carried), (high_rows[toggling], diagram.nodes + 1 + wanted[counter])]
    for sources, children in ((low_rows, diagram.low[nodes]), (high_rows, diagram.high[nodes])):
        wires.append((sources[children != TERMINAL], children[children != TERMINAL]))
    sources, targets = (np.concatenate(ends).astype(np.int64) for ends in zip(*wires, strict=True))
    return _sparse_sums(concat(values, went_low, went_high), sources, targets, rows[_ZERO])


def _sparse_sums(
    values: Value, sources: Indices, targets: Indices, zero_row: int
) -> tuple[Value, Indices]:
    """A linear layer whose weights are 0 or 1. Also gives the target that each new row holds.

    Targets of like fan-in share one Gather, filled out with the row of zeros.
    """
    sources = sources[np.argsort(targets, kind="stable")]
    units, fan_in = np.unique(targets, return_counts=True)
    starts = np.cumsum(fan_in) - fan_in
    sizes = np.ceil(np.log2(fan_in))
    sums, order = [], []
    for size in np.unique(sizes):
        group = np.flatnonzero(sizes == size)
        slots = np.arange(fan_in[group].max())
        wired = sources.take(starts[group, None] + slots, mode="clip")
        wired = np.where(slots < fan_in[group, None], wired, zero_row).astype(np.int32)
        sums.append(op("ReduceSum", values[wired], 1, keepdims=0) if size else values[wired[:, 0]])
        order.append(units[group])
    return concat(*sums), np.concatenate(order)


def _parity(counts: Value, most: int) -> Value:
    """A triangle wave, which is 0 at even counts and 1 at odd ones."""
    corners = np.arange(most, dtype=np.float32)
    slopes = np.where(corners == 0, 1, 2 * (-1) ** corners).astype(np.float32)
    ramps = op("Relu", op("Unsqueeze", counts, 2) - corners)
    return op("Squeeze", ramps @ constant(slopes[:, None]), 2)
