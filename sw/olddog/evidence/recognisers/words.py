"""A text as words and marks, and what English says about each word by itself."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple

# Scripts that put no blanks round a word get one piece a character.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_PIECE = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+(?:['’][a-zA-Z]{{1,2}}\b)?|[^\w\s]|\n")
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")
_INFLECTION = re.compile(r"(?:'s|'ll|'d|ies|es|s|ly)$")
_CLITIC = re.compile(r"'(?:s|ll|d)$")

_IRREGULAR = {
    "children": "child",
    "kids": "child",
    "kid": "child",
    "people": "person",
    "men": "man",
    "women": "woman",
}
_SHORT_FORMS = (("st", "saint"), ("st", "street"), ("mt", "mount"), ("ft", "fort"), ("rd", "road"))
_VARIANTS = (("tre", "ter"), ("bre", "ber"), ("our", "or"), ("ise", "ize"), ("ence", "ense"))

_FUNCTION_WORDS = """
a about above actually after again ago all already also although am an and another any anybody
anyone anything anywhere are aren't around as at away back be because been before being below
between both but by can can't cannot cant could couldn't did didn't do does doesn't doing don't
dont down during each either else even ever every few for from get gets getting go goes going gone
got had has hasn't have haven't having he he's hello her here hers hes hey hi him his hm hmm how
however i i'd i'll i'm i've id if im in instead into is isn't it it's its ive just kindly let let's
like lol many may maybe me might mine more most much must my myself need needs neither never no
none nor not nothing now of off oh ok okay on once only onto oops or other our ours out over own
per perhaps please pls plus quite rather really right same shall she she's shes should since so
some somebody someone something somewhere sorry still such tell than thank thanks that that's thats
the their them then there there's these they they're they've this those though through thx till to
too under until up upon us very via w want wanted wants was wasn't we we'd we'll we're we've well
were weren't what what's whats when where where's whether which while who who's whom whose why will
with within without won't would wouldn't yeah yes yet you you're you've your yours
"""
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())


class Word(NamedTuple):
    """A word or a mark. Its `key` has no letter case and no accents."""

    text: str
    key: str
    start: int
    end: int

    @property
    def is_mark(self) -> bool:
        return not self.key[:1].isalnum()

    @property
    def is_content(self) -> bool:
        return self.key[:1].isalpha() and self.key not in FUNCTION_WORDS


def split_words(text: str) -> list[Word]:
    return [Word(m[0], fold(m[0]), m.start(), m.end()) for m in _PIECE.finditer(text)]


def header_words(name: str) -> list[str]:
    """The keys of the words in a column's name, such as `weight_kg` or `driverAge`."""
    return [word.key for word in split_words(_CAMEL_CASE.sub(" ", name)) if not word.is_mark]


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold().replace("’", "'"))
    # Only Latin accents go: in other scripts a combining mark makes another letter.
    return unicodedata.normalize("NFC", re.sub("(?<=[a-z])[\u0300-\u036f]+", "", letters))


def uninflected(key: str) -> set[str]:
    """The word, and what it may be the plural, the possessive or the adverb of."""
    if len(key) < 4 or not _INFLECTION.search(key) or key in FUNCTION_WORDS:
        return {key}
    endings = (("'s", ""), ("'ll", ""), ("'d", ""), ("ies", "y"), ("es", ""), ("s", ""), ("ly", ""))
    return {key} | {key.removesuffix(old) + new for old, new in endings if key.endswith(old)}


def gerunds(key: str) -> set[str]:
    """ "Cleaning" for "clean" and "cleaned". A gerund in a text is too often a verb to go back."""
    bare = re.sub(r"(?:ed|es|e)$", "", key)
    return {f"{bare}ing", f"{bare}{bare[-1]}ing"} if len(bare) > 3 else set()


def spelling_variants(key: str) -> set[str]:
    """British for American, a short form for a long one, and back."""
    pairs = [pair for a, b in _VARIANTS for pair in ((a, b), (b, a))] if len(key) > 4 else []
    short = {other for pair in _SHORT_FORMS if key in pair for other in pair}
    return short | {re.sub(rf"{old}(?=s?$)", new, key) for old, new in pairs}


@lru_cache(maxsize=10_000)
def stem(key: str) -> str:
    return str(_stemmer().stemWord(_IRREGULAR.get(key, key)))


def stems(text: str) -> Iterator[str]:
    keys = (key.removesuffix("'s") for key in header_words(text))
    return (stem(key) for key in keys if key not in FUNCTION_WORDS and key.isalpha())


def is_english(key: str) -> bool:
    return _CLITIC.sub("", key) in _dictionary() or key in _dictionary()


def is_everyday(key: str) -> bool:
    """Used more than about once in 20,000 words."""
    return bool(_dictionary().word_usage_frequency(key) > 5e-5)


@cache
def _dictionary() -> Any:
    from spellchecker import SpellChecker

    return SpellChecker(distance=1)


def _stemmer() -> Any:
    """A new one each time, since threads cannot share one."""
    import snowballstemmer  # type: ignore[import-untyped]

    return snowballstemmer.stemmer("english")
