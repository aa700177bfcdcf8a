"""The order in which answers are listed."""

from collections.abc import Iterator
from itertools import islice

from ...bdd.codes import Code
from ...bdd.space import Bdd
from ...implant import Implant
from ...schema.fields import Field
from .amounts import Amounts

_MOST_SORTED = 256


def ranks_by_value(field: Field, implant: Implant) -> dict[int, int]:
    """For each code whose name is a number, a date or a time, its place among those."""
    if not field.vocabulary or field.is_flags or field.each:
        return {}
    codes = field.vocabulary.codes
    names = Amounts(field, list(codes), None, implant.provenance).rising()
    return {codes[name]: rank for rank, name in enumerate(names)}


def by_rank(code: Code, queries: Bdd, ranks: dict[int, int]) -> Iterator[tuple[int, Bdd]]:
    """Each code that the queries get, and which of them get it. Those with no rank come last."""
    few = [value for value, _ in islice(_by_code(code, queries), _MOST_SORTED if ranks else 0)]
    # Where many are reached, trying each in turn gives the first without finding them all.
    ranked = (
        ranks if len(few) == _MOST_SORTED else sorted(ranks.keys() & few, key=ranks.__getitem__)
    )
    for value in ranked:
        code.space.collect_garbage()
        if (part := code.having(value, queries)).satisfiable():
            yield value, part
    yield from ((value, part) for value, part in _by_code(code, queries) if value not in ranks)


def _by_code(code: Code, queries: Bdd) -> Iterator[tuple[int, Bdd]]:
    waiting = [(queries, 0, len(code.bits))] if queries.satisfiable() else []
    while waiting:
        rest, start, unread = waiting.pop()
        if not unread:
            yield start, rest
            continue
        code.space.collect_garbage()
        for value, bit in (1, code.bits[unread - 1]), (0, ~code.bits[unread - 1]):
            if (part := rest & bit).satisfiable():
                waiting.append((part, start << 1 | value, unread - 1))
