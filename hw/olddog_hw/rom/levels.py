"""A diagram as tables, a set for each address bit that it tests.

Nodes are numbered from the top level down, and the terminal comes last. A pointer counts from the
first node of the level that it has reached, so pointers narrow on the way down.
"""

from dataclasses import dataclass

import numpy as np

from olddog_implants.diagram.diagram import Diagram, packed
from olddog_implants.diagram.words import Words


@dataclass(frozen=True)
class Level:
    bit: int
    # How many nodes the later levels have, which is also the terminal's pointer after this one.
    below: int
    # At `2 * node + branch`: the pointer for the next level.
    children: list[int]
    # For each node: which entry of the palette its high edge XORs into the result.
    colours: list[int]
    # Entry 0 is 0. The bits are in the order of `Levels.toggled`.
    palette: list[int]

    @property
    def nodes(self) -> int:
        return len(self.colours)


@dataclass(frozen=True)
class Levels:
    root: int
    root_toggle: int
    levels: list[Level]
    # The result's bits, in the order in which the levels first toggle them. So the result widens
    # on the way down, and no register carries a constant.
    toggled: list[int]


def split_into_levels(diagram: Diagram, word_bits: int, *, covered: bool) -> Levels:
    """With `covered`, a result has one more bit, above its word."""

    def narrowed(toggles: Words) -> Words:
        return packed(toggles, word_bits) & (1 << word_bits + covered) - 1

    members = {bit: diagram.level(bit) for bit in diagram.order}
    number = np.argsort(np.concatenate([*members.values(), [0]]))
    levels, passed = [], 0
    toggled: list[int] = []
    for bit, nodes in members.items():
        if not len(nodes):
            continue
        passed += len(nodes)
        children = np.stack([diagram.low[nodes], diagram.high[nodes]], axis=1).ravel()
        toggles = narrowed(diagram.toggle[nodes])
        mask = int(np.bitwise_or.reduce(toggles))
        toggled += [k for k in range(mask.bit_length()) if mask >> k & 1 and k not in toggled]
        toggles = _gathered(toggles, toggled)
        palette = np.union1d(toggles, np.zeros(1, toggles.dtype))
        pointers, colours = number[children] - passed, palette.searchsorted(toggles)
        below = diagram.nodes - passed
        levels.append(Level(bit, below, pointers.tolist(), colours.tolist(), palette.tolist()))
    root_toggle = narrowed(np.array([diagram.root_toggle], diagram.toggle.dtype)).item()
    return Levels(int(number[diagram.root]), root_toggle, levels, toggled)


def _gathered(words: Words, bits: list[int]) -> Words:
    gathered = np.zeros_like(words)
    for place, bit in enumerate(bits):
        gathered |= (words >> bit & 1) << place
    return gathered
