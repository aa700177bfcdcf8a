"""The queries that no rule covers, as boxes: a range of each input."""

from collections.abc import Iterator
from functools import reduce
from operator import and_
from typing import NamedTuple

from olddog_implants.bdd.points import least_point
from olddog_implants.bdd.space import Bdd
from olddog_implants.schema.fields import Field, Vocabulary
from olddog_implants.schema.notation import escape
from olddog_implants.schema.terms import input_label, spell_value
from olddog_implants.sources.tables.hits.turns import Queries

_NAMES_SHOWN = 4


class Gap(NamedTuple):
    """`address` is the least in it, and `region` says how far it reaches."""

    address: int
    region: str


def gaps(queries: Queries, covered: Bdd) -> Iterator[Gap]:
    """No two overlap. Each starts at the least address left, and grows from the last input up."""
    space, inputs = queries.space, queries.inputs
    covered &= (asked := queries.exactly())
    while (left := asked & ~covered).satisfiable():
        space.collect_garbage()
        address = least_point(space, left, reversed(range(len(space.bits))))
        pairs = [(f.top if f.is_flags else f.extract(address), f.extract(address)) for f in inputs]
        for index in reversed(range(len(inputs))):
            others = (
                bdds.matching((pair,))
                for at, (bdds, pair) in enumerate(zip(queries.fields, pairs, strict=True))
                if at != index
            )
            in_the_way = reduce(and_, others, space.true) & covered
            pairs[index] = _grown(queries, index, pairs[index][1], in_the_way)
        covered |= queries.matching([(pair,) for pair in pairs])
        terms = (
            f"{escape(f.name)}: {_label(f, *pair)}" for f, pair in zip(inputs, pairs, strict=True)
        )
        yield Gap(address, "; ".join(terms))


def _grown(queries: Queries, index: int, code: int, in_the_way: Bdd) -> tuple[int, int]:
    field, bdds = queries.inputs[index], queries.fields[index]
    if field.is_flags:
        mask = field.top
        for flag in (1 << bit for bit in range(field.bits) if not code >> bit & 1):
            if not (in_the_way & bdds.matching(((mask ^ flag, code),))).satisfiable():
                mask ^= flag
        return mask, code
    ahead = in_the_way & bdds.matching(((code, field.top),))
    if not ahead.satisfiable():
        return code, field.last_code
    bits = reversed(range(field.shift, field.shift + field.bits))
    return code, field.extract(least_point(queries.space, ahead, bits)) - 1


def _label(field: Field, low: int, high: int) -> str:
    """As a table's cell would say it."""
    if field.vocabulary:
        return _names_label(field.vocabulary, low, high)
    if (low, high) == (0, field.last_code):
        return "*"
    first, last = input_label(field, low), input_label(field, high)
    # The last code under a prefix is spelled as the prefix itself.
    if field.kind == "prefixes" and last < first:
        last += "9"
    if first == last:
        return first
    if first.startswith("<"):
        return f"<={spell_value(field, high)}"
    return f">={first}" if last.startswith(">") else f"{first}..{last}"


def _names_label(vocabulary: Vocabulary, low: int, high: int) -> str:
    codes = vocabulary.codes
    if vocabulary.flags:
        mask, held = low, high
        return ", ".join("-" * (not codes[n] & held) + n for n in codes if codes[n] & mask) or "*"
    names = [name for name, code in codes.items() if low <= code <= high]
    if len(names) == len(codes) > 1:
        return "*"
    more = f"|… ({len(names):,} in all)" if len(names) > _NAMES_SHOWN else ""
    return "|".join(names[:_NAMES_SHOWN]) + more
