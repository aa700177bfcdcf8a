"""Conditions in disjunctive form: any one of several ways will do."""

from collections.abc import Iterable
from typing import NamedTuple


class Way(NamedTuple):
    needs: frozenset[str] = frozenset()
    lacks: frozenset[str] = frozenset()

    def asks_no_more_than(self, other: "Way") -> bool:
        return self.needs <= other.needs and self.lacks <= other.lacks


Condition = frozenset[Way]

ALWAYS: Condition = frozenset([Way()])
NEVER: Condition = frozenset()


def holding(*names: str) -> Condition:
    return frozenset([Way(needs=frozenset(names))])


def lacking(*names: str) -> Condition:
    return frozenset([Way(lacks=frozenset(names))])


def any_of(conditions: Iterable[Iterable[Way]]) -> Condition:
    """Ways that contradict themselves, or ask for more than another does, are dropped."""
    ways = {way for condition in conditions for way in condition if not way.needs & way.lacks}
    return frozenset(
        way
        for way in ways
        if not any(other != way and other.asks_no_more_than(way) for other in ways)
    )


def all_of(conditions: Iterable[Condition]) -> Condition:
    result = ALWAYS
    for condition in conditions:
        result = any_of(
            [Way(one.needs | other.needs, one.lacks | other.lacks) for one in result]
            for other in condition
        )
        if not result:
            break
    return result
