"""Whether a message asks for a lookup at all.

The weights are those of a logistic regression on the tuning questions, rounded.
"""

import math
import re

from ..recognisers.words import stems
from .reader import Reading

_ASKS_A_VALUE = re.compile(r"\b(?:how (?:much|long)|cost\w*|price\w*|quote|charge\w*|come to)\b")
_FOLLOWS_UP = re.compile(
    r"^(?:and|or|but|same|make)\b|\b(?:instead|(?:what|how) (?:about|if)|meant?)\b"
)
_CLOSES = re.compile(r"thank|cheers|great|perfect|lovely|brilliant")
# People who write these have other business, whatever values they mention.
_TROUBLE = re.compile(
    r"\b(?:complaint|complain(?! about)|refund|stolen|won't (?:open|load)"
    r"|never (?:arrived|came)|who (?:do|can|should) i)\b"
)


def lookup_odds(reading: Reading, given: int, belief: float | None, *, follows: bool) -> float:
    """The logarithm of the odds, for `given` inputs and the model's `belief` in a lookup."""
    utterance, table = reading.utterance, reading.table
    is_complete = given >= len(table.slots)
    troubles = _TROUBLE.findall(" ".join(utterance.keys))
    is_trouble = any(table.topic.isdisjoint(stems(each)) for each in troubles)
    if is_complete and given > 1 and not is_trouble:
        return math.inf
    if belief in (0, 1):  # the model has written a query, or it has not
        return math.inf if belief else -math.inf
    asks = asks_for_a_value(reading)
    signs = 1.4 * asks + 1.5 * is_complete + 1.2 * min(reading.topic_words, 2) + 1.2 * follows
    signs -= 5 * (is_trouble and not asks)
    # A model that has seen the host's own sentences in the conversation doubts a follow-up.
    if follows and not _CLOSES.match(utterance.key(0)):
        signs += 2 * bool(_FOLLOWS_UP.search(" ".join(utterance.keys))) + 4 * bool(given)
    left = min(reading.leftovers.words, 4)
    if belief is None:
        return -1.5 + 2.4 * given + signs - 0.3 * left
    return -4.2 + 1.8 * min(max(_logit(belief), 0), 5) + 1.4 * given + signs - 0.5 * left


def asks_for_a_value(reading: Reading) -> bool:
    utterance = reading.utterance
    names_the_answer = not reading.table.asked_for.isdisjoint(utterance.stems)
    return names_the_answer or bool(_ASKS_A_VALUE.search(" ".join(utterance.keys)))


def _logit(probability: float) -> float:
    return math.log(probability / max(1 - probability, 1e-9))
