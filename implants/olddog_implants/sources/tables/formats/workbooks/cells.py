"""A workbook's value and its format code, as text. No digit is lost, even if it is hidden."""

import datetime
import math
import re
import unicodedata
from decimal import Decimal
from functools import lru_cache
from typing import Literal, NamedTuple

from ..floats import marked_if_rounded, meant
from ..frames import duration_text
from .format_codes import DIGITS, Section, Token, section_for, sections_of

Value = str | bool | int | float | datetime.datetime | datetime.timedelta
# A unit only accompanies its number. A mask or a label makes a name of it, a rule adds an
# operator to it, and a word takes its place.
Dress = Literal["none", "unit", "mask", "label", "rule", "word"]

_OPERATOR = re.compile(
    r"[<>≤≥=≠+±~…]|\.\.|^-|-$|\b(and|or|to|up|over|under|above|below|more|less|from|until|"
    r"least|most|max|plus|not)\b",
    re.IGNORECASE,
)
_CURRENCY_LETTERS = re.compile(r"[A-Z]{3}|(kr|Rs|Rp|RM|R|S?Fr)\.?")
_SPACED_THOUSANDS = re.compile(r"#[# ,.']*[ ,.']##0")
_DASH = re.compile(r"\S{0,3} *[-–—] *\S{0,3}")
_SURELY_EXACT = 10**14
_SECONDS = {"h": 3600, "m": 60, "s": 1}


class Formatted(str):
    """A cell whose format adds to its value, or hides some. Its column chooses the reading.

    The text itself is what a header says, `bare` is the value alone, `seen` is for an answer,
    and `matched` is for an input. `hidden_by` is the format, if it hides anything.
    """

    bare: str
    seen: str
    matched: str
    dress: Dress
    unit: str
    hidden_by: str | None

    def __new__(
        cls,
        bare: str,
        dress: Dress = "none",
        seen: str | None = None,
        matched: str | None = None,
        unit: str = "",
        hidden_by: str | None = None,
    ) -> "Formatted":
        seen = seen or bare
        matched = matched or seen
        cell = super().__new__(cls, bare if dress == "unit" else matched)
        cell.bare, cell.seen, cell.matched = bare, seen, matched
        cell.dress, cell.unit, cell.hidden_by = dress, unit, hidden_by
        return cell


def cell_text(value: Value, code: str, decimal_mark: str) -> str:
    match value:
        case str():
            return _text(value, code) if "@" in code else value
        case bool():
            return "TRUE" if value else "FALSE"
        case datetime.datetime():
            return _date(value, code)
        case datetime.timedelta():
            return _time(value, code)
    if not abs(value) < math.inf:
        return "#NUM!"
    if sections_of(code)[0].is_time and abs(value) < datetime.timedelta.max.days:
        return _time(datetime.timedelta(days=value), code)
    return _number(value, code, decimal_mark)


def _text(text: str, code: str) -> str:
    section = sections_of(code)[-1]
    look = _look(section, negative=False)
    if "@" not in section.codes or look.dress == "none" or text.strip() in ("", "*"):
        return text
    return Formatted(text, look.dress, look.before + text + look.after, unit=look.unit)


def _date(moment: datetime.datetime, code: str) -> str:
    """In ISO form, whichever order the format has."""
    section = sections_of(code)[0]
    has_time = moment.time() != datetime.time()
    text = str(moment) if has_time else moment.date().isoformat()
    has_day = any(token.code in ("d", "dd") for token in section.tokens)
    is_whole = has_day and "y" in section.letters and ("h" in section.letters or not has_time)
    return text if is_whole or not section.letters else Formatted(text, hidden_by=code)


def _time(time: datetime.timedelta, code: str) -> str:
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


class _Look(NamedTuple):
    """What a section puts around and among a number's digits. Signs and `%` are not counted."""

    dress: Dress
    before: str
    after: str
    unit: str
    whole: tuple[Token, ...]
    zeros: int
    places: int
    scale: int  # trailing commas divide by a thousand each, and % multiplies by a hundred


@lru_cache(1024)
def _look(section: Section, *, negative: bool) -> _Look:
    before, spelling, after = section.parts
    point = next((at for at, token in enumerate(spelling) if token.code == "."), len(spelling))
    whole = spelling[:point]
    pattern = "".join(token.text or token.code for token in whole)
    is_mask = section.places is not None and any(token.text or token.code == "/" for token in whole)
    is_mask = is_mask and not _SPACED_THOUSANDS.fullmatch(pattern)
    if spelling and not is_mask:
        signs = re.compile(r"[-−()]" if negative else r"^\+(?!/)")
        before = signs.sub("", before).lstrip()
        after = signs.sub("", after).rstrip() if negative else after
    zeros = sum(token.code == "0" for token in whole)
    commas = re.search(r"[0#?](,+)(?![,0#?])", section.codes)
    unit = (before + (after.replace("%", "") if "%" in section.codes else after)).strip()
    dress: Dress = "unit"
    if not spelling:
        dress = "word"
    elif is_mask:
        dress = "mask"
    elif not unit:
        dress = "none"
    elif _OPERATOR.search(after) or _OPERATOR.search(before.rstrip("-") or before):
        dress = "rule"
    elif before and not _is_currency(before.strip(), section, zeros):
        dress = "mask" if zeros > 1 else "label"
    places = re.search(r"\.(0+)(?![0#]*e)", section.codes)
    scale = 2 * ("%" in section.codes) - 3 * len(commas[1] if commas else "")
    return _Look(dress, before, after, unit, whole, zeros, len(places[1]) if places else 0, scale)


def _is_currency(text: str, section: Section, zeros: int) -> bool:
    return (
        any(token.is_currency for token in section.tokens)
        or any(unicodedata.category(character) == "Sc" for character in text)
        or (zeros < 2 and bool(_CURRENCY_LETTERS.fullmatch(text)))
    )


@lru_cache(4096, typed=True)
def _number(value: float, code: str, mark: str) -> str:
    if code == "General" and abs(value) < _SURELY_EXACT and value == int(value):
        return str(int(value))
    sections = sections_of(code)
    number = meant(value, shown_places=sections[0].places) + 0  # adding drops the sign of -0
    section = section_for(number, sections)
    before, _, after = section.parts
    is_dash = _DASH.fullmatch(before + after) and "0" not in section.codes
    if is_dash and not number:
        section = sections[0]  # an accountant's dash is 0, and must not match anything
    look = _look(section, negative=number < 0 and section is not sections[0])
    bare = marked_if_rounded(_bare(number, sections[0]).replace(".", mark), number)
    if look.dress == "word":
        word = look.before.strip()
        dress: Dress = "rule" if re.search("[0-9]", word) and _OPERATOR.search(word) else "word"
        return Formatted(bare, dress, word) if word else Formatted(bare, hidden_by=code)
    hidden_by = (
        code if look.scale < 0 or _hides_digits(number.scaleb(look.scale), section) else None
    )
    if look.dress == "none" or look.scale < 0 or (look.dress == "mask" and number < 0):
        return Formatted(bare, hidden_by=hidden_by) if hidden_by else bare
    whole, fraction = _digits(abs(number).scaleb(look.scale), look.places)
    fraction = mark + fraction if fraction else ""
    plain = _masked(whole, look.whole) if look.dress == "mask" else whole.zfill(look.zeros)
    has_commas = look.dress != "mask" and any(token.code == "," for token in look.whole)
    grouped = f"{int(whole):,}".replace(",", "." if mark == "," else ",") if has_commas else plain
    sign = "-" * (number < 0)
    seen_start = sign + look.before if look.dress == "unit" else look.before + sign
    seen = seen_start + grouped + fraction + look.after
    matched = seen_start + plain + fraction + look.after
    unit = _look(section_for(Decimal(2), sections), negative=False).unit
    return Formatted(bare, look.dress, seen, matched, unit or look.unit, hidden_by)


def _bare(number: Decimal, section: Section) -> str:
    """With the zeros and the percent sign that its format adds."""
    percent = "%" if "%" in section.codes else ""
    look = _look(section, negative=False)
    whole, fraction = _digits(number.scaleb(2) if percent else number, look.places)
    if number >= 0 and not section.codes.strip("0"):
        whole = whole.zfill(look.zeros)
    return f"{whole}.{fraction}{percent}" if fraction else whole + percent


def _digits(number: Decimal, places: int) -> tuple[str, str]:
    whole, _, fraction = f"{number:f}".partition(".")
    return whole, fraction.rstrip("0").ljust(places, "0")


def _hides_digits(number: Decimal, section: Section) -> bool:
    if section.places is not None:
        return len(_digits(number, 0)[1]) > section.places
    if mantissa := re.search(r"([0#]*)\.?([0#]*)e[+-]", section.codes):
        return len(number.normalize().as_tuple().digits) > len(mantissa[1] + mantissa[2])
    return False


def _masked(digits: str, mask: tuple[Token, ...]) -> str:
    """Filled from the right. The first place takes whatever digits are left."""
    left, parts = list(digits.lstrip("0")), []
    first = next((at for at, token in enumerate(mask) if token.code in DIGITS), None)
    for at, (code, text, _) in reversed(list(enumerate(mask))):
        if code not in DIGITS:
            parts.append(text or code.strip(","))
        elif left:
            parts.append("".join(left) if at == first else left.pop())
        elif code == "0":
            parts.append("0")
    return "".join(reversed(parts))
