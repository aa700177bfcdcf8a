"""Of two like values, what someone has or had comes first, and what they want comes next."""

import re

from .utterance import Utterance

_THE = r"(?: (?:the|a|an|my|our|some))?$"
_REPLACES = r"\b(?:follow|replac|swap|exchang)\w*"
_FIRST = re.compile(
    rf"(?:(?:\bis|'s|\bits|\bwritten)(?: all)? in|{_REPLACES}"
    rf"|\b(?:have|got|had|was|were|after|(?:i'm|currently) on|my|having \w+"
    rf"|last(?: \S+){{1,3}})){_THE}"
)
_NEXT = re.compile(
    rf"(?:\b(?:then|will be|give me|buy\w*|plan\w*|(?:wants?|needs?|like)(?: \w+){{0,2}}"
    rf"|(?:going|propose|plan\w*|intend\w*|about) to \w+)(?: in)?"
    rf"|{_REPLACES}(?: \w+){{1,4}} (?:with|by|for)){_THE}"
)
_FIRST_AFTER = re.compile(r"(?:then|was|were|followed by|last (?:year|time|season))\b")
_NEXT_AFTER = re.compile(r"(?:after|(?:is )?next|instead of)\b")
_WEIGHT = 1.5


def succession(utterance: Utterance, place: range) -> float:
    """A heading: positive for what comes next, and 0 where the signs disagree."""
    before, after = (utterance.joined(side(place)) for side in (utterance.before, utterance.after))
    is_first = bool(_FIRST.search(before))
    is_next = bool(_NEXT.search(before)) and not re.search(_REPLACES + _THE, before)
    if not (is_first or is_next):
        is_first, is_next = bool(_FIRST_AFTER.match(after)), bool(_NEXT_AFTER.match(after))
    return _WEIGHT * (is_next - is_first)
