"""The part of FEEL that a diagram can hold: literals, and simple unary tests on them."""

import datetime
import re
from decimal import Decimal
from functools import cache
from typing import Any, NamedTuple

from lark import Lark, Token, Tree, UnexpectedInput

from olddog_implants.schema.scale import MAX_PLACES
from olddog_implants.support.messages import shown

MOST_CHARACTERS = 100_000
_MOST_DIGITS = 28

_GRAMMAR = r"""
tests: "-" -> anything | _list | "not" "(" _list ")" -> negation
_list: test ("," test)*
test: [OPERATOR] literal -> comparison | start literal ".." literal end -> interval
!start: "[" | "(" | "]"
!end: "]" | ")" | "["
literal: NUMBER -> number
    | STRING -> string
    | BOOLEAN -> boolean
    | "null" -> null
    | "date" "(" STRING ")" -> date
    | "time" "(" STRING ")" -> time
    | "date" "and" "time" "(" STRING ")" -> moment
    | "@" STRING -> temporal
OPERATOR: "<=" | ">=" | "!=" | "<" | ">" | "="
BOOLEAN: "true" | "false"
NUMBER: /(-\s*)?([0-9]+(\.[0-9]+)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?/
STRING: /"(?:[^"\\]|\\.)*"/
%ignore /\s+/
%ignore /\/\/[^\n]*/
%ignore /\/\*[\s\S]*?\*\//
"""
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|U(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}|.)")
_ESCAPED = {'"': '"', "'": "'", "\\": "\\", "n": "\n", "r": "\r", "t": "\t"}
_DAY, _CLOCK = "[0-9]{4}-[0-9]{2}-[0-9]{2}", "[0-9]{2}:[0-9]{2}:[0-9]{2}"
_TEMPORAL: dict[str, tuple[str, Any]] = {
    "date": (_DAY, datetime.date),
    "time": (_CLOCK, datetime.time),
    "moment": (f"{_DAY}T{_CLOCK}", datetime.datetime),
}
_LAST_SECOND = datetime.time(23, 59, 59)


class FeelError(Exception):
    """What is wrong with a text. The table adds its place."""


class Literal(NamedTuple):
    """`kind` is number, string, boolean, date, time, moment (a date and time) or null."""

    kind: str
    value: Any


NULL = Literal("null", None)


class Test(NamedTuple):
    """The values from `low` to `high`, or if `negated` all others. None is an open end."""

    low: Literal | None
    high: Literal | None
    strict_low: bool = False
    strict_high: bool = False
    negated: bool = False


class Tests(NamedTuple):
    """A value passes if it passes one of the items or, if they are `negated`, none."""

    items: tuple[Test, ...]
    negated: bool = False

    @property
    def literals(self) -> list[Literal]:
        return [end for test in self.items for end in dict.fromkeys(test[:2]) if end]


ANYTHING = Tests((), negated=True)


def read_tests(text: str) -> Tests:
    if not text:
        return ANYTHING
    tree = _parse(text, "tests", "a simple test on literals")
    return Tests(tuple(map(_test, tree.children)), negated=tree.data != "tests")


def read_literal(text: str) -> Literal:
    return _literal(_parse(text, "literal", "a literal")) if text else NULL


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", start=["tests", "literal"])


def _parse(text: str, start: str, what: str) -> Tree[Any]:
    if len(text) > MOST_CHARACTERS:
        raise FeelError(f"is longer than {MOST_CHARACTERS:,} characters")
    try:
        return _parser().parse(text, start)
    except UnexpectedInput as error:
        rest = text[error.pos_in_stream or 0 :]
        where = f" from {shown(rest)} on" if rest != text and shown(text) != repr(text) else ""
        raise FeelError(f"is not {what}{where}, and no other FEEL is read") from None


def _test(tree: Any) -> Test:
    if tree.data == "interval":
        start, low, high, end = tree.children
        test = Test(_literal(low), _literal(high), start.children != ["["], end.children != ["]"])
    else:
        operator, value = tree.children[0] or "=", _literal(tree.children[1])
        if operator in ("=", "!=") and value.kind != "moment":
            return Test(value, value, negated=operator == "!=")
        low, high = (None if sign in operator else value for sign in "<>")
        test = Test(low, high, operator == ">", operator == "<")
    ends = [end for end in (test.low, test.high) if end]
    if len({end.kind for end in ends}) > 1 or ends[0].kind in ("string", "boolean", "null"):
        raise FeelError("is a comparison, and only numbers, dates and times are compared")
    if ends[0].value > ends[-1].value:
        raise FeelError("is a range that ends before it starts")
    return _in_days(test) if ends[0].kind in ("moment", "date") else test


def _in_days(test: Test) -> Test:
    """Camunda writes every date with a time. A test that takes whole days needs none."""
    low, high = _day(test.low, test.strict_low), _day(test.high, not test.strict_high)
    # The first and last days stand for "for ever", and no field reaches from one to the other.
    if low and low.value == datetime.date.min and not test.strict_low:
        low = None
    if high and high.value == datetime.date.max and not test.strict_high:
        high = None
    return test._replace(low=low, high=high)


def _day(end: Literal | None, cuts_after: bool) -> Literal | None:
    if end is None or end.kind == "date":
        return end
    if end.value.time() != (_LAST_SECOND if cuts_after else datetime.time.min):
        raise FeelError("takes part of a day, and a field holds a date or a time, but not both")
    return Literal("date", end.value.date())


def _literal(tree: Any) -> Literal:
    kind = str(tree.data)
    if kind == "null":
        return NULL
    token: Token = tree.children[0]
    if kind == "boolean":
        return Literal(kind, str(token))
    if kind == "number":
        return Literal(kind, _number(token))
    text = _ESCAPE.sub(_unescaped, token[1:-1])
    if kind == "string":
        # FEEL writes a character past U+FFFF as two escapes.
        return Literal(
            kind, text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
        )
    for name, (pattern, python_type) in _TEMPORAL.items():
        if kind in (name, "temporal") and re.fullmatch(pattern, text):
            try:
                return Literal(name, python_type.fromisoformat(text))
            except ValueError:
                raise FeelError("holds a day or a time that does not exist") from None
    raise FeelError("is not a date or a time in whole seconds with no zone")


def _number(text: str) -> Decimal:
    number = Decimal("".join(text.split()))
    if number and number.adjusted() >= _MOST_DIGITS:
        raise FeelError(f"has more than {_MOST_DIGITS} digits before its point")
    if places(number) > MAX_PLACES:
        raise FeelError(f"has more than {MAX_PLACES} decimal places")
    return number


def places(number: Decimal) -> int:
    """Zeros at the end do not count."""
    return len(format(number, "f").partition(".")[2].rstrip("0"))


def _unescaped(match: re.Match[str]) -> str:
    if len(match[1]) > 1:
        return chr(int(match[1][1:], 16))
    return _ESCAPED.get(match[1], match[0])
