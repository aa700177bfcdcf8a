"""Whether `collect` gives too many lists, judged on random queries, since that takes no BDDs."""

import random
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from olddog_implants.schema.fields import Field

from ..rules.cells import Condition
from ..rules.rules import Rule

_QUERIES = 60_000
_CODES = 256
_RULES = 1024
_RULES_BETWEEN_COUNTS = 32
_ODD_FACTOR = np.uint64(0x9E3779B97F4A7C15)


def surely_more_lists(inputs: Sequence[Field], rules: Sequence[Rule], most: int) -> bool:
    """It follows the first rules, and only while each one that matches is a hit."""
    if len(rules) < most.bit_length():
        return False
    chance = random.Random(0)
    fields = [
        _Samples(field, {rule.conditions[index] for rule in rules[:_RULES]}, chance)
        for index, field in enumerate(inputs)
    ]
    # A hash of each query's list. Two lists that share one only lower the count.
    hashes = np.zeros(_QUERIES, np.uint64)
    words: dict[int, int] = {}
    for number, rule in enumerate(rules[:_RULES], 1):
        if rule.rank != rules[0].rank or (number > 1 and rule.row == rules[number - 2].row):
            break
        hit = np.logical_and.reduce(list(map(_Samples.matching, fields, rule.conditions)))
        word = np.uint64(words.setdefault(rule.word, len(words) + 1))
        hashes[hit] = (hashes[hit] + word) * _ODD_FACTOR
        if number % _RULES_BETWEEN_COUNTS == 0 and np.count_nonzero(np.unique(hashes)) > most:
            return True
    return False


class _Samples:
    """One input's value in each query."""

    def __init__(self, field: Field, conditions: set[Condition], chance: random.Random) -> None:
        named = list(field.vocabulary.codes.values()) if field.vocabulary else []
        if field.is_flags:
            self._codes = [chance.getrandbits(field.bits) & sum(named) for _ in range(_CODES)]
        else:
            ends = {
                min(end, field.last_code) for each in conditions for span in each for end in span
            }
            self._codes = chance.choices(named or sorted(ends), k=_CODES)
        self._is_flags = field.is_flags
        self._picks = np.frombuffer(chance.randbytes(_QUERIES), np.uint8)
        self._passing = cache(self._passing_codes)

    def _passing_codes(self, condition: Condition) -> NDArray[np.bool_]:
        codes, passing = np.array(self._codes, object), np.zeros(_CODES, bool)
        for one, other in condition:
            passing |= codes & one == other if self._is_flags else (codes >= one) & (codes <= other)
        return passing

    def matching(self, condition: Condition) -> NDArray[np.bool_]:
        return self._passing(condition).take(self._picks)
