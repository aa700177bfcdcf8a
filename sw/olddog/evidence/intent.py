"""Whether a message asks for a lookup at all."""

import re

from .reader import Reading

_ASKS_A_VALUE = re.compile(
    r"\b(?:how (?:much|many|long)|cost\w*|price\w*|quote|charge\w*|come to)\b"
)


def features(reading: Reading) -> tuple:
    utterance, table = reading.utterance, reading.table
    asks = bool(table.asked_for.intersection(utterance.stems)) or bool(
        _ASKS_A_VALUE.search(" ".join(utterance.keys))
    )
    return reading.given, len(table.slots), int(asks), reading.topic_words, reading.leftovers.words


def lookup_odds(reading: Reading, belief: float | None, *, follows: bool, has_state: bool) -> float:
    return 5
