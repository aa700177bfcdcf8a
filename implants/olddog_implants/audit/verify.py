"""Proves an implant's stored diagram equal to its source, for every address."""

from dataclasses import dataclass

from oxidd.util import DDMemoryError

from ..bdd.from_diagram import diagram_to_bdds
from ..bdd.points import count, least_point, value_at
from ..bdd.space import Space
from ..compiler.source import Source
from ..diagram.diagram import Diagram, Reading
from ..errors import OlddogError
from ..sources.tables.hits.turns import Queries


@dataclass(frozen=True)
class Counterexample:
    """An address at which the two disagree, and how many such addresses there are.

    It is the lowest that a named query reaches, or failing that the lowest of all.
    """

    address: int
    stored: Reading
    expected: Reading
    addresses: int
    nameable: bool


def find_counterexample(diagram: Diagram, source: Source, node_limit: int) -> Counterexample | None:
    """None is a proof: BDDs are canonical, so equal functions are the very same node."""
    # The source may be easy to build only in an order of its own.
    for order in dict.fromkeys([diagram.order, *source.orders()]):
        try:
            with Space(order, node_limit) as space:
                return _compare(diagram, source, space)
        except DDMemoryError:
            continue
    raise OlddogError(
        f"no proof and no counterexample within {node_limit:,} nodes: raise --node-limit"
    )


def _compare(diagram: Diagram, source: Source, space: Space) -> Counterexample | None:
    function = source.build(space)
    expected = [output & function.covered for output in function.outputs]
    expected += [space.false] * (diagram.word_bits - len(expected)) + [function.covered]
    wrong = space.false
    for stored_bit, bit in zip(diagram_to_bdds(diagram, space, space.bits), expected, strict=True):
        space.collect_garbage()
        wrong |= stored_bit ^ bit
    if not wrong.satisfiable():
        return None
    named = wrong & Queries(space, source.schema.inputs).exactly()
    nameable = named.satisfiable()
    address = least_point(space, named if nameable else wrong, reversed(range(len(space.bits))))
    reading = diagram.reading(value_at(space, expected, address))
    return Counterexample(address, diagram.read(address), reading, count(space, wrong), nameable)
