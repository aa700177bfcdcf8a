"""Times of day, each as the time since midnight."""

import re
from datetime import timedelta

from .cell_text import CellError

DAY = timedelta(days=1)

_TIME = re.compile(
    r"(?P<hours>[0-9]{1,2})"
    r"(?:(?P<mark>[:h.]?)(?P<minutes>[0-9]{2})(?::(?P<seconds>[0-9]{2}))?)?"
    r" ?(?:(?P<half>[ap])\.? ?m\.?|(?P<clock>uhr|o'clock)|h|hrs?)?",
    re.IGNORECASE,
)
_NAMED = {"noon": DAY / 2, "midday": DAY / 2, "midnight": timedelta()}
_HALF = re.compile(r"[ap]\.? ?m\.?$", re.IGNORECASE)


def time_of_day(text: str, *, expected: bool) -> timedelta | None:
    """`9`, `9h`, `9.30` and `0930` are times only where one is `expected`. 24:00 ends the day."""
    if (named := _NAMED.get(text.lower().removeprefix("12 "))) is not None:
        return named
    match = _TIME.fullmatch(text)
    if not match or not (expected or match["half"] or match["clock"] or _is_marked(match)):
        return None
    hours, minutes, seconds = (int(match[part] or 0) for part in ("hours", "minutes", "seconds"))
    if match["half"]:
        if not 1 <= hours <= 12:
            return None
        hours = hours % 12 + 12 * (match["half"].lower() == "p")
    time = timedelta(hours=hours, minutes=minutes, seconds=seconds)
    return time if max(minutes, seconds) < 60 and time <= DAY else None


def _is_marked(match: re.Match[str]) -> bool:
    return match["mark"] in (":", "h", "H")


def check_halves(start: str, end: str) -> None:
    """`9-11pm` starts in the evening, and `9-5pm` in the morning."""
    for one, other in (start, end), (end, start):
        hours = re.match(r"[1-9][0-9]?", one)
        if _HALF.search(other) and not _HALF.search(one) and hours and int(hours[0]) <= 12:
            raise CellError("says am or pm of one end only; say it of both")
