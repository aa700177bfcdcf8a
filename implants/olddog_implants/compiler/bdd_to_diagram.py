"""From one BDD for each output bit to the single diagram with the outputs on its edges.

A BDD with complemented edges is already such a diagram, for one bit. Neighbouring bits are merged
in pairs, then pairs of pairs, a level at a time in numpy, so no node holds a pointer for each bit.
"""

from dataclasses import dataclass, replace
from itertools import pairwise, takewhile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from oxidd.util import DDMemoryError

from ..bdd.space import Bdd, Function, Space
from ..diagram.diagram import TERMINAL, Diagram, padded, word_bits_for
from ..diagram.words import Words, sortable
from ..support.files import temporary_folder

Nodes = NDArray[np.uint32]
Pairs = NDArray[np.uint64]
Heights = NDArray[np.uint16]

_MACHINE_BITS = 64
_LAST_LINE = b".end\n"


@dataclass(frozen=True)
class _Forest:
    """Diagrams that share nodes, sorted by height: 0 is the terminal's, 1 the last variable's."""

    roots: Nodes
    root_toggles: Words
    height: Heights
    low: Nodes
    high: Nodes
    toggle: Words


def bdd_to_diagram(function: Function) -> Diagram:
    """The canonical diagram: equal functions in equal orders give equal arrays.

    Raises `DDMemoryError` if it passes the space's node limit.
    """
    space = function.space
    space.collect_garbage()
    word = [output & function.covered for output in function.outputs]
    forest = _export(space, [*word, function.covered])
    width = 1
    while len(forest.roots) > 1:
        if width == _MACHINE_BITS:
            roots, toggle = forest.root_toggles.astype(object), forest.toggle.astype(object)
            forest = replace(forest, root_toggles=roots, toggle=toggle)
        forest = _merge_neighbours(forest, width, space.node_limit)
        width *= 2
    return _number_canonically(forest, space.order, len(word))


def _export(space: Space, roots: list[Bdd]) -> _Forest:
    """The BDDs as arrays, with every complement mark moved to a high edge or a root."""
    header, rows = _dump(space, roots)
    heights = len(space.order) - np.array(sorted(map(int, header[".permids"])), np.uint16)
    height = np.insert(heights[rows[:, 0]], TERMINAL, 0)
    # DDDMP counts from 1, which is the constant true, and negates a complemented edge.
    high, low = np.insert(rows[:, 1], TERMINAL, 1), np.insert(rows[:, 2], TERMINAL, 1)
    at_zero = np.ones(len(height), bool)

    def value_at_zero(edges: NDArray[np.int32]) -> NDArray[np.bool_]:
        values: NDArray[np.bool_] = at_zero[abs(edges) - 1] ^ (edges < 0)
        return values

    for level in _levels(height):
        at_zero[level] = value_at_zero(low[level])
    root_edges = np.array([int(edge) for edge in header[".rootids"]], np.int32)
    return _Forest(
        roots=(abs(root_edges) - 1).astype(np.uint32),
        root_toggles=value_at_zero(root_edges).astype(np.uint64),
        height=height,
        low=(abs(low) - 1).astype(np.uint32),
        high=(abs(high) - 1).astype(np.uint32),
        toggle=(value_at_zero(high) ^ at_zero).astype(np.uint64),
    )


def _dump(space: Space, roots: list[Bdd]) -> tuple[dict[str, list[str]], NDArray[np.int32]]:
    """oxidd's DDDMP header, and a row of variable, high and low edge for each inner node.

    A file is oxidd's only bulk export, and needs no Python object for each node.
    """
    space.prepare_pass()
    with temporary_folder() as folder:
        path = folder / "function.dddmp"
        space.manager.export_dddmp(path, roots, ascii=True, strict=False)
        _check_whole(path)
        with path.open(encoding="utf-8") as file:
            lines = takewhile(lambda line: line != ".nodes\n", file)
            header = {key: values for key, *values in map(str.split, lines)}
            next(file)  # the terminal
            rows = np.empty((int(header[".nnodes"][0]) - 1, 3), np.int32)
            if len(rows):
                rows[:] = np.loadtxt(file, np.int32, usecols=(1, 2, 3), max_rows=len(rows))
            return header, rows


def _check_whole(dump: Path) -> None:
    """oxidd ignores a failure of its last write, and a number that was cut short is still one."""
    with dump.open("r+b", buffering=0) as file:
        file.seek(max(dump.stat().st_size - len(_LAST_LINE), 0))
        if file.read() != _LAST_LINE:
            file.write(_LAST_LINE)  # fails as that write did, and so gives the cause
            raise OSError("a file was cut short")


def _levels(height: Heights) -> list[slice]:
    """The runs of inner nodes of equal height, from the bottom up."""
    starts = np.flatnonzero(np.diff(height)) + 1
    return [slice(start, end) for start, end in pairwise([*starts, len(height)])]


def _pair(first: Nodes, second: Nodes) -> Pairs:
    return first.astype(np.uint64) << np.uint64(32) | second


def _unpair(pairs: Pairs) -> tuple[Nodes, Nodes]:
    return (pairs >> np.uint64(32)).astype(np.uint32), pairs.astype(np.uint32)


def _merge_neighbours(forest: _Forest, width: int, limit: int) -> _Forest:
    """Join roots 2k and 2k + 1, each `width` bits wide. A new node is a pair of old ones."""
    roots, root_toggles = (
        np.append(column, np.zeros(len(column) % 2, column.dtype))
        for column in (forest.roots, forest.root_toggles)
    )
    root_pairs = _pair(roots[::2], roots[1::2])
    pairs = _reachable_pairs(forest, root_pairs, limit)
    height, low, high = _expand(forest, pairs)
    first, second = (
        np.where(forest.height[nodes] == height, forest.toggle[nodes], 0)
        for nodes in _unpair(pairs)
    )
    toggle = first | second << width
    by_pair = np.argsort(pairs, kind="stable").astype(np.uint32)
    sorted_pairs = pairs[by_pair]

    def number(children: Pairs) -> Nodes:
        return by_pair[np.searchsorted(sorted_pairs, children)]

    root_toggles = root_toggles[::2] | root_toggles[1::2] << width
    return _Forest(number(root_pairs), root_toggles, height, number(low), number(high), toggle)


def _reachable_pairs(forest: _Forest, roots: Pairs, limit: int) -> Pairs:
    """Every pair of nodes that two walks on one address can stand at, sorted by height."""
    levels, count, waiting = [], 0, roots[roots != TERMINAL]
    while len(waiting):
        height = forest.height[np.maximum(*_unpair(waiting))]
        on_top = height == height.max()
        level = np.sort(waiting[on_top])
        level = level[np.insert(level[1:] != level[:-1], 0, True)]
        levels.append(level)
        count += len(level)
        if count > limit:
            raise DDMemoryError("the diagram passes the node limit")
        _, low, high = _expand(forest, level)
        waiting = np.concatenate([waiting[~on_top], low[low != TERMINAL], high[high != TERMINAL]])
    return np.concatenate([np.zeros(1, np.uint64), *reversed(levels)])


def _expand(forest: _Forest, pairs: Pairs) -> tuple[Heights, Pairs, Pairs]:
    """Each pair's height and children. The lower of two nodes waits for the other."""
    first, second = _unpair(pairs)
    height = forest.height[np.maximum(first, second)]
    first_moves, second_moves = forest.height[first] == height, forest.height[second] == height
    low, high = (
        _pair(
            np.where(first_moves, child[first], first),
            np.where(second_moves, child[second], second),
        )
        for child in (forest.low, forest.high)
    )
    return height, low, high


def _number_canonically(forest: _Forest, order: tuple[int, ...], output_bits: int) -> Diagram:
    """Sort each level by low child, high child and toggle, which forgets oxidd's numbering."""
    new = np.zeros(len(forest.height), np.uint32)
    old = np.zeros_like(new)
    for level in _levels(forest.height):
        keys = sortable(forest.toggle[level]), new[forest.high[level]], new[forest.low[level]]
        old[level] = level.start + np.lexsort(keys)
        new[old[level]] = np.arange(level.start, level.stop)
    return Diagram(
        order=order,
        root=int(new[forest.roots[0]]),
        root_toggle=int(padded(forest.root_toggles, output_bits)[0]),
        bit=np.array([0, *reversed(order)], np.uint8)[forest.height],
        low=new[forest.low[old]],
        high=new[forest.high[old]],
        toggle=padded(forest.toggle[old], output_bits),
        word_bits=word_bits_for(output_bits),
    )
