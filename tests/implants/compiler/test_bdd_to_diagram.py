from functools import reduce

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oxidd.util import DDMemoryError

from olddog_implants.bdd.space import Function, Space
from olddog_implants.compiler.bdd_to_diagram import bdd_to_diagram
from olddog_implants.diagram.batches import BatchReader
from olddog_implants.diagram.diagram import COVERED


@st.composite
def tables(draw):
    """A variable order, and each address's word or None."""
    bits = draw(st.integers(1, 5))
    words = draw(st.lists(st.none() | st.integers(0, 2**32 - 1), min_size=1, max_size=5))
    table = draw(st.lists(st.sampled_from(words), min_size=1 << bits, max_size=1 << bits))
    return draw(st.permutations(range(bits))), table


def diagram_of(order, entries):
    space = Space(order, 100_000)
    outputs, covered = [space.false] * 32, space.false
    for address, word in entries:
        literals = [bit if address >> k & 1 else ~bit for k, bit in enumerate(space.bits)]
        here = reduce(lambda one, other: one & other, literals)
        if word is not None:
            covered |= here
            outputs = [out | here if word >> k & 1 else out for k, out in enumerate(outputs)]
    return bdd_to_diagram(Function(space, outputs, covered))


@settings(max_examples=60)
@given(tables())
def test_the_diagram_is_the_function_reduced_and_canonical(case):
    order, table = case
    diagram = diagram_of(order, enumerate(table))
    addresses = np.arange(len(table), dtype=np.uint32)
    assert [diagram.read(a) for a in range(len(table))] == [(w or 0, w is not None) for w in table]
    assert BatchReader(diagram).read_many(addresses).tolist() == [
        0 if w is None else w | COVERED for w in table
    ]
    assert diagram.facts == len(table) - table.count(None)

    nodes = list(zip(diagram.bit, diagram.low, diagram.high, diagram.toggle, strict=True))[1:]
    assert len(set(nodes)) == len(nodes)
    for number, (_, low, high, toggle) in enumerate(nodes, 1):
        assert max(low, high) < number and (low != high or toggle)

    again = diagram_of(order, reversed(list(enumerate(table))))
    for name, value in vars(again).items():
        assert np.array_equal(value, getattr(diagram, name)), name


def test_a_bit_reversal_takes_a_node_a_bit():
    space = Space(range(32))
    diagram = bdd_to_diagram(Function(space, space.bits[::-1], space.true))
    assert (diagram.nodes, diagram.facts, diagram.read(6).word) == (32, 2**32, 0x60000000)


def test_uncovered_addresses_hold_zero_whatever_the_source_says():
    space = Space([0])
    assert bdd_to_diagram(Function(space, [space.true], space.bits[0])).read(0) == (0, False)


def test_small_bdds_with_a_large_diagram_meet_the_limit():
    space = Space(range(32), 10_000)
    pairs = [space.bits[k] & space.bits[k + 16] for k in range(16)]
    with pytest.raises(DDMemoryError):
        bdd_to_diagram(Function(space, pairs, space.true))
