"""Times of day, as people write them."""

import re
from typing import NamedTuple

_HOUR_WORDS = "one two three four five six seven eight nine ten eleven twelve"
_MINUTE_WORDS = {"five": 5, "ten": 10, "quarter": 15, "twenty": 20, "twenty five": 25, "half": 30}
_HOURS = {word: hour for hour, word in enumerate(_HOUR_WORDS.split(), 1)}
_TIME = re.compile(
    r"(?<![\w:.,/])"
    rf"(?:(?P<offset>{'|'.join(_MINUTE_WORDS).replace(' ', '[ -]')}|\d\d?)(?: minutes)?"
    r" (?P<way>past|to) )?"
    rf"(?:(?P<named>noon|midday|midnight)|(?P<hour>\d\d?|{'|'.join(_HOURS)})"
    r"(?:(?P<mark>[:.h])(?P<minute>\d\d)(?::(?P<second>\d\d))?)?(?P<clock> ?o['’ ]?clock|h)?"
    r"(?: ?(?P<half>[ap])(?:m\b|\.m\b\.?)"
    r"| (?:in the|at|this|tomorrow|yesterday) (?P<part>morning|afternoon|evening|night)"
    r"| (?P<tonight>tonight))?)(?![\w:]|[.,/]\d)",
    re.I,
)
_AT = re.compile(r"\b(?:at|around|about|after|before|by|until|till) $", re.I)
_DAY = 24 * 3600
_SMALL_HOURS = 5


class Moment(NamedTuple):
    """`seconds` since midnight, in each reading: none for a time that does not exist.

    One that `is_bare`, such as 8 or 8.30, may be some other number.
    """

    start: int
    end: int
    seconds: tuple[int, ...]
    is_bare: bool
    follows_at: bool


def find_times(text: str) -> list[Moment]:
    found, at = [], 0
    while match := _TIME.search(text, at):
        at = match.end()
        if match["way"] == "to" and match["offset"] != "quarter":  # "from 9 to 5"
            at = match.end("way")
            match = _TIME.search(text, match.start(), match.end("offset")) or match
        marks = map(match.group, ("named", "half", "part", "tonight", "way"))
        is_marked = any(marks) or match["mark"] in (":", "h") or len(match["clock"] or "") > 1
        follows_at = bool(_AT.search(text[max(match.start() - 8, 0) : match.start()]))
        found.append(Moment(*match.span(), _readings(match), not is_marked, follows_at))
    return found


def _readings(match: re.Match[str]) -> tuple[int, ...]:
    offset = (match["offset"] or "0").lower().replace("-", " ")
    shift = 60 * (_MINUTE_WORDS.get(offset) or int(offset))
    shift *= -1 if (match["way"] or "").lower() == "to" else 1
    minute, second = int(match["minute"] or 0), int(match["second"] or 0)
    if minute > 59 or second > 59:
        return ()
    return tuple((3600 * hour + 60 * minute + second + shift) % _DAY for hour in _hours(match))


def _hours(match: re.Match[str]) -> tuple[int, ...]:
    if match["named"]:
        return (0,) if match["named"].lower() == "midnight" else (12,)
    written = match["hour"].lower()
    hour = _HOURS.get(written) or int(written)
    part = (match["part"] or match["tonight"] or "").lower()
    half = (match["half"] or "").lower() or ("a" if part == "morning" else "p" * bool(part))
    if hour > 23 or (half == "a" and hour > 12):
        return ()
    if not 1 <= hour <= 12:
        return () if half == "p" and not hour else (hour,)
    if part.endswith("night") and hour % 12 < _SMALL_HOURS:
        return (hour % 12,)
    if half:
        return (hour % 12 + 12 * (half == "p"),)
    # 08:30 and 10:30 are on the table's own clock, but 8:30 may be in the evening.
    is_full = len(written) == 2 and (match["minute"] or written[0] == "0")
    return (hour,) if is_full else (hour % 12, hour % 12 + 12)
