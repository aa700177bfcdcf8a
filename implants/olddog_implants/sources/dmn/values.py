"""Literals as a field's names and steps, and tests as sets of its codes."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from operator import itemgetter

from olddog_implants.errors import OlddogError
from olddog_implants.schema.fields import check_names
from olddog_implants.schema.notation import name_key
from olddog_implants.support.messages import shown

from ..tables.hits.turns import joined
from ..tables.read.numerals import to_steps
from ..tables.rules.cells import Condition
from .decision_table import Cell
from .feel import NULL, Literal, Test, Tests


def is_blank(literal: Literal) -> bool:
    return literal.kind == "string" and not name_key(literal.value)


def _as_name(literal: Literal) -> str:
    if literal.kind in ("string", "boolean"):
        return "(empty)" if is_blank(literal) else str(literal.value)
    if literal.kind == "number":
        whole, _, fraction = format(literal.value, "f").partition(".")
        return f"{whole}.{fraction.rstrip('0')}".removesuffix(".")
    return "null" if literal == NULL else str(literal.value.isoformat())


def distinct_names(mentions: Iterable[tuple[Literal, Cell]]) -> dict[Literal, str]:
    """FEEL tells `"Gold"` from `"gold"`, but a query could not."""
    names: dict[Literal, str] = {}
    first: dict[str, Cell] = {}
    for literal, cell in mentions:
        if literal in names:
            continue
        name = names[literal] = _as_name(literal)
        try:
            check_names([name], "")
        except OlddogError:
            raise cell.error("holds a line end or a control character, which no name can") from None
        if twin := first.get(name_key(name)):
            raise cell.error(
                f"cannot be told from {shown(twin.text)} on line {twin.element.line}, since "
                "names are matched whatever their blanks and letter case; rename one"
            )
        first[name_key(name)] = cell
    return names


def steps_of(literal: Literal, places: int) -> int:
    if literal.kind == "time":
        return int((literal.value.hour * 60 + literal.value.minute) * 60 + literal.value.second)
    return to_steps(literal.value, places)


def passing(tests: Tests, code: Callable[[Literal], int | None], last: int) -> Condition:
    """The codes up to `last` that pass. A literal that has no code is equal to none of them."""
    spans = joined(span for test in tests.items for span in _passing(test, code, last))
    return _others(spans, last) if tests.negated else spans


def _passing(test: Test, code: Callable[[Literal], int | None], last: int) -> Condition:
    low, high = code(test.low) if test.low else 0, code(test.high) if test.high else last
    spans: Condition = ()
    if low is not None and high is not None:
        spans = joined([(low + test.strict_low, high - test.strict_high)])
    return _others(spans, last) if test.negated else spans


def _others(spans: Condition, last: int) -> Condition:
    lows = [0, *(high + 1 for _, high in spans)]
    return joined(zip(lows, [*(low - 1 for low, _ in spans), last], strict=True))


def common(one: Condition, other: Condition) -> Condition:
    """Both are in rising order. It is quick if `one` is short."""
    shared = []
    for low, high in one:
        first = bisect_left(other, low, key=itemgetter(1))
        end = bisect_right(other, high, key=itemgetter(0))
        shared += [(max(low, start), min(high, stop)) for start, stop in other[first:end]]
    return tuple(shared)
