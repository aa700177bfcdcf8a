"""Finds a vocabulary's names in a text: whole, inflected, misspelled, reordered or in part."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, lru_cache
from itertools import islice

from .words import (
    FUNCTION_WORDS,
    Word,
    fold,
    gerunds,
    is_english,
    spelling_variants,
    split_words,
    stem,
    uninflected,
)

_LONGEST_NAME = 32  # in words and marks
_START = 4  # characters, by which most runs of words show that they begin no name
_MOST_SHARERS = 50  # a word in more names than this picks none of them out
# C is not C++, nor 1.5 15.
_MARKS_MATTER = re.compile(r"[^\w\s()'’.,&/-]|[0-9][.,/-][0-9]|^-|-$")
_VOWELS = re.compile("[aeiouy]")
_CLAUSE_ENDS = frozenset(",;?!\n")


class Match(IntEnum):
    """From the surest down."""

    EXACT = 0
    INFLECTED = 1  # or without its marks, or with its words in another order
    MISSPELLED = 2  # by a slip that makes no English word
    PART = 3
    NEAR = 4  # it could as well be another word


@dataclass(frozen=True)
class NameMention:
    """`first` and `stop` index the text's words. It has several `names` if it fits them alike."""

    first: int
    stop: int
    names: tuple[str, ...]
    match: Match


class NameIndex:
    """`spellings` maps each name, and each alias, to the name. The time that a text takes hardly
    grows with their number."""

    def __init__(self, spellings: Mapping[str, str]) -> None:
        self._exact: dict[str, list[str]] = defaultdict(list)
        self._by_letters: dict[str, list[str]] = defaultdict(list)
        self._by_word: dict[str, list[tuple[str, tuple[str, ...]]]] = defaultdict(list)
        for spelling, name in spellings.items():
            self._exact["".join(fold(spelling).replace("_", "").split())].append(name)
            if not _MARKS_MATTER.search(spelling):
                keys = tuple(_letters(w.key) for w in split_words(spelling) if not w.is_mark)
                self._by_letters["".join(keys)].append(name)
                for key in set(keys):
                    self._by_word[key].append((name, keys))
        # Most words of a message have been in an earlier one.
        self._known_readings = lru_cache(1024)(lambda *word: dict(self._readings(*word)))
        self._starts = {
            spelled[:length]
            for spelled in (*self._exact, *self._by_letters)
            for length in range(_START + 1)
        }

    def find(self, words: Sequence[Word], fillers: Collection[str] = ()) -> list[NameMention]:
        """They may overlap. Words with a stem among the `fillers` may stand inside a name."""
        found = [*self._runs(words)]
        exact = {index for each in found for index in range(each.first, each.stop)}
        readings = [
            self._known_readings(word.key, index in exact)
            if word.is_content
            else self._as_it_is(word.key)
            for index, word in enumerate(words)
        ]
        for index, keys in enumerate(readings):
            for key, match in keys.items():
                if match != Match.EXACT:
                    found += self._mended(words, index, key, match)
                if key not in FUNCTION_WORDS and len(self._by_word[key]) <= _MOST_SHARERS:
                    found += self._scattered(words, readings, index, key, fillers)
        return _merged(found)

    def abbreviated(self, key: str) -> list[str]:
        """The names that a non-word shortens to their initials, start or consonants."""
        if len(key) < 3 or not key.isalpha() or (is_english(key) and _VOWELS.search(key)):
            return []
        spellings = dict.fromkeys(each for some in self._by_word.values() for each in some)
        return [name for name, keys in spellings if _shortens(key, keys)]

    def has_word(self, key: str) -> bool:
        return 0 < len(self._by_word.get(key, ())) <= _MOST_SHARERS

    def _runs(
        self, words: Sequence[Word], starts: Iterable[int] | None = None
    ) -> Iterator[NameMention]:
        for first in range(len(words)) if starts is None else starts:
            run, letters = "", None if words[first].is_mark else ""
            for stop, word in enumerate(words[first : first + _LONGEST_NAME], first + 1):
                run += word.key
                if letters is not None:
                    letters = None if word.key in _CLAUSE_ENDS else letters + _letters(word.key)
                if run[:_START] not in self._starts and (
                    letters is None or letters[:_START] not in self._starts
                ):
                    break
                if names := self._exact.get(run):
                    if _is_one_name(words[first:stop], names[0]):
                        yield NameMention(first, stop, tuple(names), Match.EXACT)
                elif letters and not word.is_mark and (names := self._by_letters.get(letters)):
                    is_number = letters.isdigit()  # 1.5 is not 15
                    if not is_number and _is_one_name(words[first:stop], names[0]):
                        yield NameMention(first, stop, tuple(names), Match.INFLECTED)

    def _as_it_is(self, word: str) -> dict[str, Match]:
        return {key: Match.EXACT} if (key := _letters(word)) in self._by_word else {}

    def _readings(self, word: str, is_taken: bool) -> Iterator[tuple[str, Match]]:
        """The words of names that a content word of the text may stand for."""
        key = _letters(word)
        yield from self._as_it_is(word).items()
        forms = {*uninflected(word), f"{key}s", f"{key}es", key.removesuffix("y") + "ies"}
        forms |= spelling_variants(key) | gerunds(key)
        inflected = [form for form in sorted(forms - {key}) if form in self._by_word]
        yield from ((form, Match.INFLECTED) for form in inflected)
        if not (inflected or is_taken or key in self._by_word) and key.isalpha() and len(key) > 3:
            yield from self._slips(key)
            for bare in sorted(uninflected(key) - {key}) if not is_english(key) else ():
                yield from (each for each in self._slips(bare) if each[1] == Match.MISSPELLED)

    def _slips(self, key: str) -> Iterator[tuple[str, Match]]:
        from rapidfuzz import distance, process

        words = self._words_by_initial.get(key[0], [])
        scorer, most = distance.OSA.distance, 1 if len(key) < 7 else 2
        found = process.extract(key, words, scorer=scorer, score_cutoff=most, limit=4)
        for other, edits, _ in found:
            if edits == found[0][1]:
                is_slip = not is_english(key) and (edits == 1 or is_english(other))
                is_telling = len(other) > 4 or set(key) == set(other)
                yield other, Match.MISSPELLED if is_slip and is_telling else Match.NEAR
        kin = (other for other in words if other[:4] == key[:4] and not found)
        yield from ((other, Match.NEAR) for other in islice(kin, 20) if stem(other) == stem(key))

    def _mended(
        self, words: Sequence[Word], index: int, key: str, match: Match
    ) -> Iterator[NameMention]:
        offset = max(index - 8, 0)
        mended = [*words[offset:index], words[index]._replace(key=key), *words[index + 1 :][:8]]
        for each in self._runs(mended, range(index - offset + 1)):
            if offset + each.stop > index:
                # Two other words of the name, spelled right, make a slip of any near word.
                is_long = each.stop - each.first > 2 or len(key) < 5 < len(each.names[0]) - 2
                sureness = min(match, Match.MISSPELLED) if is_long else match
                yield NameMention(offset + each.first, offset + each.stop, each.names, sureness)

    def _scattered(
        self,
        words: Sequence[Word],
        readings: Sequence[Mapping[str, Match]],
        first: int,
        key: str,
        fillers: Collection[str],
    ) -> Iterator[NameMention]:
        """The words of a name from here on, in any order, and perhaps not all of them."""
        for name, keys in self._by_word[key]:
            wanted = {each for each in keys if each not in FUNCTION_WORDS}
            if len(keys) < 2:
                continue
            stop, match = first, Match.INFLECTED
            for index in range(first, min(first + len(keys) + 2, len(words))):
                if hits := wanted & readings[index].keys():
                    wanted.remove(hit := min(hits, key=readings[index].__getitem__))
                    stop, match = index + 1, max(match, readings[index][hit])
                elif (
                    words[index].key not in (",", "-", "of", "&", "+", "and", "/")
                    and stem(words[index].key) not in fillers
                ):
                    break
            if match != Match.NEAR and stop > first:
                is_part = bool(wanted) or stop - first == 1
                yield NameMention(first, stop, (name,), Match.PART if is_part else match)

    @cached_property
    def _words_by_initial(self) -> dict[str, list[str]]:
        """Another first letter makes another name: Gambia is not Zambia."""
        groups = defaultdict(list)
        for key in sorted(self._by_word):
            if key.isalpha() and len(key) > 2:
                groups[key[0]].append(key)
        return groups


def nearest_names(names: Collection[str], text: str) -> list[str]:
    """What a person may have meant by an unlisted name. Too loose to be evidence."""
    from rapidfuzz import fuzz, process

    found = process.extract(
        text, list(names), scorer=fuzz.WRatio, processor=str.lower, score_cutoff=80, limit=3
    )
    return [match[0] for match in found]


def _shortens(key: str, words: Sequence[str]) -> bool:
    initials = "".join(word[:1] for word in words)
    main_initials = "".join(word[:1] for word in words if word not in FUNCTION_WORDS)
    if key in (initials, main_initials):
        return True
    if len(words) != 1:
        return False
    is_skeleton = not _VOWELS.search(key) and re.match(".*".join(key), words[0])
    return bool(is_skeleton) or (len(key) > 3 and words[0].startswith(key))


def _is_one_name(words: Sequence[Word], name: str) -> bool:
    """Words may be joined or split, but "a van" is not Avan, nor "to go" Togo."""
    keys = [word.key for word in words if not word.is_mark]
    if len(keys) <= len([word for word in split_words(name) if not word.is_mark]):
        return True
    return not FUNCTION_WORDS.intersection(keys) and not all(map(str.isdigit, keys))


def _merged(found: Iterable[NameMention]) -> list[NameMention]:
    """One mention for each place, with the names that fit it best."""
    best: dict[tuple[int, int], NameMention] = {}
    for each in sorted(found, key=lambda each: each.match):
        known = best.setdefault((each.first, each.stop), each)
        if known.match == each.match:
            names = tuple(dict.fromkeys(known.names + each.names))
            best[each.first, each.stop] = NameMention(each.first, each.stop, names, each.match)
    return [best[place] for place in sorted(best)]


def _letters(key: str) -> str:
    return key if key.isalnum() else "".join(filter(str.isalnum, key))
