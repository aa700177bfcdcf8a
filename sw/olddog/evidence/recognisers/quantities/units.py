"""The unit and the period that a table's field is measured in."""

import re

from olddog_implants.support.unit_names import (
    WORDLIKE_CURRENCIES,
    Unit,
    units_at,
    units_named,
)

from ..words import header_words

__all__ = ["Unit", "holds_money", "measures", "parse_unit", "period_of", "unit_of"]

_MEASURES = {
    "mass": "weight weighs mass load payload dose",
    "length": "length width height depth distance diameter radius size thickness altitude girth",
    "area": "area size",
    "volume": "volume capacity",
    "time": "duration time delay wait length term timeout interval elapsed age",
    "temperature": "temperature temp",
    "power": "power",
    "voltage": "voltage",
    "pressure": "pressure",
    "money": "amount price cost fee income salary value spend total balance budget pay revenue",
}
# In a header these are units only beside a word for what they measure, as single letters are.
_WORDLIKE = re.compile(
    r"in|ins|min|sec|second|minute|hour|hr|day|night|week|month|mo|year|yr|st|stone|bar|foot|yard"
    r"|meter|degree|gig|meg|amp|ha|cc|ma|ms|won|rand|dong|kip|php|amd|buck|yo|[a-z]"
)
_SYMBOLS = ("m", "g", "l", "t", "h", "w", "v", "ha", "cc", "mins", "hr", "sec")
# These also end `score_min`, `check_in` and `mini_bar`, so the description must name the unit.
_NAMED_IN_FULL = {"min": r"\bmin(?:ute|s\b)", "in": r"\binch", "bar": r"\bin bar\b|\bpressure"}
_PERIOD_WORDS = {"annual": "year", "annually": "year", "annum": "year", "yearly": "year"}
_PERIOD_WORDS |= {"monthly": "month", "weekly": "week", "daily": "day", "hourly": "hour"}
_PER = re.compile(r"(?:\b(?:per|a|each) |/ ?)(year|yr|month|mo|week|wk|day|hour|hr)\b")
_SHORT_PERIODS = {"yr": "year", "mo": "month", "wk": "week", "hr": "hour"}


def parse_unit(text: str) -> Unit | None:
    """By itself, "pounds" is a mass."""
    return next(iter(units_named(text.strip().rstrip("."))), None)


def unit_of(field_name: str, description: str = "") -> Unit | None:
    words = header_words(field_name)
    units = _marked(field_name) or _in_header(words) or _described(words, description)
    if not units:
        return parse_unit("years") if "age" in words else _confirmed_ending(words, description)
    return next((unit for unit in units if _is_measured(unit, words)), units[-1])


def period_of(field_name: str) -> str | None:
    words = header_words(field_name.replace("/", " per "))
    if match := _PER.search(" ".join(words)):
        return _SHORT_PERIODS.get(match[1], match[1])
    return next((_PERIOD_WORDS[word] for word in words if word in _PERIOD_WORDS), None)


def _is_measured(unit: Unit, words: list[str]) -> bool:
    return not set(words).isdisjoint(_MEASURES.get(unit.kind, "").split())


def _marked(name: str) -> tuple[Unit, ...]:
    """A unit in brackets, or a sign such as % or €."""
    for match in re.finditer(r"[(\[](?:in )?([^()\[\]]+)[)\]]|([%$€£¥₹]|°[CF]?)", name):
        spelling = (match[1] or match[2]).strip()
        is_doubtful = spelling.lower() in ("min", "year", "month", "day", "week", "hour")
        if name[match.start() - 1 : match.start()].isalpha() and spelling == "s":  # "item(s)"
            continue
        if not is_doubtful and (units := units_named(spelling)):
            return units
    return ()


def _in_header(words: list[str]) -> tuple[Unit, ...]:
    # What follows "per" is not the field's unit: `price_per_kg` is no mass.
    last = words.index("per") if "per" in words else len(words)
    spans = [(i, i + n) for n in (3, 2, 1) for i in reversed(range(last)) if i + n <= len(words)]
    for start, end in spans:
        for spelling in dict.fromkeys(joint.join(words[start:end]) for joint in (" ", "/", "")):
            units = units_named(spelling)
            if not units or spelling in WORDLIKE_CURRENCIES:
                continue
            if not _WORDLIKE.fullmatch(spelling):
                return units
            if end == last and _is_measured(units[0], words):
                return units
            # A symbol that ends a longer name is a unit, whatever is measured.
            if start and end == last and spelling in _SYMBOLS and not holds_money(" ".join(words)):
                return units
    return ()


def _confirmed_ending(words: list[str], description: str) -> Unit | None:
    in_full = _NAMED_IN_FULL.get(words[-1]) if words[1:] else None
    return parse_unit(words[-1]) if in_full and re.search(in_full, description, re.I) else None


def _described(words: list[str], description: str) -> tuple[Unit, ...]:
    """As in "annual income in dollars", "weight of the parcel in kg" or "weight (kg)"."""
    for name in (words, words[-1:]) if words else ():
        phrase = r"[\s_-]+".join(map(re.escape, name))
        tie = (
            r"(?: of (?:the|an?|its|each|one) \w+| (?!and|or)\w+)?"
            r",?(?: is| are)?(?: measured| given)? in | \("
        )
        for match in re.finditer(rf"\b{phrase}s?(?:{tie})(?:whole )?", description, re.I):
            units, end = units_at(description, match.end())
            spelling = description[match.end() : end].lower()
            is_word = spelling in WORDLIKE_CURRENCIES or _WORDLIKE.fullmatch(spelling)
            if units and (not is_word or _is_measured(units[0], words)):
                return units
    return ()


def measures(field_name: str, unit: Unit) -> bool:
    """Whether the name is a word for what the unit measures, or ends in the unit."""
    words = header_words(field_name)
    return _is_measured(unit, words) or any(unit in units_named(word) for word in words[-1:])


def holds_money(field_name: str) -> bool:
    return not set(header_words(field_name)).isdisjoint(_MEASURES["money"].split())
