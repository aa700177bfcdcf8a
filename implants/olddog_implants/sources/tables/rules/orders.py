"""The variable orders that a table's rules suggest. Fields stay whole, top bit first."""

from bisect import bisect_right
from collections.abc import Sequence

from olddog_implants.schema.fields import Field, Schema

from .cells import Condition
from .rules import Rule

# Past this many rules, trying a second variable order costs more time than it is worth.
_RULES_WORTH_REBUILDING = 2000

Order = tuple[int, ...]


def suggested_orders(schema: Schema, rules: Sequence[Rule]) -> list[Order]:
    """Fields that most rows pin down are tested first."""
    fields = schema.inputs
    declared = list(range(len(fields)))
    conditions = [[rule.conditions[index] for rule in rules] for index in declared]
    pinned = sorted(declared, key=lambda at: _looseness(fields[at], conditions[at]))
    candidates = [pinned, declared, pinned[::-1]]
    if schema.is_wide and len(fields) > 1:
        # Here a bad order can cost more than any node limit, and 0.0.0.0/0 is as loose as `*`.
        selective = sorted(declared, key=lambda at: _overlap(fields[at], conditions[at]))
        candidates = [selective, pinned, declared]
    if len(rules) > _RULES_WORTH_REBUILDING:
        candidates = candidates[:1]
    return list(dict.fromkeys(field_order(fields, places) for places in candidates))


def field_order(fields: Sequence[Field], places: Sequence[int]) -> Order:
    return tuple(
        fields[at].shift + bit for at in places for bit in reversed(range(fields[at].bits))
    )


def places_in(order: Sequence[int], fields: Sequence[Field]) -> tuple[int, ...]:
    """The inverse of `field_order`."""
    return tuple(sorted(range(len(fields)), key=lambda at: order.index(fields[at].shift)))


def is_free(field: Field, condition: Condition) -> bool:
    return condition == ((0, 0 if field.is_flags else field.top),)


def _looseness(field: Field, conditions: list[Condition]) -> tuple[int, int]:
    """How many rows leave the field free, and how many give it more than one value."""
    free = sum(is_free(field, condition) for condition in conditions)
    if field.is_flags:
        return free, len(conditions)
    return free, sum(low != high for (low, high), *_ in conditions)


def _overlap(field: Field, conditions: list[Condition]) -> float:
    """The share of pairs of ranges that have a code in common. Flags count as all of them."""
    if field.is_flags:
        return 1
    spans = [span for condition in conditions for span in condition]
    lows = sorted(low for low, _ in spans)
    apart = sum(len(spans) - bisect_right(lows, high) for _, high in spans)
    return 1 - 2 * apart / len(spans) ** 2
