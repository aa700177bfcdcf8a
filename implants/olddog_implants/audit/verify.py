"""Proves an implant's stored diagram equal to its source, for every address."""

from dataclasses import dataclass

from oxidd.util import DDMemoryError

from ..bdd.from_diagram import diagram_to_bdds
from ..bdd.points import count, least_point, value_at
from ..bdd.space import Space
from ..compiler.source import Source
from ..diagram.diagram import COVERED, Diagram, Reading
from ..errors import OlddogError
from ..schema.notation import WORD_BITS


@dataclass(frozen=True)
class Counterexample:
    """The lowest address at which the two disagree, and how many such addresses there are."""

    address: int
    stored: Reading
    expected: Reading
    addresses: int


def find_counterexample(diagram: Diagram, source: Source, node_limit: int) -> Counterexample | None:
    """None is a proof: BDDs are canonical, so equal functions are the very same node."""
    # The source may be easy to build only in an order of its own.
    for order in dict.fromkeys([diagram.order, *source.orders()]):
        try:
            return _compare(diagram, source, Space(order, node_limit))
        except DDMemoryError:
            continue
    raise OlddogError(
        f"no proof and no counterexample within {node_limit:,} nodes: raise --node-limit"
    )


def _compare(diagram: Diagram, source: Source, space: Space) -> Counterexample | None:
    function = source.build(space)
    expected = [output & function.covered for output in function.outputs]
    expected += [space.false] * (WORD_BITS - len(expected)) + [function.covered]
    wrong = space.false
    for stored_bit, bit in zip(diagram_to_bdds(diagram, space, space.bits), expected, strict=True):
        space.collect_garbage()
        wrong |= stored_bit ^ bit
    if not wrong.satisfiable():
        return None
    address = least_point(space, wrong, reversed(range(len(space.bits))))
    result = value_at(space, expected, address)
    reading = Reading(result & (COVERED - 1), result >= COVERED)
    return Counterexample(address, diagram.read(address), reading, count(space, wrong))
