"""A message as words in clauses and sentences. A *place* is a range of its words."""

from bisect import bisect_left, bisect_right
from itertools import accumulate

from ..recognisers.words import Word, split_words, stem

_SENTENCE_ENDS = frozenset(".?!;\n")
_CLAUSE_MARKS = frozenset(",()—–|/")
_CLAUSE_WORDS = frozenset(
    ["but", "though", "although", "however", "because", "cos", "whereas", "so"]
)
_REACH = 12  # words


class Utterance:
    def __init__(self, text: str) -> None:
        self.text = text
        self.words = split_words(text)
        self.keys = [word.key for word in self.words]
        self.stems = [
            stem(key.removesuffix("'s")) if key.isalpha() or "'" in key else key
            for key in self.keys
        ]
        ends = [self._ends_sentence(word) for word in self.words]
        self.sentence = list(accumulate([False, *ends[:-1]], initial=0))[1:]
        self._breaks = [
            end or self._breaks_clause(w) for end, w in zip(ends, self.words, strict=True)
        ]
        self.clause = list(accumulate(self._breaks, initial=0))[1:]
        self._starts = [word.start for word in self.words]
        self._ends = [word.end for word in self.words]

    def place(self, start: int, end: int) -> range:
        """Of the words that these characters touch."""
        return range(bisect_right(self._ends, start), bisect_left(self._starts, end))

    def quote(self, place: range) -> str:
        return " ".join(self.text[self._starts[place[0]] : self._ends[place[-1]]].split())

    def before(self, place: range) -> range:
        """The words that lead up to a place, within its clause."""
        first = place.start
        while first > max(place.start - _REACH, 0) and not self._breaks[first - 1]:
            first -= 1
        return range(first, place.start)

    def after(self, place: range) -> range:
        stop = place.stop
        while stop < min(place.stop + _REACH, len(self.words)) and not self._breaks[stop]:
            stop += 1
        return range(place.stop, stop)

    def sentence_before(self, place: range) -> range:
        first = bisect_left(self.sentence, self.sentence[place.start])
        return range(max(first, place.start - 3 * _REACH), place.start)

    def joined(self, place: range) -> str:
        """Its words in lower case, with one blank between any two, for patterns to match."""
        return " ".join(self.keys[max(place.start, 0) : place.stop])

    def key(self, index: int) -> str:
        return self.keys[index] if 0 <= index < len(self.keys) else ""

    def is_proper(self, index: int) -> bool:
        """Whether a word has a capital that neither a sentence's start nor shouting explains."""
        text = self.words[index].text
        is_first = not index or self.sentence[index - 1] != self.sentence[index]
        return text[0].isupper() and not is_first and not self.text.isupper() and len(text) > 1

    def _ends_sentence(self, word: Word) -> bool:
        is_inside = self.text[word.end : word.end + 1].isalnum()
        return word.key in _SENTENCE_ENDS and not (word.key == "." and is_inside)

    def _breaks_clause(self, word: Word) -> bool:
        left, right = self.text[word.start - 1 : word.start], self.text[word.end : word.end + 1]
        if word.key == "-":
            return left == right == " "
        if word.key == "/":
            return " " in (left, right) and left != "w"
        is_in_number = left.isdigit() and right.isdigit()
        return (word.key in _CLAUSE_MARKS and not is_in_number) or word.key in _CLAUSE_WORDS
