"""What every kind of field offers to a search."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

from oxidd.util import BooleanOperator

from ...bdd.codes import Code
from ...bdd.space import Bdd
from ...schema.results import Value

AND = BooleanOperator.AND


class Piece(NamedTuple):
    """Some of an input's codes: as a condition, how many they are, and a value among them."""

    text: str
    size: int
    example: Value


class Axis(ABC):
    """A field, as BDDs of its bits, with the term on it."""

    code: Code
    # The most results that one answer has.
    results = 1

    @abstractmethod
    def fitting(self, result: int = 0, *, perhaps: bool = False) -> Bdd:
        """Where the term holds, or with `perhaps` where it is not known to fail.

        Of an input's codes, only those that a query can spell fit.
        """

    def warnings(self, in_doubt: Bdd) -> Iterator[str]:
        """`in_doubt` are the queries that only perhaps fit."""
        return iter(())

    @abstractmethod
    def pieces(self, codes: Bdd) -> Iterator[Piece]:
        """Some of an input's fitting codes, in disjoint parts that are short enough to read."""


def between(code: Code, first: int, last: int) -> Bdd:
    return code.below(last + 1) & ~code.below(first)


def runs(code: Code, codes: Bdd) -> Iterator[tuple[int, int]]:
    """The first and last of each run of consecutive codes, in rising order."""
    run = None
    waiting = [(codes, 0, len(code.bits))]
    while waiting:
        rest, start, free = waiting.pop()
        if rest.valid():
            if run and run[1] + 1 < start:
                yield run
                run = None
            run = run[0] if run else start, start + (1 << free) - 1
        elif rest.satisfiable():
            code.space.collect_garbage()
            bit = code.bits[free - 1]
            waiting.append((rest.apply_exists(AND, bit, bit), start | 1 << free - 1, free - 1))
            waiting.append((rest.apply_exists(AND, ~bit, bit), start, free - 1))
    if run:
        yield run
