"""Number fields that hold more than unsigned integers: signs, decimals, dates, times, digits."""

import datetime
import re
from dataclasses import asdict, dataclass
from typing import Any, Literal

from ..errors import Fault, OlddogError, QueryError
from . import digit_prefixes
from .notation import MAX_FIELD_BITS, parse_decimal, parse_dotted

MAX_PLACES = 9
MAX_STEPS = (1 << MAX_FIELD_BITS) - 1
AT_LEAST, AT_MOST = ">=", "<="
LAST_DAY = datetime.date.max.toordinal()
DAY_SECONDS = 24 * 60 * 60

_NUMBER = re.compile(r"([+-]?)([0-9]+)(?:\.([0-9]+))?")
_DATE = re.compile(r"([0-9]{4})-([0-9]{2})-([0-9]{2})")
_TIME = re.compile(r"([0-9]{1,2}):([0-9]{2})(?::([0-9]{2}))?")
_DIGITS = re.compile(r"\+?([0-9]+)")


@dataclass(frozen=True)
class Scale:
    """Maps a written value to a count of *steps*, and steps to a field's code.

    A step is 10^-places, or for a date one day, 0001-01-01 being step 1. Code 0 is the step
    `minimum`. An open end's code also stands for every value beyond that end.

    A time of day counts steps of `time` seconds, 60 or 1, from midnight. A string of digits, of
    which the first `prefix` count, has the step that `digit_prefixes` gives it.
    """

    places: int = 0
    minimum: int = 0
    date: bool = False
    open_below: bool = False
    open_above: bool = False
    time: int = 0
    prefix: int = 0

    @property
    def kind(self) -> Literal["number", "date", "time", "prefix"]:
        if self.time or self.prefix:
            return "time" if self.time else "prefix"
        return "date" if self.date else "number"

    @property
    def last_step(self) -> int | None:
        """Of a time or a prefix, whose values do not fill their bits."""
        if self.prefix:
            return self.prefix_span("9")[1]
        return DAY_SECONDS // self.time - 1 if self.time else None

    @property
    def bits(self) -> int:
        """The width of a time or a prefix."""
        return (self.last_step or 0).bit_length()

    def prefix_span(self, digits: str) -> tuple[int, int]:
        """The first and last code of the strings that start with these digits."""
        if not (match := _DIGITS.fullmatch(digits)):
            raise QueryError(Fault.SYNTAX, f"{digits!r} is not a string of digits")
        return digit_prefixes.span(match[1], self.prefix)

    def count(self, first: int, last: int) -> int:
        """How many of these codes a query can spell."""
        if not self.prefix:
            return last - first + 1
        before = digit_prefixes.strings_before
        return before(last + 1, self.prefix) - before(first, self.prefix)

    def as_json(self) -> dict[str, Any]:
        """Format 1 has no `time` and no `prefix`."""
        return {
            k: value for k, value in asdict(self).items() if value or k not in ("time", "prefix")
        }

    def check(self, bits: int) -> None:
        if self.time not in (0, 1, 60):
            raise OlddogError(f"a time has steps of 60 seconds or of 1, not {self.time}")
        if not 0 <= self.prefix <= digit_prefixes.MAX_DEPTH:
            most = digit_prefixes.MAX_DEPTH
            raise OlddogError(f"a prefix has 1 to {most} digits, not {self.prefix}")
        if self.time or self.prefix:
            if self not in (Scale(time=self.time), Scale(prefix=self.prefix)):
                raise OlddogError(f"a {self.kind} has no places, minimum, open end or other kind")
            if bits != self.bits:
                raise OlddogError(f"this {self.kind} takes {self.bits} bits, not {bits}")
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
        if self.time:
            return _moment(text, self.time)
        if self.prefix:
            return self.prefix_span(text)[0]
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
        if self.time:
            minutes, seconds = divmod(steps * self.time, 60)
            return f"{minutes // 60:02}:{minutes % 60:02}" + f":{seconds:02}" * (self.time == 1)
        if self.prefix:
            return digit_prefixes.spell(steps, self.prefix)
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


def _moment(text: str, step_seconds: int) -> int:
    match = _TIME.fullmatch(text)
    if not match:
        raise QueryError(Fault.SYNTAX, f"{text!r} is not a time in the form HH:MM or HH:MM:SS")
    hours, minutes, seconds = (int(part or 0) for part in match.groups())
    if hours > 23 or minutes > 59 or seconds > 59:
        raise QueryError(Fault.RANGE, f"there is no such time of day as {text}")
    if seconds % step_seconds:
        raise QueryError(Fault.RANGE, f"{text} is finer than steps of a minute")
    return ((hours * 60 + minutes) * 60 + seconds) // step_seconds
