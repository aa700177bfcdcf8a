"""Finds the names of an implant's inputs in a conversation, spelled right or nearly right."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from olddog_implants.errors import QueryError
from olddog_implants.schema.fields import Field, Schema, Vocabulary
from olddog_implants.schema.notation import name_key
from olddog_implants.schema.terms import parse_value, spell_value

_PIECE = re.compile(r"\w+|[^\w\s]")
_NUMBER = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}|-?[0-9]+(?:[.,][0-9]+)*")
_LONGEST_NAME = _CONTEXT = 32  # in words and marks
# Word by word, out of 100: "parlour" is Parlor, but Austria is not Australia, nor Niger Nigeria.
_NEARLY = 88
_ALIKE = 79
_RELATED = 80
_CLAUSE_ENDS = ",;?!"
_MARKS_MATTER = re.compile(r"[^\w()'’.-]|[.-][0-9]|-$")


@dataclass(frozen=True, eq=False)
class Mention:
    """`gap` and `after` reach to the neighbouring names, and `before` past them.

    In all three, one blank stands between any two words or marks.
    """

    name: str
    exact: bool
    capitalised: bool
    before: str
    gap: str
    after: str


class Mentions:
    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        vocabularies = [field.vocabulary for field in schema.inputs if field.vocabulary]
        self._names = {
            name_key(name): name for vocabulary in vocabularies for name in vocabulary.codes
        }

    def mentioned(self, text: str) -> list[str]:
        """The names that stand in a text, in order, and not just as part of a longer name."""
        return [name for name, _ in _outermost(self._matches(_PIECE.findall(text)))]

    def meant(self, text: str) -> list[str]:
        """Like `mentioned`, but a name may lack its punctuation, and have a slip in one word."""
        return [each.name for each in self.find(text)]

    def find(self, text: str) -> list[Mention]:
        """The names meant, each with the words round it."""
        pieces = _PIECE.findall(text)
        matches = self._meant(pieces)
        stops = [0, *(place.stop for _, place in matches)]
        starts = [*(place.start for _, place in matches), len(pieces)]
        gaps = [" ".join(pieces[stop:start]) for stop, start in zip(stops, starts, strict=True)]
        return [
            Mention(
                name,
                exact=name_key("".join(pieces[at.start : at.stop])) == name_key(name),
                capitalised=pieces[at.start][0].isupper(),
                before=" ".join(pieces[max(at.start - _CONTEXT, 0) : at.start]),
                gap=gaps[index],
                after=gaps[index + 1],
            )
            for index, (name, at) in enumerate(matches)
        ]

    def _meant(self, pieces: list[str]) -> list[tuple[str, range]]:
        exact = list(self._matches(pieces))
        right = {index for _, place in exact for index in place}
        loose = list(self._loose_matches(pieces))
        for index, piece in enumerate(pieces):
            # One digit's difference is another thing, not a slip.
            if index in right or not piece.isalpha():
                continue
            start = max(index - _LONGEST_NAME, 0)
            for word, least_words in self._words_like(piece):
                mended = [*pieces[start:index], word, *pieces[index + 1 :][:_LONGEST_NAME]]
                loose += [
                    (name, range(start + at.start, start + at.stop))
                    for name, at in self._loose_matches(mended)
                    if index - start in at and len(at) >= least_words
                ]
        return _outermost(exact + loose)

    def unmentioned(self, address: int, text: str) -> Iterator[str]:
        """The names and numbers in a query that a text does not hold."""
        known = {name_key(name) for name in self.mentioned(text)}
        for name in self._names_in(address):
            if name_key(name) not in known and not _within_unspaced_script(name, text):
                yield name
        for field in self.schema.inputs:
            if not field.vocabulary and field.extract(address) not in codes_in(field, text):
                yield spell_value(field, field.extract(address))

    def left_out(self, address: int, text: str) -> Iterator[str]:
        """The flags in a text that a query does not hold."""
        flags = [field.vocabulary for field in self.schema.inputs if field.is_flags]
        asked = {name_key(name) for name in self._names_in(address)}
        for name in dict.fromkeys(self.mentioned(text)):
            if name_key(name) not in asked and any(each and each.code(name) for each in flags):
                yield name

    @staticmethod
    def related(vocabulary: Vocabulary, name: str) -> list[str]:
        """What a person may have meant by an unlisted name. Too loose to show to the model."""
        from rapidfuzz import fuzz, process

        if vocabulary.code(name) is not None or name_key(name) in ("", "none"):
            return []
        names = list(vocabulary.codes)
        found = process.extract(
            name, names, scorer=fuzz.WRatio, processor=str.lower, score_cutoff=_RELATED, limit=3
        )
        return [match[0] for match in found]

    def _names_in(self, address: int) -> Iterator[str]:
        for field in self.schema.inputs:
            if field.vocabulary:
                yield from field.vocabulary.names(field.extract(address)) or ()

    def _matches(self, pieces: list[str]) -> Iterator[tuple[str, range]]:
        keys = [name_key(piece) for piece in pieces]
        for start in range(len(keys)):
            for length, run in enumerate(accumulate(keys[start : start + _LONGEST_NAME]), 1):
                if run in self._names:
                    yield self._names[run], range(start, start + length)

    def _loose_matches(self, pieces: list[str]) -> Iterator[tuple[str, range]]:
        keys = [_letters(piece) for piece in pieces]
        for start in (start for start, key in enumerate(keys) if key):
            for stop, run in enumerate(accumulate(keys[start : start + _LONGEST_NAME]), start + 1):
                if pieces[stop - 1] in _CLAUSE_ENDS:
                    break
                if keys[stop - 1] and run in self._by_letters:
                    yield self._by_letters[run], range(start, stop)

    def _words_like(self, word: str) -> Iterator[tuple[str, int]]:
        """Each with the words that its name needs: one letter alone turns Gambia into Zambia."""
        from rapidfuzz import distance, fuzz, process

        key = name_key(word)
        found = process.extract(key, self._words, scorer=fuzz.ratio, score_cutoff=_ALIKE, limit=5)
        for other, score, _ in found:
            if score >= _NEARLY or _swaps_two_letters(key, other):
                yield other, 1
            elif distance.Hamming.distance(key, other) == 1 and key[0] == other[0]:
                yield other, 2

    @cached_property
    def _by_letters(self) -> dict[str, str]:
        """Without those names whose marks matter: C and C++, or 1.5 and 15."""
        uses = Counter(map(_letters, self._names))
        return {
            _letters(key): name
            for key, name in self._names.items()
            if uses[_letters(key)] == 1 and not _MARKS_MATTER.search(key)
        }

    @cached_property
    def _words(self) -> list[str]:
        words = (word for name in self._names.values() for word in _PIECE.findall(name))
        return sorted({name_key(word) for word in words if word.isalpha()})


def _outermost(matches: Iterable[tuple[str, range]]) -> list[tuple[str, range]]:
    names, reached = [], 0
    for name, place in sorted(matches, key=lambda match: (match[1].start, -match[1].stop)):
        if place.stop > reached:
            names.append((name, place))
            reached = place.stop
    return names


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, name_key(text)))


def _swaps_two_letters(word: str, other: str) -> bool:
    swaps = (word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(1, len(word) - 1))
    return len(word) > 4 and other in swaps


def _within_unspaced_script(name: str, text: str) -> bool:
    """Chinese, Japanese and Thai put no blanks round a name, and have no letter case."""
    return name.isalpha() and name.lower() == name.upper() and name in text


def codes_in(field: Field, text: str) -> Iterator[int]:
    """What each number in a text would be in a field."""
    for number in _NUMBER.findall(text):
        for reading in (number.replace(",", ""), *number.lstrip("-").split(",")):
            with suppress(QueryError):
                yield parse_value(field, reading)
