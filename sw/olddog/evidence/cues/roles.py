"""Which input a value is for, by the input's own words beside it, and by "from" and "to"."""

import re
from collections.abc import Collection

from ..headers import Direction
from ..slots import Slot, Table
from .counting import counted_noun
from .succession import succession
from .utterance import Utterance

# Each is added to the logarithm of a candidate's odds.
LABELLED, BESIDE, NEAR = 8.0, 4.0, 2.0

_LINK = re.compile(r"is|are|was|were|of|be|will|would|the|an?|my|our|from|for|about|at|on|in|-|#")
_SKIPPED = r"(?: (?:the|a|an|my|our|:|=))?$"
_FROM = re.compile(
    r"\b(?:from|frm|leav\w+|depart\w*|out of|in place of|ex|between"
    rf"|(?:start|board|collect|pick\w*(?: it)? up)\w* (?:at|in)){_SKIPPED}"
)
_AT = re.compile(
    rf"\b(?:i'm|im|am|we're|are|is|live|lives|living|based|currently|stuck|here)(?: \w+)? (?:in"
    rf"|at){_SKIPPED}"
)
_TO = re.compile(
    r"(?:\b(?:to|into|towards?|till|until|visit\w*|enter\w*|reach\w*|arriv\w+(?: in| at)?"
    r"|(?:bound|head\w*|leaving|destined) for"
    rf"|(?:get\w* off|deliver\w*|drop\w*(?: it)? off|end\w* up) (?:at|in))|>|→){_SKIPPED}"
)
_TRAVELS_FROM = re.compile(rf"\b(?:fly|travel|go|leav|depart|driv|sail)\w*(?: \w+)? from{_SKIPPED}")
_FOR = re.compile(rf"\bfor{_SKIPPED}")
_VIA = re.compile(rf"\b(?:via|by way of|(?:chang|stopp?|call)(?:e|ing)? (?:at|in)){_SKIPPED}")
_WAY_BACK = re.compile(r"\b(?:(?:way|go|going|come|coming|get|getting) back|the other way)\b")
# A country's adjective on one of these says where someone or something is.
_SITUATED = re.compile(
    r"address|branch|business|citizen|client|compan|customer|firm|mainland|market|national|office"
    r"|passport|postcode|recipient|resident|shop|site|store|supplier|warehouse"
)
_ONWARD = re.compile(r"(?:to|- >|>|→|-|–|2)(?: the)?")


def naming(utterance: Utterance, place: range, slot: Slot, taken: Collection[int]) -> float:
    """How firmly the input's name or description is attached to a place."""
    before, after = utterance.before(place), utterance.after(place)
    if is_labelled(utterance, place, slot):
        return LABELLED
    strongest = 0.0
    noun = None if slot.names else counted_noun(utterance, place)
    if noun and noun not in slot.own_words:
        # "4 adults and 2 dogs": only a label right before it outweighs what a number counts.
        before, after = before[-1:], after[:2]
    if slot.is_at_an_end:
        after = after[:0]  # in "source A destination B", each word is for what follows it
    for side in (reversed(before), after):
        distance = 0
        for index in side:
            own = utterance.stems[index]
            is_next_label = index >= place.stop and utterance.key(index + 1) in (":", "=")
            if index in taken or distance > 3 or is_next_label:
                break
            if own in slot.own_words:
                weight = (NEAR if distance else BESIDE) / (1 if own in slot.header else 2)
                strongest = max(strongest, weight)
            is_link = _LINK.fullmatch(utterance.keys[index]) and (index < place.start or own == "-")
            distance += not is_link
    return strongest


def is_named(utterance: Utterance, place: range, slot: Slot) -> bool:
    """The input's own name is its label, or the very next word on either side."""
    beside = (*utterance.before(place)[-1:], *utterance.after(place)[:1])
    return is_labelled(utterance, place, slot) or any(
        utterance.stems[at] in slot.header & slot.own_words for at in beside
    )


def is_labelled(utterance: Utterance, place: range, slot: Slot) -> bool:
    """`weight: 2`, with the input's whole name or its last word."""
    mark = place.start - 1
    if utterance.key(mark) not in (":", "=", "is") or mark < 1:
        return False
    lead = re.sub(r"\W", "", utterance.joined(range(mark - 6, mark)))
    if lead.endswith(re.sub(r"[\W_]", "", slot.name.lower()) or "\0") and (
        slot.header
        or utterance.keys[mark] != "is"
        or utterance.key(mark - 2) in ("", "the", ",", ".", ";", "and")
    ):
        return True
    return (
        utterance.keys[mark] != "is" and utterance.stems[mark - 1] in slot.header & slot.own_words
    )


def heading(utterance: Utterance, place: range, starts: Collection[int]) -> float:
    """Positive for where something goes, and negative for where it comes from.

    Other values of the same kind begin at `starts`: "A to B" makes an origin of A.
    """
    before = utterance.joined(utterance.before(place))
    if _FROM.search(before):
        return -3.0
    if _TO.search(before):
        return 3.0
    gaps = (range(place.stop, start) for start in starts if 0 < start - place.stop < 4)
    if any(_ONWARD.fullmatch(utterance.joined(gap)) for gap in gaps):
        return -3.0
    if re.match(r"(?:to|- >|>|→) \w", utterance.joined(utterance.after(place))) and not _FOR.search(
        before
    ):
        return -2.0
    return -1.5 if _AT.search(before) else 1.2 if _FOR.search(before) else 0.0


def is_whereabouts(utterance: Utterance, place: range) -> bool:
    before = utterance.joined(utterance.before(place))
    return bool(_AT.search(before) or _TRAVELS_FROM.search(before))


def is_turned_round(utterance: Utterance, place: range) -> bool:
    """A later sentence asks about the way back."""
    own = utterance.sentence[place.start]
    later = (
        key for key, each in zip(utterance.keys, utterance.sentence, strict=True) if each > own
    )
    return bool(_WAY_BACK.search(" ".join(later)))


def describes_something_else(
    utterance: Utterance, place: range, table: Table, taken: Collection[int]
) -> bool:
    """A country's adjective, as in "French wine" or "I speak German"."""
    if utterance.key(place.start - 1).startswith("speak"):
        return True
    return any(
        utterance.words[at].is_content
        and not (at in taken or utterance.stems[at] in table.topic)
        and not _SITUATED.match(utterance.keys[at])
        for at in utterance.after(place)[:1]
    )


def role_weight(
    utterance: Utterance, place: range, slot: Slot, table: Table, way: float, taken: Collection[int]
) -> float:
    """`way` is the place's heading."""
    own = naming(utterance, place, slot, taken)
    rivals = table.rivals[slot]
    others = (naming(utterance, place, rival, taken) for rival in rivals)
    weight = own - max(max(others, default=0) - own, 0) / 2
    if slot.direction is None or own == LABELLED:
        return weight
    if rivals and slot.is_a_place and _VIA.search(utterance.joined(utterance.before(place))):
        return -LABELLED  # a stop on the way is neither end
    if abs(way) < 2 and rivals and not (slot.is_a_place and rivals[0].is_a_place):
        way = max(way, 0) if slot.is_a_place or rivals[0].is_a_place else 0
    if not way and rivals and not (slot.is_a_place or rivals[0].is_a_place):
        way = succession(utterance, place)
    agreement = way if slot.direction == Direction.TO else -way
    if rivals and agreement <= -3 and not own:
        agreement *= 2  # what follows "to" is no origin, even if there is no other
    # With no rival, "for a friend in X" may still be where it goes.
    return weight + (agreement if rivals or abs(way) > 2 else agreement / 2)
