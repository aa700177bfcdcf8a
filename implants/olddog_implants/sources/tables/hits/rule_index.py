"""Which rules meet a rule, and which lie inside it, for all of a table's rules at once.

A set of rules is an integer with a bit for each.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from olddog_implants.schema.fields import Field

from ..rules.cells import Condition
from ..rules.rules import Rule
from .turns import joined

_CONDITIONS_HELD = 1024


class RuleIndex:
    def __init__(self, inputs: Sequence[Field], rules: Sequence[Rule]) -> None:
        self._fields = [
            _FieldIndex(field, [rule.conditions[index] for rule in rules])
            for index, field in enumerate(inputs)
        ]
        numbers: dict[int, int] = {}
        self._words = np.array([numbers.setdefault(rule.word, len(numbers)) for rule in rules])
        self._numbers = numbers
        self.disagreeing = lru_cache(_CONDITIONS_HELD)(self._disagreeing)

    def _disagreeing(self, word: int) -> int:
        return as_set(self._words != self._numbers[word])

    def around(self, rule: Rule) -> tuple[int, int]:
        """The rules that share a query with this one, and those of them that lie wholly in it."""
        meeting = inside = -1
        for field, condition in zip(self._fields, rule.conditions, strict=True):
            meets, within = field.compare(condition)
            meeting, inside = meeting & meets, inside & within
        return meeting, meeting & inside


class _FieldIndex:
    def __init__(self, field: Field, conditions: Sequence[Condition]) -> None:
        self._is_flags = field.is_flags
        self._pairs = _comparable(field, set(conditions))
        # Each rule's first alternative stands at its own index, and the others after them all.
        firsts = [self._pairs[condition][0] for condition in conditions]
        others = [(at, pair) for at, c in enumerate(conditions) for pair in self._pairs[c][1:]]
        self._owners = np.array([at for at, _ in others], np.intp)
        kind = (object if field.bits > 63 else np.int64) if field.is_flags else np.int32
        self._ends = np.array([*firsts, *(pair for _, pair in others)], kind).T.copy()
        self._rules = len(conditions)
        self.compare = lru_cache(_CONDITIONS_HELD)(self._compare)

    def _compare(self, condition: Condition) -> tuple[int, int]:
        meets, within = (np.zeros(self._ends.shape[1], bool) for _ in range(2))
        for pair in self._pairs[condition]:
            if self._is_flags:
                (masks, helds), (mask, held) = self._ends, pair
                agree = (helds ^ held) & masks & mask == 0
                meets |= agree
                within |= agree & (masks & mask == mask)
            else:
                (lows, highs), (low, high) = self._ends, pair
                meets |= (lows <= high) & (highs >= low)
                within |= (lows >= low) & (highs <= high)
        meets[self._owners[meets[self._rules :]]] = True
        within[self._owners[~within[self._rules :]]] = False
        return as_set(meets[: self._rules]), as_set(within[: self._rules])


def _comparable(field: Field, conditions: set[Condition]) -> dict[Condition, Condition]:
    """In small numbers, and without the codes that no query can spell."""
    if field.is_flags:
        return {condition: condition for condition in conditions}
    if field.vocabulary:
        codes = list(field.vocabulary.codes.values())
        spans = {
            c: joined((bisect_left(codes, low), bisect_right(codes, high) - 1) for low, high in c)
            for c in conditions
        }
    else:
        spans = {
            c: joined((low, min(high, field.last_code)) for low, high in c) for c in conditions
        }
    ends = sorted({end for pairs in spans.values() for pair in pairs for end in pair})
    ranks = {end: rank for rank, end in enumerate(ends)}
    return {
        condition: tuple((ranks[low], ranks[high]) for low, high in pairs) or ((-1, -1),)
        for condition, pairs in spans.items()
    }


def as_set(chosen: NDArray[np.bool_]) -> int:
    return int.from_bytes(np.packbits(chosen, bitorder="little").tobytes(), "little")


def members(rules: int) -> Iterator[int]:
    """The last first."""
    while rules:
        yield (last := rules.bit_length() - 1)
        rules ^= 1 << last
