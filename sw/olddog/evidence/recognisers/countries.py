"""Recognise a column of countries, and the countries that a message mentions."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from string import ascii_lowercase
from typing import Literal, NamedTuple

from .country_index import (
    TOKEN,
    Entry,
    Key,
    english,
    index,
    key_of,
    shortenings,
    spellings,
    squeeze,
    token_key,
)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# The word list holds proper nouns too, so it cannot tell these from "france".
_NOUNS = _words("""turkey china chile guinea jersey reunion polish danish english kiwi kiwis pole
    poles swede swedes cayman caymans emirates lima muscat wellington curacao""")
_FIRST_NAMES = _words("""jordan georgia chad finn dane scot sofia virginia alberta santiago
    regina""")
# Codes that are words, though too rare to be told from "de" and "se" by their frequency.
_RARE_WORDS = _words("ad ax bi eh er hm im ma pa re um ye")
_UNITS = _words("kg lb gb cm ml mm km mg gm tl ms kw cl gr lt ltu pt mt sm am pm")
_ABBREVIATIONS = (_UNITS - _words("gr lt ltu pt mt cl am")) | _words(
    "tv id vat ai cv cd pr ps mr st sr eg cc bbq sms gps faq atm mac cod png tm nb"
)
_LABELS = _words("""country countries destination dest origin nationality citizenship passport
    residence""")
_DIRECTIONS = _words("to from into via in visit visiting")
_CUES = _LABELS | _DIRECTIONS | _words("for of at through")
_AMOUNTS = _words("""one two three four five six seven eight nine ten eleven twelve fifteen twenty
    thirty forty fifty sixty hundred thousand half a many much few more extra per unlimited""")
_DATE = re.compile(r"\d[-/.]\d\d?[-/.]\d+$")
_JOINT = re.compile(r"[\s\-‐‑–_'’ʻ()]*")

_COUNTRY_FIELDS = _words("country countries nation nationality citizenship passport")
_OTHER_FIELDS = _words("""state states province language languages lang locale currency size
    cuisine unit units""")
_CATCH_ALLS = _words("""other others rest any all none default else elsewhere unknown world
    worldwide international domestic eu eea row europe""")
_MOST_NAMES = 2000


@dataclass(frozen=True)
class CountryMention:
    """Words that name a country. `codes` holds an alpha-2 code for each reading."""

    start: int
    end: int
    codes: tuple[str, ...]
    form: Literal["name", "code", "demonym", "place", "misspelled"]
    # It may as well be an ordinary word or a first name.
    is_word: bool


def countries_of(names: Collection[str], field_name: str) -> dict[str, str]:
    """The alpha-2 code of each name that is a country, or {} if the column is of something else.

    A name with two readings ("Congo") is left out, unless the column names the other as well.
    """
    label = set(key_of(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", field_name)))
    declared = bool(label & _COUNTRY_FIELDS)
    if len(names) > _MOST_NAMES or (label & _OTHER_FIELDS and not declared):
        return {}
    hinted = declared or bool(label & (_LABELS | {"to", "from"}))
    known = index()
    readings: dict[str, tuple[str, ...]] = {}
    misses = sure = spelled = 0
    for name in set(names):
        key = key_of(name)
        if key[:1] == ("the",) and key not in known.phrases:
            key = key[1:]
        bare = name.strip()
        entry = known.phrases.get(key)
        if code := "GR" if bare.upper() == "EL" else known.codes.get(bare.upper()):
            readings[name] = (code,)
            # In lower case, codes are more often languages or words.
            sure += bare.isupper() and bare.lower() not in _ABBREVIATIONS
        elif entry and entry.form == "name":
            readings[name] = entry.codes
            if key[0] not in _NOUNS and key[0] not in _FIRST_NAMES:
                sure += 1
                spelled += 1
        elif key and _CATCH_ALLS.isdisjoint(key):
            if bare.isalpha() and len(bare) <= 3 and not declared and _mostly_codes(names):
                return {}  # "TX" or "EN" shows that the codes are of another kind.
            misses += 1
    hits = len(readings)
    if declared:
        enough = hits * 2 >= misses
    elif hinted:
        enough = hits > misses or (spelled >= 3 and hits * 2 >= misses)
    else:
        enough = (sure > 0 and hits >= 3 and hits > misses) or (spelled >= 2 and not misses)
    if not enough:
        return {}
    taken = {codes[0] for codes in readings.values() if len(codes) == 1}
    left = {
        n: set(codes) - taken if len(codes) > 1 else set(codes) for n, codes in readings.items()
    }
    return {name: min(left[name]) for name in names if len(left.get(name, ())) == 1}


def _mostly_codes(names: Collection[str]) -> bool:
    return sum(len(name.strip()) <= 3 for name in names) * 2 > len(names)


class _Token(NamedTuple):
    start: int
    end: int
    text: str
    word: str
    gap: str  # What stands between it and the token before.


def find_countries(text: str) -> list[CountryMention]:
    """Every country that the text mentions, in order. The longest match wins."""
    tokens: list[_Token] = []
    end = 0
    for match in TOKEN.finditer(text):
        tokens.append(
            _Token(*match.span(), match[0], token_key(match[0]), text[end : match.start()])
        )
        end = match.end()
    # Units keep their case whatever the message's is.
    words = [t.text for t in tokens if t.text.isalpha() and t.word not in _UNITS]
    lower = sum(not word.isupper() for word in words)
    loud = [word for word in words if word.isupper()]
    capitals = not lower or sum(word not in index().codes for word in loud) > 2 * lower
    shouted = capitals and len(words) > 1

    mentions = []
    i = 0
    while i < len(tokens):
        token = tokens[i]
        length, entry = _phrase_at(tokens, i)
        if entry is None:
            if mention := _code_at(text, tokens, i, capitals, shouted):
                mentions.append(mention)
        elif entry.codes:
            last = tokens[i + length - 1]
            end = last.end
            if (len(last.text) == 1 and last.gap == "." and text[end : end + 1] == ".") or (
                "(" in text[token.start : end].rpartition(")")[2] and text[end : end + 1] == ")"
            ):
                end += 1
            opens = i == 0 or any(mark in token.gap for mark in ".!?\n")
            proper = token.text.istitle() and not opens
            is_word = length == 1 and (
                token.word in _FIRST_NAMES or (token.word in _NOUNS and not proper)
            )
            mentions.append(CountryMention(token.start, end, entry.codes, entry.form, is_word))
        i += max(length, 1)
    return mentions


def _phrase_at(tokens: list[_Token], first: int) -> tuple[int, Entry | None]:
    """The longest phrase that starts at a token, and its length."""
    known = index()
    best: tuple[int, Entry | None] = (0, None)
    paths: list[tuple[Key, float]] = [((), 0)]
    for i in range(first, len(tokens)):
        token = tokens[i]
        if i > first:
            # A full stop ends a name, unless it closes "St." or an initial.
            gap = token.gap.removeprefix(".") if len(tokens[i - 1].text) <= 2 else token.gap
            if not _JOINT.fullmatch(gap):
                break
        options = ((token.word, 0.0), *_corrections(token.word))
        paths = [
            ((*key, word), cost + more)
            for key, cost in paths
            for word, more in options
            if (*key, word) in known.prefixes
        ]
        if not paths:
            break
        ends = [(cost, known.phrases[key]) for key, cost in paths if key in known.phrases]
        if ends:
            least = min(cost for cost, _ in ends)
            nearest = [entry for cost, entry in ends if cost == least]
            if not least:
                best = (i - first + 1, nearest[0])
            elif len({entry.codes for entry in nearest}) == 1:
                best = (i - first + 1, Entry(nearest[0].codes, "misspelled"))
    return best


def _corrections(word: str) -> tuple[tuple[str, float], ...]:
    """The words of names that an unknown word may be a slip for, and how far off each is."""
    if not 6 <= len(word) <= 20 or not word.isalpha() or word in english():
        return ()
    return () if (word,) in index().phrases else _near(word)


@lru_cache(maxsize=4096)
def _near(word: str) -> tuple[tuple[str, float], ...]:
    short = squeeze(word)
    found = []
    for other in {w for part in shortenings(short) for w in spellings().get(part, ())}:
        edits = _distance(short, squeeze(other))
        # A short word, or another initial, leaves room for less.
        if edits <= (1 + (len(word) >= 9) if word[0] == other[0] else len(word) >= 9):
            found.append((other, min(_distance(word, other), edits + 0.5)))
    if found and _is_slip_for_common_word(word, {other for other, _ in found}):
        return ()
    return tuple(sorted(found))


def _is_slip_for_common_word(word: str, names: set[str]) -> bool:
    """Whether a likelier word is one edit away: "greeen" is no Greek."""
    edits = shortenings(word)
    for i in range(len(word) + 1):
        head, tail = word[:i], word[i:]
        edits.add(head + tail[1:2] + tail[:1] + tail[2:])
        edits.update(head + c + rest for c in ascii_lowercase for rest in (tail, tail[1:]))
    counts = english()
    return any(counts.get(w, 0) > 20_000 and (w,) not in index().phrases for w in edits - names)


def _distance(a: str, b: str) -> int:
    """The edits from one word to another, where a swap of neighbours is one."""
    rows = [list(range(len(b) + 1))]
    for i, x in enumerate(a):
        row = [i + 1]
        for j, y in enumerate(b):
            cost = min(row[j] + 1, rows[i][j + 1] + 1, rows[i][j] + (x != y))
            if i and j and x == b[j - 1] and y == a[i - 1]:
                cost = min(cost, rows[i - 1][j - 1] + 1)
            row.append(cost)
        rows.append(row)
    return rows[-1][-1]


def _code_at(
    text: str, tokens: list[_Token], i: int, capitals: bool, shouted: bool
) -> CountryMention | None:
    token = tokens[i]
    code = index().codes.get(token.text.upper())
    if code is None:
        return None
    word, upper, alone = token.text.lower(), token.text.isupper(), len(tokens) == 1
    before = tokens[i - 1].word if i else ""
    if (i and token.gap in ("'", "’", "@")) or (token.gap == "." and before and not upper):
        return None  # The end of "we've" or "shop.de".
    if any(mark in token.gap for mark in ".!?"):
        before = ""
    elif before == "is" and i > 1 and tokens[i - 2].word in _LABELS:
        before = tokens[i - 2].word
    counted = before[:1].isnumeric() and not token.gap.strip(" \t\xa0-")
    if counted:
        date = _DATE.search(text, max(0, tokens[i - 1].end - 12), tokens[i - 1].end)
        counted = before.isnumeric() and not date
    if word in _UNITS and (counted or before in _AMOUNTS):
        # "4 PT" may be pints or Portugal; and "a GB passport" counts nothing.
        after = tokens[i + 1].word if i + 1 < len(tokens) else ""
        if after not in _LABELS and (not upper or word in _ABBREVIATIONS or word == "am"):
            return None
    common = word in _RARE_WORDS or english().get(word, 0) > (100_000 if len(word) == 2 else 400)

    if word == "us" and before == "the":
        is_word = False
    elif word in _ABBREVIATIONS and word != "gb":
        is_word = before not in _LABELS or not upper
        directed = (
            before in _DIRECTIONS and word != "vat" and (word not in _UNITS or before != "in")
        )
        if not (before in _LABELS or (upper and (alone or directed))) or (common and not upper):
            return None
    elif not upper:
        if common:
            return None
        is_word = True
    elif common and capitals:
        if shouted and before not in _CUES:
            return None
        is_word = True
    else:
        # Capitals within a running sentence may only be stress: "I have NO idea".
        runs_on = any(t.gap == " " and t.text.islower() for t in tokens[i + 1 : i + 2])
        stressed = common and runs_on and before not in _CUES and before != "the"
        is_word = stressed or (counted and (word in _UNITS or word == "in"))
    return CountryMention(token.start, token.end, (code,), "code", is_word)
