"""The nodes of several diagrams under one numbering, and the forms that memories hold them in."""

from collections.abc import Iterable
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from olddog_implants.diagram.diagram import TERMINAL, Diagram
from olddog_implants.implant import Implant
from olddog_implants.schema.notation import WORD_MAX

from ..language.mounts import Mount
from .bands import Bands, slices, with_stops
from .memory_map import LONG_NODE_BYTES, LONG_POINTER_BITS, SHORT_POINTER_BITS
from .node_format import NodeFormat

NODE = np.dtype([("toggle", "<u8"), ("bit", "<u4"), ("low", "<u4"), ("high", "<u4")], align=True)

_BANDED: WeakKeyDictionary[Diagram, list[Diagram]] = WeakKeyDictionary()


class Root(NamedTuple):
    node: int
    word: int


def _walked(implant: Implant) -> list[Diagram]:
    """The diagrams that the processor walks for it."""
    diagram = implant.diagram
    if not implant.schema.is_wide:
        return [diagram]
    if diagram not in _BANDED:
        bands = Bands.of(diagram.order)
        _BANDED[diagram] = [with_stops(each, bands) for each in slices(diagram)]
    return _BANDED[diagram]


def node_count(mounts: Iterable[Mount]) -> int:
    return sum(diagram.nodes for mount in mounts for diagram in _walked(mount.implant))


def roots(implant: Implant, first: int) -> list[Root]:
    """One for each 32 output bits, if its nodes are numbered from `first` on."""
    found = []
    for diagram in _walked(implant):
        node = TERMINAL if diagram.root == TERMINAL else diagram.root + first - 1
        found.append(Root(node, diagram.root_toggle & WORD_MAX))
        first += diagram.nodes
    return found


def number_nodes(mounts: Iterable[Mount], first: int) -> tuple[dict[Mount, int], NDArray[np.void]]:
    """The number of each mount's first node, and all the nodes from number `first` on."""
    first_nodes, start = dict.fromkeys(mounts, first), first
    nodes = np.zeros(node_count(first_nodes), NODE)
    for mount in first_nodes:
        first_nodes[mount] = start
        for diagram in _walked(mount.implant):
            own = nodes[start - first : start - first + diagram.nodes]
            own["toggle"], own["bit"] = diagram.toggle[1:], diagram.bit[1:]
            for name, children in (("low", diagram.low[1:]), ("high", diagram.high[1:])):
                own[name] = np.where(children == TERMINAL, TERMINAL, children + (start - 1))
            start += diagram.nodes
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
