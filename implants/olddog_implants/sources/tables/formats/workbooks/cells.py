"""A workbook's value and its format code, as text. No digit is lost, even if it is hidden."""

import datetime
import math
import re
import unicodedata
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from ..floats import marked_if_rounded, meant
from .format_codes import DIGITS, Section, Token, section_for, sections_of
from .formatted import Dress, Formatted
from .moments import date_text, time_text

Value = str | bool | int | float | datetime.datetime | datetime.timedelta
_OPERATOR = re.compile(
    r"[<>≤≥=≠+±~…]|\.\.|^-|-$|\b(and|or|to|up|over|under|above|below|more|less|from|until|"
    r"least|most|max|plus|not)\b",
    re.IGNORECASE,
)
_CURRENCY_LETTERS = re.compile(r"[A-Z]{3}|(kr|Rs|Rp|RM|R|S?Fr)\.?")
_SPACED_THOUSANDS = re.compile(r"#[# ,.']*[ ,.']##0")
_DASH = re.compile(r"\S{0,3} *[-–—] *\S{0,3}")
_SURELY_EXACT = 10**14


def cell_text(value: Value, code: str, decimal_mark: str) -> str:
    match value:
        case str():
            return _text(value, code) if "@" in code else value
        case bool():
            return "TRUE" if value else "FALSE"
        case datetime.datetime():
            return date_text(value, code)
        case datetime.timedelta():
            return time_text(value, code)
    if not abs(value) < math.inf:
        return "#NUM!"
    if sections_of(code)[0].is_time and abs(value) < datetime.timedelta.max.days:
        return time_text(datetime.timedelta(days=value), code)
    return _number(value, code, decimal_mark)


def _text(text: str, code: str) -> str:
    section = sections_of(code)[-1]
    look = _look(section, negative=False)
    if "@" not in section.codes or look.dress == "none" or text.strip() in ("", "*"):
        return text
    return Formatted(text, look.dress, look.before + text + look.after, unit=look.unit)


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
