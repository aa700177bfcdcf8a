"""Whether a month or a day is the time that is asked about, or a person, or another event's."""

import re
from collections.abc import Collection

from ..recognisers.date_forms import calendar_names
from ..slots import Table
from .utterance import Utterance

_PERSON = (
    r"(?:aunt(?:ie|y)?|uncle|niece|nephew|cousin|sister|brother|daughter|son|wife|husband|partner"
    r"|mum|mom|mother|dad|father|gran(?:ny|dma|dmother|ddaughter)?|(?:girl|boy)?friend|colleague"
    r"|boss|neighbou?r|client|dog|cat)"
)
_BEFORE_A_NAME = re.compile(
    rf"\b(?:(?:{_PERSON}|mrs?|ms|miss|dr|prof|named?|called|thanks|regards|cheers|wishes)"
    r"(?: [.,])?(?: is| of| from)?|i'm|im|i am|(?:we're|we are|i'm|i am|comes?) from|behalf of"
    r"|(?:gift|present|treat|surprise) (?:for|from)|\w+(?:ed|nt|ld) by|heard(?: \w+){0,3} from)$"
    r"|[.?!] -$"
)
_AFTER_A_NAME = re.compile(
    rf"(?:, (?:my|our) (?:\w+ )?{_PERSON}|, who|and (?:me|i|myself|her|his)|here|speaking"
    r"|wants|needs|would like|says|said|told)\b"
)
_BEFORE_A_WORD = re.compile(r"(?:\b(?:an|i|we|they|to|will|would|should|can)|'ll|'d)$")
# Wanting, arranging and setting out are what the time of any question may be told by.
_ARRANGING = re.compile(
    r"want|need|lik|look|hop|plan|think|thought|consider|interest|prefer|book|reserv|order|arrang"
    r"|com[ei]|came|arriv|leav|left|depart|travel|visit|stay|start|begin|due|date|day|night|week"
    r"|month|year|morning|afternoon|evening|early|late|mid|end|next|last|time|make|made|mean|say"
    r"|try|chang|mov|sorry|suppos|assum|ideal|probabl|possibl|sometime|cost|price|fee|charg"
)
_OF_THE_TALK = re.compile(
    r"\b(?:e-?mailed|phoned|rang|wrote|spoke|(?:tell|answer|call|ring) (?:me|us)|know by|reply"
    r"|(?:how are|hope|found|saw) you(?:'re|r| are)?(?: \w+)?)(?: (?:you|on|by|the|of|\d\w*))*$"
)


def is_calendar_word(key: str) -> bool:
    key = key.removesuffix("'s")
    return key in calendar_names("months") or key in calendar_names("days")


def is_a_namesake(utterance: Utterance, place: range, table: Table, taken: Collection[int]) -> bool:
    """As in "my aunt June", "March Street" or "we'll march"."""
    word = utterance.words[place.start]
    if len(place) > 1 or not is_calendar_word(word.key):
        return False
    lead = utterance.joined(range(place.start - 6, place.start))
    rest = utterance.joined(range(place.stop, place.stop + 4))
    if _BEFORE_A_NAME.search(lead) or _AFTER_A_NAME.match(rest):
        return True
    if word.text.islower() and word.key in ("may", "march", "august"):
        return bool(_BEFORE_A_WORD.search(lead)) and not lead.endswith(("up to", "it to"))
    beside = [*utterance.before(place)[-1:], *utterance.after(place)[:1]]
    is_possessive = word.key.endswith("'s")
    return any(
        _is_foreign(utterance, at, table, taken)
        and (utterance.is_proper(at) or (is_possessive and at == place.stop))
        for at in beside
    )


def is_another_occasion(
    utterance: Utterance, place: range, table: Table, taken: Collection[int]
) -> bool:
    """As in "I rang yesterday", or "I retire in May" with nothing else of the table's."""
    if _OF_THE_TALK.search(utterance.joined(utterance.before(place))):
        return True
    own = utterance.sentence[place.start]
    others = [at for at, each in enumerate(utterance.sentence) if each == own and at not in place]
    if any(at in taken or utterance.stems[at] in table.topic for at in others):
        return False
    things = (at for at in others if not re.fullmatch(_PERSON, utterance.keys[at]))
    return any(_is_foreign(utterance, at, table, taken) for at in things)


def _is_foreign(utterance: Utterance, at: int, table: Table, taken: Collection[int]) -> bool:
    word = utterance.words[at]
    is_known = at in taken or utterance.stems[at] in table.topic or is_calendar_word(word.key)
    return word.is_content and not is_known and not _ARRANGING.match(word.key)
