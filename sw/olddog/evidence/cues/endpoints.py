"""Which end of a connection an address or a port belongs to."""

import re
from collections.abc import Sequence

from .utterance import Utterance

_END = r"\b(?:(?P<origin>source|src|client|sender|sport)|destination|dest|dst|dport|server|target)"
_FILLER = r"(?: (?:the|ip|ipv[46]|address|addr|host|ports?|number|is|of|:|=|\[))*"
# "The source to A" sets the source, but "from the source to A" does not.
_NAMED = re.compile(rf"(?:(?<!from )(?<!from the )|(?!.* to\b)){_END}{_FILLER}(?: to)?$")
_NAMED_AFTER = re.compile(rf"(?:as|is) (?:the|my|our) {_END}\b")
_WAY = re.compile(rf"(?:\b(?:(?P<origin>from)|to|reach\w*)|>|→){_FILLER}$")
_CHANGE = re.compile(r"\b(?:chang|set|switch|swap|mov|updat|correct)\w*\b")
_ATTACHED = re.compile(r"(?:\] )?(?::|(?:, )?(?P<loosely>on |at )?ports?(?: :| =| number)?)")
_ONWARD = re.compile(r"(?:\] )?(?:(?::|port) \d+ )?(?:to|(?:- )?>|→)(?: \[)?")


def end_heading(utterance: Utterance, place: range, addresses: Sequence[range]) -> float:
    """As `roles.heading`. A port that follows an address is at that address's end."""
    if named := _NAMED_AFTER.match(utterance.joined(utterance.after(place))):
        return _heading(named)
    for at, address in enumerate(addresses):
        gap = _ATTACHED.fullmatch(utterance.joined(range(address.stop, place.start)))
        if gap and place not in addresses:
            way = end_heading(utterance, address, addresses)
            # "To A from B on port 443" means the port at A, if it means either.
            return max(way, 0) if gap["loosely"] or (at and "," in gap[0]) else way
    before = utterance.joined(utterance.before(place))
    is_a_change = _CHANGE.search(utterance.joined(utterance.sentence_before(place)))
    if side := _NAMED.search(before) or (not is_a_change and _WAY.search(before)):
        return _heading(side)
    later = [each for each in addresses if each.start >= place.stop] if place in addresses else []
    # "A to B", "A:5000 -> B".
    is_onward = later and _ONWARD.fullmatch(utterance.joined(range(place.stop, later[0].start)))
    return -3.0 if is_onward and not is_a_change else 0.0


def _heading(side: re.Match[str]) -> float:
    return -3.0 if side["origin"] else 3.0
