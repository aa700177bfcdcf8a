"""Functions of an address, as BDDs: the form that every source is compiled through."""

from collections.abc import Sequence
from dataclasses import dataclass

from oxidd.bcdd import BCDDFunction, BCDDManager

from . import DEFAULT_NODE_LIMIT

Bdd = BCDDFunction


class Space:
    """A BDD manager whose variable k is address bit k. `order` lists the bits from the root down.

    An operation that would pass `node_limit` nodes raises `oxidd.util.DDMemoryError`. Dead nodes
    count until they are collected, so a long build calls `collect_garbage` between its steps.
    """

    def __init__(self, order: Sequence[int], node_limit: int = DEFAULT_NODE_LIMIT) -> None:
        self.order = tuple(order)
        self.node_limit = node_limit
        self.manager = BCDDManager(node_limit, min(node_limit, 1 << 20), 1)
        self.manager.add_vars(len(self.order))
        self.manager.set_var_order(self.order)
        self.bits = [self.manager.var(bit) for bit in range(len(self.order))]
        self.true = self.manager.true()
        self.false = self.manager.false()
        self._collect_at = node_limit // 2

    def collect_garbage(self) -> None:
        """Free dead nodes once half of the free room is used up. Until then it costs nothing.

        oxidd's own collector starts at 95% in another thread, and can lose the race to the limit.
        """
        if self.manager.num_inner_nodes() >= self._collect_at:
            self.manager.gc()
            live = self.manager.num_inner_nodes()
            # Close to the limit, ever shorter intervals would only delay the refusal.
            self._collect_at = live + max((self.node_limit - live) // 2, self.node_limit // 16)


@dataclass(frozen=True)
class Function:
    """`outputs[k]` is data bit k. Outside `covered` every output is false."""

    space: Space
    outputs: Sequence[Bdd]
    covered: Bdd
