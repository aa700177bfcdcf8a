"""`calendar`: the Gregorian calendar from its rules, for the years 1 to 9999."""

from itertools import accumulate

from ..schema.fields import Field, Vocabulary
from ..sources.formula.expressions import Number
from ..sources.formula.selection import choose, where
from ..sources.formula.source import Formula

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_MONTH_LENGTHS = (31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)


def _calendar(year: Number, month: Number, day: Number) -> dict[str, object]:
    leap = (year % 4 == 0) & (year % 100 != 0) | (year % 400 == 0)
    length = choose(month - 1, _MONTH_LENGTHS) + (leap & (month == 2))
    exists = (year >= 1) & (year <= 9999) & (day >= 1) & (day <= length)
    days_before = choose(month - 1, [0, *accumulate(_MONTH_LENGTHS)]) + (leap & (month > 2))
    # 0001-01-01 is a Monday, each year moves the weekday on by one, and each leap day by another.
    past = (year - 1) % 400
    new_year = (past + past // 4 - past // 100) % 7
    return {
        "weekday": choose((new_year + days_before % 7 + (day - 1) % 7) % 7, _WEEKDAYS),
        "day_of_year": where(exists, days_before + day),
    }


class _Calendar(Formula):
    def orders(self) -> list[tuple[int, ...]]:
        return [tuple(reversed(range(self.schema.input_bits)))]

    def explain(self, address: int) -> str | None:
        return "the rules of the Gregorian calendar, for the years 1 to 9999"


def open_source() -> Formula:
    weekdays = Vocabulary("weekdays", {name: code for code, name in enumerate(_WEEKDAYS, 1)})
    return _Calendar(
        _calendar,
        [Field("year", 14), Field("month", 4), Field("day", 5)],
        [Field("weekday", 3, weekdays), Field("day_of_year", 9)],
        name="calendar",
        description="The weekday and the day of the year of any date in the Gregorian calendar.",
    )
