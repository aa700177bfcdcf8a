"""What the words round a number make of it: an age, a time of day, a change, or a count."""

import re

from ..recognisers.quantities.amounts import Amount
from .utterance import Utterance

YEARS = range(1900, 2101)

_PERSON_IS = re.compile(
    r"\b(?:i'm|im|am|he's|she's|hes|shes|he is|she is|aged?|turn\w*)(?: just| only)?$"
)
_OLD = re.compile(r"\b(?:old|yo|y / o|of age)\b")
_MORE_BEFORE = re.compile(r"\b(?:another|extra|additional|add|adding|further|up by)$")
_LESS_BEFORE = re.compile(r"\b(?:minus|down by|(?:take|knock) off|remove)$")
_MORE_AFTER = re.compile(r"(?:more|extra|later|heavier|longer|older|higher|further)\b")
_LESS_AFTER = re.compile(r"(?:less|fewer|earlier|sooner|lighter|shorter|younger|lower)\b")
_SCALED = re.compile(
    r"(?:\b(?:(?:half|third|quarter|fifth|tenth|percent)s? of|twice|double the|\w+ times)|% of)"
    r"(?: the| my| our| that)?$"
)
_CLOCK = re.compile(r"\b(?:half past|quarter (?:past|to)|past)$")
_IDIOM = re.compile(r"(?:a|one) (?:minute|second|sec|min|moment)")
_PRONOUN = re.compile(r"\b(?:that|this|the|which|other|same|no|any|every|(?:a|an) \w+)$")
_SPENDING = re.compile(
    r"\b(?:spen[dt]\w*|budget|pa(?:y|id)|afford|worth|valued?|refund\w*|cost me)\b"
)


def is_an_age(utterance: Utterance, place: range, amount: Amount) -> bool:
    if _OLD.search(utterance.joined(range(place.start, place.stop + 2))):
        return True
    is_bare = not amount.has_unit and not amount.is_word and counted_noun(utterance, place) is None
    return is_bare and bool(_PERSON_IS.search(utterance.joined(utterance.before(place))))


def is_beside_the_point(utterance: Utterance, place: range, amount: Amount) -> bool:
    """ "Half past three", "just a minute", "that one"."""
    before, said = utterance.joined(utterance.before(place)), utterance.joined(place)
    if _CLOCK.search(before):
        return True
    if said == "one":
        return bool(_PRONOUN.search(before)) and counted_noun(utterance, place) in (None, "of")
    return bool(_IDIOM.fullmatch(said)) and not before.endswith("for")


def is_a_state(utterance: Utterance, place: range) -> bool:
    """A span of time that says how someone is, as in "I'm three weeks late"."""
    is_theirs = _PERSON_IS.search(utterance.joined(utterance.before(place)))
    is_described = counted_noun(utterance, place) not in (None, "old", "of")
    return bool(is_theirs) and is_described


def is_scaled(utterance: Utterance, place: range) -> bool:
    """As in "half of 5 kg", where the number that is written is not the one meant."""
    return bool(_SCALED.search(utterance.joined(utterance.before(place))))


def is_spent(utterance: Utterance, place: range) -> bool:
    clause = range(utterance.before(place)[-4:].start, utterance.after(place)[:4].stop)
    return bool(_SPENDING.search(utterance.joined(clause)))


def change_sign(utterance: Utterance, place: range) -> int:
    """1 for "two more", -1 for "two fewer", and 0 for two."""
    before, after = (utterance.joined(side(place)) for side in (utterance.before, utterance.after))
    more = _MORE_BEFORE.search(before) or _MORE_AFTER.match(after)
    return 1 if more else -1 if _LESS_BEFORE.search(before) or _LESS_AFTER.match(after) else 0


def with_its_sign(utterance: Utterance, place: range) -> range:
    """The number of a change, with the word that makes it one."""
    before, after = (utterance.joined(side(place)) for side in (utterance.before, utterance.after))
    lead = _MORE_BEFORE.search(before) or _LESS_BEFORE.search(before)
    follows = _MORE_AFTER.match(after) or _LESS_AFTER.match(after)
    return range(place.start - (len(lead[0].split()) if lead else 0), place.stop + bool(follows))


def counted_noun(utterance: Utterance, place: range) -> str | None:
    """The stem of the word that a number counts, or "of"."""
    following = [
        at for at in utterance.after(place)[:3] if utterance.keys[at] not in ("-", "more", "extra")
    ]
    if not following:
        return None
    word = utterance.words[following[0]]
    return utterance.stems[following[0]] if word.is_content or word.key == "of" else None


def looks_like_a_year(utterance: Utterance, place: range) -> bool:
    text = utterance.joined(place)
    return len(text) == 4 and text.isdecimal() and int(text) in YEARS
