"""The days, months and years that a message names."""

import re
from calendar import monthrange
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from functools import cache, lru_cache
from typing import Any

from olddog.evidence.recognisers.amounts import Amount, find_amounts
from olddog.evidence.recognisers.numbers import ORDINAL_WORD, is_plural_at, parse_locale, word_value

Days = tuple[date, date]
Match = re.Match[str]

_HOLIDAYS = {"christmas eve": (12, 24), "christmas day": (12, 25), "boxing day": (12, 26)}
_HOLIDAYS |= {"new years eve": (12, 31), "new years day": (1, 1)}
_STEPS = {"last": -1, "this": 0, "next": 1, "yesterday": -1, "last night": -1, "tomorrow": 1}
_DAY = rf"(?:\d\d?(?:st|nd|rd|th)?(?!\d|[.,:]\d\d?\b|,\d{{3}}\b)|{ORDINAL_WORD})"
_YEAR = (
    r"(?:(?:,? ?|[-/.]| of | in )(?P<year>(?:19|20|21)\d\d|(?<=[-/])\d\d|['’]\d\d)(?!\w|[.,:]\d)"
    r"|,? (?:of )?(?P<step>last|this|next) year)"
)
_TO = r" ?[-–] ?| (?:to|till|until|through|or|and|&) (?:the )?"
_CUE = re.compile(
    r"\b(?:in|on|of|for|from|by|since|until|till|during|before|after|early|mid|late|dated?)[ :-]+"
    r"(?:the )?$",
    re.I,
)
_ON = re.compile(r"\b(?:on|dated?):? $", re.I)
_NAMED_BY = re.compile(r"(?:#|\b(?:no\.?|number|ref\.?|version|v|invoice|order):?) ?$", re.I)
_CLAUSE_END = re.compile(r"\s{0,3}(?:$|[.,;:!?)]|(?:please|pls|at|for|to|and|in|with)\b)", re.I)
_BOUND = re.compile(r"\b(?:before|after|prior to|(?:earlier|later) than) (?:the )?$", re.I)
_SHIFT = re.compile(r" (?:(ago|back|earlier)|(from now|hence)|(after|from|before|on) )\b", re.I)
_DAY_OFF = re.compile(r"\b(?:the )?(day|night|week) (after|before) $", re.I)
_DAYS_IN = {"days": 1, "nights": 1, "weeks": 7, "fortnights": 14}


@dataclass(frozen=True)
class DateMention:
    """A day that does not exist, such as 30 February, has no readings.

    `is_bound` marks a date after "before" or "after", which is then not the day meant.
    """

    start: int
    end: int
    readings: tuple[Days, ...]
    is_bound: bool = False


def find_dates(
    text: str, *, today: date, years: range | None = None, locale: str | None = None
) -> list[DateMention]:
    amounts = find_amounts(text, locale)
    calendar = _Calendar(today, years, locale)
    masked = _without_quantities(text, amounts)
    found = [
        DateMention(match.start(), match.end(), tuple(sorted(set(readings))))
        for pattern, read in _forms()
        for match in pattern.finditer(masked)
        if (readings := read(calendar, match)) is not None
    ]
    starts = {mention.start: mention for mention in sorted(found, key=lambda m: m.end)}
    for amount in amounts:
        found += _counted(text, amount, calendar, starts)
    mentions: list[DateMention] = []
    for mention in sorted(found, key=lambda m: (m.start, -m.end)):
        if not mentions or mention.start >= mentions[-1].end:
            mentions.append(_in_context(text, mention, mentions[-1].end if mentions else 0))
    return mentions


@dataclass(frozen=True)
class _Calendar:
    """Each method that takes a match gives its readings, or None if it is no date after all."""

    today: date
    years: range | None
    locale: str | None

    def iso(self, match: Match) -> list[Days] | None:
        month, day = int(match["month"]), match["day"]
        if not day and (not 1 <= month <= 12 or _NAMED_BY.search(_before(match))):
            return None
        return _days(int(match["year"]), month, int(day) if day else None)

    def numeric(self, match: Match) -> list[Days] | None:
        first, second, year = int(match["first"]), int(match["second"]), match["year"]
        is_cued = year or _ON.search(_before(match)) or re.fullmatch(r"0\d/\d\d|\d\d/0\d", match[0])
        if not is_cued or (len(year or "") < 4 and _NAMED_BY.search(_before(match))):
            return None
        orders = {"dM": self._dated(match, second, first), "Md": self._dated(match, first, second)}
        if year and len(year) == 2:
            year_first = _days(self._full_year(first), second, int(year))
            if _date_order(self.locale) == "yMd" and year_first:
                return year_first
        readings = orders.get(_date_order(self.locale).replace("y", ""))
        return readings or orders["dM"] + orders["Md"] or ([] if len(year or "") == 4 else None)

    def day_and_month(self, match: Match) -> list[Days] | None:
        is_sure = match["year"] or match["step"] or match["weekday"]
        if not is_sure and _is_doubtful(match):
            return None
        month = _names("months")[match["month"].lower()]
        readings = self._dated(match, month, _day(match["day"]))
        if match["other"]:
            others = self._dated(match, month, _day(match["other"]))
            if re.search("or|and|&", match["to"], re.I):
                return readings + others
            pairs = ((a, b) for a, _ in readings for b, _ in others if a.year == b.year)
            return [(a, b) for a, b in pairs if a <= b] or readings + others
        if match["weekday"]:
            weekday = _names("days")[match["weekday"].lower()]
            return [days for days in readings if days[0].weekday() == weekday]
        return readings

    def month(self, match: Match) -> list[Days] | None:
        name, which = match["month"], (match["which"] or "").lower()
        month = _names("months")[name.lower()]
        if match["year"] or match["step"]:
            return self._dated(match, month, None)
        if name.lower() == "may" and name != "May" and not _CLAUSE_END.match(*_after(match)):
            return None if which or not _before(match).endswith("in ") else self._dated(match, 5)
        if which:
            return self._stepped(which, month)
        is_word = len(name) < 7 and name.lower() != "july"
        is_cued = _CUE.search(_before(match)) or not match.string.replace(name, "", 1).strip(" .?!")
        return self._dated(match, month) if is_cued or not is_word else None

    def day_of_month(self, match: Match) -> list[Days] | None:
        steps = [_STEPS[match["which"].lower()]] if match["which"] else [-1, 0, 1]
        if not match["which"] and not _CLAUSE_END.match(*_after(match)):
            return None
        months = (self._month_from_now(step) for step in steps)
        readings = [days for month in months for days in _days(*month, _day(match["day"]))]
        return readings if match["which"] else self._nearest(readings)

    def holiday(self, match: Match) -> list[Days]:
        name = re.sub("['’]", "", match["name"].lower()).replace("xmas", "christmas")
        month, day = _HOLIDAYS[name.replace("year ", "years ")]
        if match["which"]:
            return self._stepped(match["which"].lower(), month, day)
        return self._dated(match, month, day)

    def near_day(self, match: Match) -> list[Days]:
        word = re.sub("tomm?orr?ow|tmrw", "tomorrow", match[0].lower())
        return [_shifted((self.today, self.today), _STEPS.get(word, 0))]

    def weekday(self, match: Match) -> list[Days] | None:
        name, which = match["weekday"].lower(), (match["which"] or "").lower()
        if not name.endswith("day") and (not which or name in ("sat", "sun", "wed")):
            return None
        in_week = _names("days")[name] - self.today.weekday()
        ahead, behind = in_week % 7, -(-in_week % 7)
        if week := match["week"] or match["week_first"]:
            offsets = [in_week + 7 * _STEPS[week.lower()]]
        elif which == "next":
            offsets = [ahead, ahead + 7] if ahead else [7]
        elif which == "last":
            offsets = [behind or -7, in_week - 7]
        else:
            offsets = {"this": [ahead], "": [ahead, behind]}.get(which, [ahead or 7])
        return [_shifted((self.today, self.today), offset) for offset in offsets]

    def period(self, match: Match) -> list[Days]:
        step, name = _STEPS[match["which"].lower()], match["name"].lower()
        if match["twice"]:  # "the year before last"
            step *= 2
        if name == "year":
            return _year(self.today.year + step)
        if name == "month":
            return _days(*self._month_from_now(step), None)
        monday = self.today + timedelta(7 * step - self.today.weekday())
        week = (monday + timedelta(5 if name == "weekend" else 0), monday + timedelta(6))
        return [week]

    def _dated(self, match: Match, month: int, day: int | None = None) -> list[Days]:
        """In the year that the match gives, or else in each that it could mean."""
        if match["year"]:
            return _days(self._full_year(int(match["year"].lstrip("'’"))), month, day)
        if step := match.groupdict().get("step"):
            return _days(self.today.year + _STEPS[step.lower()], month, day)
        if self.years is not None:
            return [days for year in self.years for days in _days(year, month, day)]
        return self._nearest(self._around(month, day))

    def _stepped(self, which: str, month: int, day: int | None = None) -> list[Days]:
        around = self._around(month, day)
        past = [days for days in around if days[1] < self.today][-1:]
        coming = [days for days in around if days[0] > self.today][:1]
        this_year = _days(self.today.year, month, day)
        if which == "this":
            return this_year + (coming if past == this_year else [])
        if which == "last":
            return past + _days(self.today.year - 1, month, day)
        return coming + _days(self.today.year + 1, month, day)

    def _around(self, month: int, day: int | None) -> list[Days]:
        return [days for n in range(-4, 5) for days in _days(self.today.year + n, month, day)]

    def _nearest(self, readings: list[Days]) -> list[Days]:
        past = [days for days in readings if days[0] <= self.today]
        return past[-1:] + [days for days in readings if days[1] >= self.today][:1]

    def _month_from_now(self, step: int) -> tuple[int, int]:
        year, month = divmod(self.today.year * 12 + self.today.month - 1 + step, 12)
        return year, month + 1

    def _full_year(self, year: int) -> int:
        if year >= 100:
            return year
        covered = [y for y in (2000 + year, 1900 + year) if y in (self.years or ())]
        return covered[0] if covered else year + (2000 if year < self.today.year - 1980 else 1900)


@cache
def _forms() -> list[tuple[re.Pattern[str], Callable[[_Calendar, Match], list[Days] | None]]]:
    months, days = ("|".join(sorted(_names(n), key=len, reverse=True)) for n in ("months", "days"))
    month = rf"(?P<month>{months})(?![a-z])(?:\.(?= ?['’\d]))?"
    weekday = rf"(?:(?P<weekday>{days})\.?,? )?"
    day = rf"(?:the )?(?P<day>{_DAY})(?:(?P<to>{_TO})(?P<other>{_DAY}))?"
    which = "(?P<which>last|this|next)"
    apart, ends = r"(?<!\d[-/.])", r"(?![^\WT]|[-/.]\d)"
    year = r"(?P<year>(?:1[89]|2[01])\d\d)"
    holidays = r"(?:christmas|xmas|new year['’]?s?) (?:day|eve)|boxing day"
    forms: dict[str, Callable[[_Calendar, Match], list[Days] | None]] = {
        rf"{apart}{year}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?){ends}": _Calendar.iso,
        rf"{apart}{year}-(?P<month>\d\d)(?P<day>){ends}": _Calendar.iso,
        rf"{apart}(?P<month>\d\d?)/{year}(?P<day>){ends}": _Calendar.iso,
        rf"{apart}(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark)"
        rf"(?P<year>\d{{4}}|\d\d){ends}": _Calendar.numeric,
        rf"{apart}(?P<first>\d\d?)/(?P<second>\d\d?)(?P<year>){ends}": _Calendar.numeric,
        rf"{apart}{weekday}{day}(?: of |\.? |[-/]|){month}{_YEAR}?": _Calendar.day_and_month,
        rf"{weekday}{month}[ /-]?{day}{_YEAR}?(?!\w)": _Calendar.day_and_month,
        rf"(?:{which} )?{month}{_YEAR}?(?!\w)": _Calendar.month,
        rf"the (?P<day>\d\d?(?:st|nd|rd|th))(?: of {which} month)?\b": _Calendar.day_of_month,
        rf"(?:{which} )?(?P<name>{holidays}){_YEAR}?": _Calendar.holiday,
        r"(?:today|tonight|this (?:morning|afternoon|evening)|tomm?orr?ow|tmrw|yesterday"
        r"|(?<!the )last night)\b": _Calendar.near_day,
        r"(?:(?P<week_first>last|this|next) week,? (?:on )?)?"
        rf"(?:(?P<which>last|this coming|this|next|coming) )?(?P<weekday>{days})\b"
        r"(?: (?:of )?(?P<week>last|this|next) week\b)?": _Calendar.weekday,
        rf"(?<!the )(?P<twice>){which} (?P<name>weekend|week|month|year)\b": _Calendar.period,
        r"(?:the )?(?P<name>weekend|week|month|year) (?P<twice>before|after) "
        r"(?P<which>last|next)\b(?! \w+day| week| month| year)": _Calendar.period,
    }
    return [(re.compile(rf"(?<![^\W_]){form}", re.I | re.A), read) for form, read in forms.items()]


@cache
def _names(kind: str) -> dict[str, int]:
    """Months from 1, or days from Monday's 0."""
    english = getattr(parse_locale("en"), kind)["format"]
    names = {name.lower(): n for w in ("wide", "abbreviated") for n, name in english[w].items()}
    return names | ({"sept": 9} if kind == "months" else {"tues": 1, "thur": 3, "thurs": 3})


@lru_cache(maxsize=64)
def _date_order(locale: str | None) -> str:
    """Such as "dMy". English with no country settles nothing."""
    known = parse_locale(locale)
    if not known or (known.language == "en" and not known.territory):
        return ""
    return "".join(dict.fromkeys(re.findall("[dMy]", known.date_formats["short"].pattern)))


def _before(match: Match) -> str:
    return match.string[max(0, match.start() - 24) : match.start()]


def _after(match: Match) -> tuple[str, int]:
    return match.string, match.end()


def _is_doubtful(match: Match) -> bool:
    """As in "the 2 may arrive late", "may 2 people come" or "in June 3 adults"."""
    day, month = match["day"].lower(), match["month"]
    if _CLAUSE_END.match(*_after(match)) or " of " in match[0].lower():
        return False
    is_month_first = match.start("month") < match.start("day")
    if is_month_first and (day.isdigit() or day == "second") and is_plural_at(*_after(match)):
        return not _ON.search(_before(match))
    is_verb = month.lower() in ("may", "march", "mar") and not month.istitle()
    return is_verb and not _CUE.search(_before(match)) and not re.fullmatch(r"\d+\D+", day)


def _day(text: str) -> int:
    return int(text.lower().rstrip("stndrh")) if text[0].isdigit() else word_value(text) or 0


def _days(year: int, month: int, day: int | None) -> list[Days]:
    """One day, or the whole month, or nothing if there is no such day."""
    try:
        first, last = (1, monthrange(year, month)[1]) if day is None else (day, day)
        return [(date(year, month, first), date(year, month, last))]
    except ValueError:
        return []


def _year(year: int) -> list[Days]:
    return [(date(year, 1, 1), date(year, 12, 31))]


def _shifted(days: Days, offset: int) -> Days:
    return days[0] + timedelta(offset), days[1] + timedelta(offset)


def _without_quantities(text: str, amounts: Iterable[Amount]) -> str:
    """Blanks out "5 kg" and "2000 euros", which are no day and no year."""
    letters = list(text)
    for amount in amounts:
        written = text[amount.start : amount.end]
        # After a date, a short word in capitals is more likely a code than a unit.
        if amount.has_unit and not re.search(r"^\D+$| [A-Z]{1,2}$", written):
            letters[amount.start : amount.end] = "\0" * len(written)
    return "".join(letters)


def _counted(
    text: str, amount: Amount, calendar: _Calendar, starts: dict[int, DateMention]
) -> Iterator[DateMention]:
    """A bare year, or a count of days from today or from another date."""
    written = text[amount.start : amount.end]
    if re.fullmatch(r"[1-9]\d{3}", written) and not amount.is_label:
        covered = range(1900, 2101) if calendar.years is None else calendar.years
        if int(written) in covered:
            yield DateMention(amount.start, amount.end, tuple(_year(int(written))))
    if len(amount.readings) != 1 or amount.is_bound or written.endswith("old"):
        return
    count, unit = amount.readings[0]
    if not unit or unit.symbol not in (*_DAYS_IN, "months", "years"):
        return
    name = "days" if unit.symbol in _DAYS_IN else "months"
    count *= _DAYS_IN.get(unit.symbol, 12 if unit.symbol == "years" else 1)
    shift = _SHIFT.match(text, amount.end)
    anchor = starts.get(shift.end() if shift and shift[3] else amount.end + 1)
    word = (shift[0] if shift else "").strip().lower()
    # "3 nights from Friday" is a stay that begins on Friday, but "a week from Friday" is a day.
    is_stay = word in ("from", "on", "") and unit.symbol in ("days", "nights")
    is_from_today = anchor and text[anchor.start : anchor.end].lower() in ("today", "tomorrow")
    is_inside = text[max(0, amount.start - 4) : amount.start].lower() in ("in ", " in ")
    start, end, origins = amount.start, amount.end, [calendar.today]
    if word in ("ago", "back", "from now", "hence") and shift:
        end = shift.end()
    elif anchor and ((word == "from" and is_from_today) if is_stay else (word or is_from_today)):
        end, origins = anchor.end, [first for first, last in anchor.readings if first == last]
    elif not is_inside:
        return
    sign = -1 if word in ("ago", "back", "before") else 1
    counts = {int(count), -int(-count)}
    days = {day for origin in origins for n in counts for day in _moved(origin, sign * n, name)}
    if word == "from" and anchor and not is_inside:  # it may as well be a stay that begins then
        days |= set(origins) if re.search(r"\bfor $", text[max(0, start - 5) : start]) else set()
    if days:
        yield DateMention(start - 3 * is_inside, end, tuple((day, day) for day in sorted(days)))


def _moved(origin: date, count: int, unit: str) -> list[date]:
    if unit == "days":
        with suppress(OverflowError):
            return [origin + timedelta(count)]
        return []
    phrase = f"in {count} months" if count >= 0 else f"{-count} months ago"
    moment = _relative_parser(origin).get_date_data(phrase).date_obj if abs(count) < 2400 else None
    return [moment.date()] if moment else []


@lru_cache(maxsize=8)
def _relative_parser(origin: date) -> Any:
    from dateparser.date import DateDataParser  # type: ignore[import-untyped]

    settings = {"RELATIVE_BASE": datetime.combine(origin, time(12)), "PARSERS": ["relative-time"]}
    return DateDataParser(languages=["en"], settings=settings)


def _in_context(text: str, mention: DateMention, earliest: int) -> DateMention:
    before = text[max(earliest, mention.start - 24) : mention.start]
    if match := _DAY_OFF.search(before):  # "the day after tomorrow"
        offset = (7 if match[1].lower() == "week" else 1) * (
            1 if match[2].lower() == "after" else -1
        )
        with suppress(OverflowError):
            edges = [days[offset > 0] for days in mention.readings]
            near = 1 if offset > 0 else -1
            spans = [sorted((e + timedelta(near), e + timedelta(offset))) for e in edges]
            readings = tuple((first, last) for first, last in spans)
            return DateMention(mention.start - len(match[0]), mention.end, readings)
    return replace(mention, is_bound=bool(_BOUND.search(before)))
