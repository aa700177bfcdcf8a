"""Whether a word says yes or no."""

import re

from .utterance import Utterance

YES = re.compile(r"yes|yeah|yep|yup|true|y|correct|right|sure|ok|okay|exactly")
NO = re.compile(r"no|nope|nah|false|n|none")


def answer_at(utterance: Utterance, index: int) -> bool | None:
    """None for any other word, and for those in "no idea" and "not sure"."""
    key, place = utterance.key(index), range(index, index + 1)
    if YES.fullmatch(key):
        return None if "not" in utterance.joined(utterance.before(place)).split() else True
    if not NO.fullmatch(key) or (key == "no" and leads_on(utterance, place)):
        return None
    return False


def leads_on(utterance: Utterance, place: range) -> bool:
    """Whether a small word begins a phrase, as in "no idea" and "it depends"."""
    return any(utterance.words[index].is_content for index in utterance.after(place)[:1])
