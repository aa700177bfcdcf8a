"""Number fields that hold more than unsigned integers: signs, fixed decimals and dates."""

import datetime
import re
from dataclasses import dataclass

from ..errors import Fault, OlddogError, QueryError
from .notation import MAX_FIELD_BITS, parse_decimal, parse_dotted

MAX_PLACES = 9
MAX_STEPS = (1 << MAX_FIELD_BITS) - 1
AT_LEAST, AT_MOST = ">=", "<="
LAST_DAY = datetime.date.max.toordinal()

_NUMBER = re.compile(r"([+-]?)([0-9]+)(?:\.([0-9]+))?")
_DATE = re.compile(r"([0-9]{4})-([0-9]{2})-([0-9]{2})")


@dataclass(frozen=True)
class Scale:
    """Maps a written value to a count of *steps*, and steps to a field's code.

    A step is 10^-places, or for a date one day, 0001-01-01 being step 1. Code 0 is the step
    `minimum`. An open end's code also stands for every value beyond that end.
    """

    places: int = 0
    minimum: int = 0
    date: bool = False
    open_below: bool = False
    open_above: bool = False

    def check(self, bits: int) -> None:
        if not 0 <= self.places <= MAX_PLACES:
            raise OlddogError(f"a number has 0 to {MAX_PLACES} decimal places, not {self.places}")
        lowest, highest = (1, LAST_DAY) if self.date else (-MAX_STEPS, MAX_STEPS)
        if self.date and self.places:
            raise OlddogError("a date has no decimal places")
        if self.minimum < lowest or self.minimum + (1 << bits) - 1 > highest:
            raise OlddogError(
                f"its values must lie within {self.spell(lowest)} to {self.spell(highest)}"
            )

    def steps(self, text: str) -> int:
        """The value as written in a query. One that falls between two steps is `!range`."""
        if self.date:
            return _day(text)
        word = parse_dotted(text) if not self.places else None
        if word is not None:
            return word
        match = _NUMBER.fullmatch(text)
        if not match:
            raise QueryError(Fault.SYNTAX, f"{text!r} is not a number")
        sign, whole, fraction = match[1], match[2], (match[3] or "").rstrip("0")
        if len(fraction) > self.places:
            raise QueryError(Fault.RANGE, f"{text} is finer than steps of {self.spell(1)}")
        size = parse_decimal(whole + fraction.ljust(self.places, "0")) or 0
        return -size if sign == "-" else size

    def spell(self, steps: int) -> str:
        if self.date:
            return datetime.date.fromordinal(steps).isoformat()
        whole, fraction = divmod(abs(steps), 10**self.places)
        decimals = f".{fraction:0{self.places}}" if self.places else ""
        return f"{'-' if steps < 0 else ''}{whole}{decimals}"

    def code(self, text: str, bits: int) -> int:
        """`>=` or `<=` may come first, if all such values have the code of that open end."""
        bound = text[:2] if text.startswith((AT_LEAST, AT_MOST)) else ""
        code, top = self.steps(text.removeprefix(bound)) - self.minimum, (1 << bits) - 1
        if (code < 0 and not self.open_below) or (code > top and not self.open_above):
            span = f"{self.spell(self.minimum)} to {self.spell(self.minimum + top)}"
            raise QueryError(Fault.RANGE, f"{text} is outside {span}")
        code = min(max(code, 0), top)
        if bound and bound != self.bound(code, bits):
            raise QueryError(Fault.RANGE, f"{text} is not one value, nor an open end")
        return code

    def bound(self, code: int, bits: int) -> str:
        """`>=` or `<=` for the code at an open end, and otherwise nothing."""
        if self.open_above and code == (1 << bits) - 1:
            return AT_LEAST
        return AT_MOST if self.open_below and code == 0 else ""


def _day(text: str) -> int:
    match = _DATE.fullmatch(text)
    if not match:
        raise QueryError(Fault.SYNTAX, f"{text!r} is not a date in the form YYYY-MM-DD")
    try:
        return datetime.date(int(match[1]), int(match[2]), int(match[3])).toordinal()
    except ValueError:
        raise QueryError(Fault.RANGE, f"there is no such day as {text}") from None
