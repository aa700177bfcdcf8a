"""The ways to write a date, and the days that each can mean."""

import re
from calendar import monthrange
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache, lru_cache

from .quantities.numbers import ORDINAL_WORD, is_plural_at, parse_locale, word_value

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
_NO_NEAR_DAY = re.compile(
    r"\b(?:every|each|any|first|second|third|fourth|\d(?:st|nd|rd|th)|good|black|easter|cyber) $",
    re.I,
)
_OF_A_MONTH = re.compile(
    r" (?:of|in) (?:the month|jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec)", re.I
)
_UNTIL = re.compile(rf"(?:{_TO})(?:{_DAY} (?:of )?)?([a-z]{{3,9}})(?: {_DAY})?,? (\d{{4}})\b", re.I)


@dataclass(frozen=True)
class Calendar:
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
        month = calendar_names("months")[match["month"].lower()]
        readings = self._dated(match, month, _day(match["day"]))
        if match["other"]:
            others = self._dated(match, month, _day(match["other"]))
            if re.search("or|and|&", match["to"], re.I):
                return readings + others
            pairs = ((a, b) for a, _ in readings for b, _ in others if a.year == b.year)
            return [(a, b) for a, b in pairs if a <= b] or readings + others
        if match["weekday"]:
            weekday = calendar_names("days")[match["weekday"].lower()]
            return [days for days in readings if days[0].weekday() == weekday]
        return readings

    def month(self, match: Match) -> list[Days] | None:
        name, which = match["month"], (match["which"] or "").lower()
        month = calendar_names("months")[name.lower()]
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
        if _NO_NEAR_DAY.search(_before(match)) or _OF_A_MONTH.match(*_after(match)):
            return None
        in_week = calendar_names("days")[name] - self.today.weekday()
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
            return whole_year(self.today.year + step)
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
        until = _UNTIL.match(*_after(match))  # "1 May to 5 June 2026"
        if until and (last_month := calendar_names("months").get(until[1].lower())):
            return _days(int(until[2]) - (month > last_month), month, day)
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
def forms() -> list[tuple[re.Pattern[str], Callable[[Calendar, Match], list[Days] | None]]]:
    months, days = (
        "|".join(sorted(calendar_names(n), key=len, reverse=True)) for n in ("months", "days")
    )
    month = rf"(?P<month>{months})(?![a-z])(?:\.(?= ?['’\d]))?"
    weekday = rf"(?:(?P<weekday>{days})\.?,? )?"
    day = rf"(?:the )?(?P<day>{_DAY})(?:(?P<to>{_TO})(?P<other>{_DAY}))?"
    which = "(?P<which>last|this|next)"
    apart, ends = r"(?<!\d[-/.])", r"(?![^\WT]|[-/.]\d)"
    year = r"(?P<year>(?:1[89]|2[01])\d\d)"
    holidays = r"(?:christmas|xmas|new year['’]?s?) (?:day|eve)|boxing day"
    readers: dict[str, Callable[[Calendar, Match], list[Days] | None]] = {
        rf"{apart}{year}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?){ends}": Calendar.iso,
        rf"{apart}{year}-(?P<month>\d\d)(?P<day>){ends}": Calendar.iso,
        rf"{apart}(?P<month>\d\d?)/{year}(?P<day>){ends}": Calendar.iso,
        rf"{apart}(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark)"
        rf"(?P<year>\d{{4}}|\d\d){ends}": Calendar.numeric,
        rf"{apart}(?P<first>\d\d?)/(?P<second>\d\d?)(?P<year>){ends}": Calendar.numeric,
        rf"{apart}{weekday}{day}(?: of |\.? |[-/]|){month}{_YEAR}?": Calendar.day_and_month,
        rf"{weekday}{month}[ /-]?{day}{_YEAR}?(?!\w)": Calendar.day_and_month,
        rf"(?:{which} )?{month}{_YEAR}?(?!\w)": Calendar.month,
        rf"the (?P<day>\d\d?(?:st|nd|rd|th))(?: of {which} month)?\b": Calendar.day_of_month,
        rf"(?:{which} )?(?P<name>{holidays}){_YEAR}?": Calendar.holiday,
        r"(?:today|tonight|this (?:morning|afternoon|evening)|tomm?orr?ow|tmrw|yesterday"
        r"|(?<!the )last night)\b": Calendar.near_day,
        r"(?:(?P<week_first>last|this|next) week,? (?:on )?)?"
        rf"(?:(?P<which>last|this coming|this|next|coming) )?(?P<weekday>{days})\b"
        r"(?: (?:of )?(?P<week>last|this|next) week\b)?": Calendar.weekday,
        rf"(?<!the )(?P<twice>){which} (?P<name>weekend|week|month|year)\b": Calendar.period,
        r"(?:the )?(?P<name>weekend|week|month|year) (?P<twice>before|after) "
        r"(?P<which>last|next)\b(?! \w+day| week| month| year)": Calendar.period,
    }
    return [
        (re.compile(rf"(?<![^\W_]){form}", re.I | re.A), read) for form, read in readers.items()
    ]


@cache
def calendar_names(kind: str) -> dict[str, int]:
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


def whole_year(year: int) -> list[Days]:
    return [(date(year, 1, 1), date(year, 12, 31))]


def _shifted(days: Days, offset: int) -> Days:
    return days[0] + timedelta(offset), days[1] + timedelta(offset)
