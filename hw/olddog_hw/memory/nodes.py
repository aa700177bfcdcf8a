"""The nodes of several diagrams under one numbering, and the forms that memories hold them in."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from olddog_implants.diagram.diagram import TERMINAL

from ..language.mounts import Mount
from .memory_map import LONG_NODE_BYTES, LONG_POINTER_BITS, SHORT_POINTER_BITS
from .node_format import NodeFormat

NODE = np.dtype([("toggle", "<u8"), ("bit", "<u4"), ("low", "<u4"), ("high", "<u4")], align=True)


def number_nodes(mounts: Iterable[Mount], first: int) -> tuple[dict[Mount, int], NDArray[np.void]]:
    """The number of each mount's first node, and all the nodes from number `first` on."""
    first_nodes: dict[Mount, int] = {}
    count = 0
    for mount in dict.fromkeys(mounts):
        first_nodes[mount] = first + count
        count += mount.implant.diagram.nodes
    nodes = np.zeros(count, NODE)
    for mount, start in first_nodes.items():
        diagram = mount.implant.diagram
        own = nodes[start - first : start - first + diagram.nodes]
        own["toggle"], own["bit"] = diagram.toggle[1:], diagram.bit[1:]
        for name, children in (("low", diagram.low[1:]), ("high", diagram.high[1:])):
            own[name] = np.where(children == TERMINAL, TERMINAL, children + (start - 1))
    return first_nodes, nodes


def _low_bits(nodes: NDArray[np.void], form: NodeFormat) -> NDArray[np.uint64]:
    packed: NDArray[np.uint64] = form.pack(*(nodes[name].astype(np.uint64) for name in form.widths))
    return packed


def short_nodes(nodes: NDArray[np.void]) -> bytes:
    """A row each, the first node last."""
    return _low_bits(nodes, NodeFormat(SHORT_POINTER_BITS))[::-1].astype("<u8").tobytes()


def long_nodes(nodes: NDArray[np.void]) -> bytes:
    packed = np.zeros(len(nodes), [("top", ">u2"), ("rest", ">u8")])
    assert packed.itemsize == LONG_NODE_BYTES
    form = NodeFormat(LONG_POINTER_BITS)
    packed["top"] = nodes["high"] >> 64 - form.high_at
    packed["rest"] = _low_bits(nodes, form)
    return packed.tobytes()
