"""Functions of an address, as BDDs: the form that every source is compiled through."""

import gc
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from oxidd.bcdd import BCDDFunction, BCDDManager
from oxidd.util import DDMemoryError

from ..support.environment import environment_with
from ..support.memory import MEGABYTE, has_room, out_of_memory, require_room
from . import DEFAULT_NODE_LIMIT

Bdd = BCDDFunction

# oxidd ends the process if an allocation fails, so room is checked before it allocates.
# A node takes 16 bytes at once. The rest is for its hash table and its share of the cache.
_NODE_BYTES = 64
_TABLE_BYTES = 16
# What a pass over a BDD, such as an export or a count, may remember for each node.
_PASS_BYTES = 64
_THREAD_BYTES = 24 * MEGABYTE
_FEWEST_NODES = 1 << 16
# oxidd's default is 1 GB, and an operation recurses only as deep as there are variables.
_STACK_BYTES = 8 * MEGABYTE


class Space:
    """A BDD manager whose variable k is address bit k. `order` lists the bits from the root down.

    An operation that would pass `node_limit` nodes raises `oxidd.util.DDMemoryError`. Dead nodes
    count until they are collected, so a long build calls `collect_garbage` between its steps.

    Where memory is short, the space holds fewer nodes. `with space:` then turns that error into
    one that names the real cause.
    """

    def __init__(self, order: Sequence[int], node_limit: int = DEFAULT_NODE_LIMIT) -> None:
        self.order = tuple(order)
        self.node_limit = node_limit
        self._capacity = _affordable(node_limit)
        # A power of two, since oxidd would round up.
        cache_entries = 1 << min(self._capacity.bit_length() - 1, 20)
        with environment_with("OXIDD_STACK_SIZE", str(_STACK_BYTES)):
            self.manager = BCDDManager(self._capacity, cache_entries, 1)
        self.manager.add_vars(len(self.order))
        self.manager.set_var_order(self.order)
        self.bits = [self.manager.var(bit) for bit in range(len(self.order))]
        self.true = self.manager.true()
        self.false = self.manager.false()
        self._collect_at = self._capacity // 2
        self._check_at = _FEWEST_NODES

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, DDMemoryError) and self._capacity < self.node_limit:
            raise out_of_memory() from None

    def collect_garbage(self) -> None:
        """Free dead nodes once half of the free room is used up. Until then it costs nothing.

        oxidd's own collector starts at 95% in another thread, and can lose the race to the limit.
        """
        nodes = self.manager.num_inner_nodes()
        if nodes >= self._check_at:
            # Python may since have taken what was left for the hash tables to grow into.
            require_room(nodes * _TABLE_BYTES)
            self._check_at = nodes + nodes // 4
        if nodes >= self._collect_at:
            self.manager.gc()
            live = self.manager.num_inner_nodes()
            # Close to the limit, ever shorter intervals would only delay the refusal.
            self._collect_at = live + max((self._capacity - live) // 2, self._capacity // 16)

    def prepare_pass(self) -> None:
        """Call this before oxidd exports a BDD, or counts its nodes or its points."""
        if not has_room(self.manager.num_inner_nodes() * _PASS_BYTES + MEGABYTE):
            self.manager.gc()
            require_room(self.manager.num_inner_nodes() * _PASS_BYTES + MEGABYTE)


def _affordable(nodes: int) -> int:
    if not has_room(nodes * _NODE_BYTES + _THREAD_BYTES):
        gc.collect()  # earlier managers may be held in cycles
    while not has_room(nodes * _NODE_BYTES + _THREAD_BYTES):
        if nodes <= _FEWEST_NODES:
            raise out_of_memory()
        nodes = nodes * 3 // 4
    return nodes


@dataclass(frozen=True)
class Function:
    """`outputs[k]` is data bit k. Outside `covered` every output is false."""

    space: Space
    outputs: Sequence[Bdd]
    covered: Bdd
