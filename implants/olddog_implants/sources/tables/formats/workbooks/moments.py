"""A workbook's dates, times of day and durations, as text."""

import datetime

from ..frames import duration_text
from .format_codes import DIGITS, Section, sections_of
from .formatted import Formatted

_SECONDS = {"h": 3600, "m": 60, "s": 1}


def date_text(moment: datetime.datetime, code: str) -> str:
    """In ISO form, whichever order the format has."""
    section = sections_of(code)[0]
    has_time = moment.time() != datetime.time()
    text = str(moment) if has_time else moment.date().isoformat()
    has_day = any(token.code in ("d", "dd") for token in section.tokens)
    is_whole = has_day and "y" in section.letters and ("h" in section.letters or not has_time)
    return text if is_whole or not section.letters else Formatted(text, hidden_by=code)


def time_text(time: datetime.timedelta, code: str) -> str:
    """A time of day is `HH:MM`. A duration is spelled by its format, unless that hides some."""
    section = sections_of(code)[0]
    time = datetime.timedelta(milliseconds=round(time.total_seconds() * 1000))
    whole = duration_text(time, seconds="s" in section.letters)
    units = [_SECONDS[letter] for letter in section.letters if letter in _SECONDS]
    if not units:
        return whole
    places, elapsed = section.places or 0, "[" in section.codes
    milliseconds = abs(time) // datetime.timedelta(milliseconds=1)
    step = max(1000 * min(units) // 10**places, 1)
    wraps = not elapsed and milliseconds > 1000 * max(units) * (24 if max(units) == 3600 else 60)
    if milliseconds % step or wraps:
        return Formatted(whole, hidden_by=code)
    if "h" in section.letters and not elapsed:
        return whole
    seen = "-" * (time.days < 0) + "".join(_duration_parts(section, milliseconds, max(units)))
    # As an input, 01:30 would be an hour and a half.
    matched = whole if ":" in seen and "h" not in section.letters else seen
    return Formatted(matched, "label", seen, matched)


def _duration_parts(section: Section, milliseconds: int, largest: int) -> list[str]:
    parts, decimals = [], iter(f"{milliseconds % 1000:03}")
    for code, text, _ in section.tokens:
        letters = code.strip("[]")
        if unit := _SECONDS.get(letters[:1]):
            count = milliseconds // (1000 * unit)
            parts.append(str(count if unit == largest else count % 60).zfill(len(letters)))
        else:
            parts.append(next(decimals, "0") if code in DIGITS else text or code)
    return parts
