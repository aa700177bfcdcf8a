"""Other words for an input's name: "wide" for width, "certification" for certified, "lenght"."""

import copy

from ..recognisers.words import is_english, stem
from ..slots import Table
from .utterance import Utterance

_WORDS_FOR = {
    "length": "long",
    "width": "wide across broad",
    "height": "high tall",
    "depth": "deep",
    "thickness": "thick",
    "weight": "weigh weighs weighing weighed",
    "distance": "far",
}
_STEMS = {word: stem(noun) for noun, words in _WORDS_FOR.items() for word in words.split()}
_SHARED_START = 6  # letters


def in_the_tables_words(utterance: Utterance, table: Table) -> Utterance:
    """The same message, in which each such word has the stem of the name that it stands for."""
    headers = frozenset().union(*(slot.header for slot in table.slots))
    spelled = {word: stem(word) for slot in table.slots for word in slot.label.lower().split()}
    own = copy.copy(utterance)
    own.stems = [
        old
        if old in table.topic or not key.isalpha()
        else _header(key, old, headers, spelled) or old
        for key, old in zip(utterance.keys, utterance.stems, strict=True)
    ]
    return own


def _header(key: str, own: str, headers: frozenset[str], spelled: dict[str, str]) -> str | None:
    from rapidfuzz.distance import OSA

    if _STEMS.get(key) in headers:
        return _STEMS[key]
    for word, header in spelled.items():
        is_kin = min(len(own), len(header)) >= _SHARED_START and (
            header.startswith(own) or own.startswith(header)
        )
        is_a_slip = (
            len(word) > 4
            and word[0] == key[0]
            and OSA.distance(key, word) == 1
            and not is_english(key)
        )
        # A smoker smokes, and a member has a membership.
        is_kin |= len(word) > 4 and word.endswith("er") and own in (word[:-2], word[:-1])
        is_kin |= len(header) > 3 and key.removesuffix("s") in (f"{header}ship", f"{header}room")
        if header in headers and (is_kin or is_a_slip):
            return header
    return None
