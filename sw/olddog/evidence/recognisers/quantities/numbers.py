"""One number in digits or in words, with its fraction and its multiplier."""

import re
import unicodedata
from decimal import Context
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from ..words import FUNCTION_WORDS

# Decimals are rounded to 28 digits by default, and a number of 128 bits has 39.
EXACT = Context(prec=100)

_ONES = "one|two|three|four|five|six|seven|eight|nine"
_TEENS = "ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen"
_TENS = "(?:twen|thir|fou?r|fif|six|seven|eigh|nine)t"
_FIRSTS = "first|second|third|fourth|fifth|sixth|seventh|eighth|ninth"
_TWO_DIGITS = rf"(?:{_TENS}y(?:[ -]?(?:{_ONES}))?|{_TEENS})\b"
ORDINAL_WORD = (
    rf"(?:(?:{_TENS}y[ -])?(?:{_FIRSTS})|{_TENS}ieth|tenth|eleventh|twelfth|[a-z]{{3,5}}teenth)\b"
)
VULGAR_FRACTIONS = "¼½¾⅐-⅞"

_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000, "grand": 1000, "k": 1000}
_SCALES |= {"lakh": 10**5, "million": 10**6, "mil": 10**6, "mn": 10**6, "mio": 10**6}
_SCALES |= {"crore": 10**7, "billion": 10**9, "bn": 10**9, "trillion": 10**12}
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "eighth": 8, "tenth": 10}
_IDIOMS = {"once": 1, "twice": 2, "couple": 2, "pair": 2}

_SCALE = re.compile(rf"[ -]?({'|'.join(_SCALES)})s?\b", re.I)
_PART = rf"(?:(an?|{_ONES})[ -](?=\w)|(?=half|quarter))({'|'.join(_PARTS)})s?\b"
_PART_WORDS = re.compile(_PART, re.I)
_AND_A_PART = re.compile(rf"[ -](?:and|&)[ -]{_PART}", re.I)
_OF_A = re.compile(r"(?: of)?(?: an?\b)?", re.I)
_CARDINAL = re.compile(rf"{_TWO_DIGITS}|(?:{_ONES}|zero|nought)\b", re.I)
_SPOKEN_PAIR = re.compile(rf" ({_TWO_DIGITS})(?!-)", re.I)
_POINT = re.compile(rf" ?point((?: (?:{_TWO_DIGITS}|(?:{_ONES}|zero|oh)\b)){{1,9}})", re.I)
_DECIMAL = re.compile(rf"{_TWO_DIGITS}|\w+", re.I)
_ORDINAL = re.compile(ORDINAL_WORD, re.I)
_IDIOM = re.compile(r"(?:a )?(couple|pair)\b(?: of\b)?|(once|twice)(?= (?:an?|per|every) )", re.I)
_VAGUE = re.compile(r"(?:a few|few|several|many)\b|(?=(?:dozen|hundred|thousand|million)s)", re.I)
_ARTICLE = re.compile(r"an?(?= )|(?=hundred|thousand|million|dozen)", re.I)
_NUMERAL = re.compile(
    r"[1-9]\d{0,2}(?:[ \u00a0\u202f\u2009'’]\d{3}(?![\d/])){1,16}(?:[.,]\d{1,9})?"
    r"|\d{1,60}(?:[.,]\d{1,24}){0,16}|\.\d{1,24}"
)
_FRACTION = re.compile(
    r"(?:(\d{1,9})(?:[ -]| and )??)??"
    rf"(?:(?<!\d)(\d\d?)[/⁄](\d\d?)(?![\d/])|([{VULGAR_FRACTIONS}]))"
)
_SUFFIX = re.compile(r"(?:(?<=1\d)th|(?<!11)(?<=1)st(?! ?\d+ ?lb)|nd|rd|th)\b", re.I)
_PLURAL = re.compile(r" ([a-z]+[a-rt-z]s|people|children)\b", re.I)
_SHORT_WORD = re.compile(r" ?[a-z]{1,5}\b", re.I)
_JOINT = re.compile(r" and |[ -]", re.I)
# A number begins with one of these.
NUMBER_OPENINGS = (
    _FRACTION,
    _PART_WORDS,
    _ORDINAL,
    _NUMERAL,
    _CARDINAL,
    _POINT,
    _IDIOM,
    _VAGUE,
    _ARTICLE,
)


class Number(NamedTuple):
    end: int
    values: tuple[Fraction, ...]
    is_word: bool = False
    is_ordinal: bool = False
    is_vague: bool = False
    is_article: bool = False


def number_at(text: str, start: int, locale: str | None = None) -> Number | None:
    number = _scaled(text, start, locale, below=10**15)
    return None if number and number.is_vague and number.is_article else number


def part_after(text: str, start: int) -> tuple[Fraction, int]:
    """The value of an "and a half" at `start`, or zero, and where it ends."""
    match = _AND_A_PART.match(text, start)
    return (_part(match), match.end()) if match else (Fraction(0), start)


def is_plural_at(text: str, start: int) -> bool:
    """Whether a number that ends here counts things, as in "2 adults"."""
    match = _PLURAL.match(text, start)
    return match is not None and match[1].lower() not in FUNCTION_WORDS


@lru_cache(maxsize=512)
def word_value(words: str) -> int | None:
    """Of a cardinal or an ordinal in words."""
    from text_to_num import alpha2digit  # type: ignore[import-untyped]

    spaced = re.sub(rf"(?<=ty)-?(?={_ONES}|{_FIRSTS})", " ", words.lower())
    spaced = {"oh": "zero", "nought": "zero"}.get(spaced, spaced)
    match = re.fullmatch(r"(\d+)(?:st|nd|rd|th)?", alpha2digit(spaced, "en", threshold=0))
    return int(match[1]) if match else {"second": 2}.get(spaced)


@lru_cache(maxsize=64)
def parse_locale(locale: str | None) -> Any:
    """Babel's locale, or None for one that it does not know, which then settles nothing."""
    from babel import Locale, UnknownLocaleError

    try:
        return Locale.parse(locale.replace("-", "_")) if locale else None
    except (UnknownLocaleError, ValueError):
        return None


def _scaled(text: str, start: int, locale: str | None, below: int) -> Number | None:
    """A number with those of its multipliers that are less than `below`."""
    number = _unscaled(text, start, locale)
    scale = 1
    while number and not number.is_ordinal and (match := _SCALE.match(text, number.end)):
        if not scale < _SCALES[match[1].lower()] < below:
            break
        if number.is_article and len(match[1]) < 3:
            break
        scale = _SCALES[match[1].lower()]
        part, end = part_after(text, match.end())
        rest = Fraction(0)
        if not part and scale >= 100 and len(match[1]) > 3:
            rest, end = _remainder(text, end, locale, scale)
        values = tuple((value + part) * scale + rest for value in number.values)
        number = Number(end, values, is_vague=number.is_vague)
    return number


def _remainder(text: str, start: int, locale: str | None, scale: int) -> tuple[Fraction, int]:
    """The "and five" of "a hundred and five"."""
    joint = _JOINT.match(text, start)
    rest = _scaled(text, joint.end(), locale, below=scale) if joint else None
    if not joint or not rest or rest.is_article or rest.is_ordinal or rest.is_vague:
        return Fraction(0), start
    following = _SCALE.match(text, rest.end)
    # "Two hundred and three hundred" are two numbers, but "two hundred and three thousand" is one.
    is_another = following and (scale > 100 or _SCALES[following[1].lower()] == scale)
    is_digits = text[joint.end()].isdigit() and (joint[0] != " " or rest.values[0] < 100)
    if is_another or is_digits or not 1 <= rest.values[0] < scale:
        return Fraction(0), start
    return rest.values[0], rest.end


def _unscaled(text: str, start: int, locale: str | None) -> Number | None:
    if (match := _FRACTION.match(text, start)) and (value := _fraction(match)):
        return Number(_whole_of(text, match.end()), (value,))
    if match := _PART_WORDS.match(text, start):
        is_word = (match[1] or "a").lower() in ("a", "an")
        return Number(_whole_of(text, match.end()), (_part(match),), is_word=is_word)
    if (match := _ORDINAL.match(text, start)) and (place := word_value(match[0])):
        return Number(match.end(), (Fraction(place),), is_word=place < 3, is_ordinal=True)
    if number := _digits(text, start, locale) or _words(text, start):
        part, end = part_after(text, number.end)
        return Number(end, tuple(value + part for value in number.values)) if part else number
    if match := _IDIOM.match(text, start):
        count = _IDIOMS[(match[1] or match[2]).lower()]
        return Number(match.end(), (Fraction(count),), is_word=bool(match[1]))
    if match := _VAGUE.match(text, start):
        return Number(match.end(), (Fraction(3),), is_vague=True, is_article=True)
    if match := _ARTICLE.match(text, start):
        return Number(match.end(), (Fraction(1),), is_article=True)
    return None


def _whole_of(text: str, end: int) -> int:
    """Passes over the "of a" in "a quarter of a million"."""
    match = _OF_A.match(text, end)
    return match.end() if match else end


def _part(match: re.Match[str]) -> Fraction:
    return Fraction(word_value(match[1] or "one") or 1, _PARTS[match[2].lower()])


def _fraction(match: re.Match[str]) -> Fraction | None:
    whole, above, below, glyph = match.groups()
    if glyph:
        return int(whole or 0) + Fraction(unicodedata.numeric(glyph)).limit_denominator(10)
    if above[0] == "0" or below[0] == "0" or int(above) >= int(below):
        return None
    is_usual = int(below) in (2, 3, 4, 5, 8, 10, 16, 32, 64)
    return int(whole or 0) + Fraction(int(above), int(below)) if is_usual else None


def _words(text: str, start: int) -> Number | None:
    match = _CARDINAL.match(text, start)
    whole = (word_value(match[0]) or 0) if match else 0
    if point := _POINT.match(text, match.end() if match else start):
        digits = "".join(str(word_value(m[0])) for m in _DECIMAL.finditer(point[1]))
        return Number(point.end(), (Fraction(f"{whole}.{digits}"),))
    if not match:
        return None
    if whole and (pair := _SPOKEN_PAIR.match(text, match.end())):
        # "Twenty twenty" is a year, but "two fifty" may be 250 or 2.50.
        value = Fraction(whole * 100 + (word_value(pair[1]) or 0))
        return Number(pair.end(), (value,) if whole in (19, 20) else (value / 100, value))
    return Number(match.end(), (Fraction(whole),), is_word=whole == 1)


def _digits(text: str, start: int, locale: str | None) -> Number | None:
    if not (match := _NUMERAL.match(text, start)):
        return None
    if re.fullmatch(r"\d+ \d+", match[0]) and _SCALE.match(text, match.end()):  # "age 45 120k"
        first = match[0].split()[0]
        return Number(start + len(first), (Fraction(first),))
    values, end = _readings(re.sub(r"[^\d.,]", "", match[0]), locale), match.end()
    if text.startswith(",-", end):  # "2.150,-" has no cents
        values = values[-1:]
    if not values or re.fullmatch(r"\d,", text[max(0, start - 2) : start]):  # a list: "1,2,3"
        first = match[0].partition(",")[0]
        values, end = _readings(re.sub(r"[^\d.]", "", first), locale), start + len(first)
    if suffix := _SUFFIX.match(text, end):
        return Number(suffix.end(), values, is_ordinal=True) if values else None
    if re.fullmatch(r"\d\d? [1-9]\d\d", match[0]):
        unit = _SHORT_WORD.match(text, end)
        if unit and is_plural_at(text, unit.end()):  # "2 500 g bags"
            values = (Fraction(match[0][-3:]), *values)
    return Number(end, values) if values else None


def _readings(numeral: str, locale: str | None) -> tuple[Fraction, ...]:
    values = {}
    for point, group in (".,", ",."):
        whole, _, decimals = numeral.partition(point)
        grouped = rf"\d*|[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}"
        is_list = point == "," and len(decimals) > 3 and whole != "0"
        if re.fullmatch(grouped, whole) and re.fullmatch(r"\d*", decimals) and not is_list:
            values[point] = Fraction(f"{whole.replace(group, '') or 0}.{decimals or 0}")
    if len(set(values.values())) == 2:
        usual = _decimal_mark(locale)
        if usual == "." or (usual is None and "," in numeral):
            return (values["."],)
        if usual == "," and "." in numeral:
            return (values[","],)
    return tuple(sorted(set(values.values())))


def _decimal_mark(locale: str | None) -> str | None:
    from babel.numbers import get_decimal_symbol

    known = parse_locale(locale)
    return get_decimal_symbol(known) if known else None
