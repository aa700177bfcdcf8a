"""Sorts the names in a message into the implant's fields, as a hint below that message.

A small model copies every name that it sees, denied or not, and no example teaches it otherwise.
So the commonest English denials are read here. The hint binds nobody: the model writes the query.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from olddog_implants.schema.fields import Field

from .mentions import Mention, Mentions

_LONGEST = 40  # names
_LIGHT = (
    r"(?: (?:have|has|had|got|get|gotten|found|find|pick|picked|up|collect|collected|own|hold"
    r"|holding|carry|carrying|use|using|with|yet|even|the|an?|any|my|of))*"
)
_DENIAL = re.compile(
    r"\b(?:(?:not|never|n ['’] t|\w+n ['’] t|dont|cannot|instead of|rather than)(?: in| at| from)?"
    r"|no|no longer|neither|without|minus|except|lack(?:s|ed|ing)?|missing|lose|lost"
    rf"|drop|dropped|gave up|give up){_LIGHT}$"
)
_DENIAL_AFTER = re.compile(r"(?:is|are|was|were) (?:still )?(?:missing|gone|lost)\b")
_JOINED = re.compile(r"(?:, )?(?:or|nor)(?: the| any)?|and(?: the)?")
_SUPPOSITION = re.compile(r"\b(?:if|suppos\w+|imagine|assum\w+|instead)\b[^.?!]*$")
_GRAMMAR_WORDS = re.compile(
    r"\W*|[0-9]+|the|an?|my|in|into|inside|at|from|for|to|of|on|by|via|about|around|near|after"
    r"|before|with|without|and|or|but|if|not|no|is|are|was|i|we|it|now|then|next|please|instead"
    r"|what|where|which|when|how"
)
_CAPITAL = re.compile(r"[^.?!:] [A-Z]\w")  # within a sentence
_CLAUSE = r"(?i:i|we|you|he|she|they|it|am|is|are|was|were|has|have|had|now|then)\b"
_LISTED_AFTER = re.compile(
    rf"(?:, \w+(?: \w+)? )*(?:, )?and (?!{_CLAUSE})(?:\w+ ){{0,2}}\w+(?: [.,?!]|$)"
)
_LISTED_BEFORE = re.compile(
    r"\w (?:, )?and$|(?:^,|:|\b(?:with|has|have|got|\w+ing)) (?:\w+ ){1,3},$"
)
_NOTHING = r"\b(?:nothing|empty|no {0}|any {0}|anything else)\b"


def hint(mentions: Mentions, text: str, *, follows: bool = False) -> str:
    """A line to put below a message, or nothing. `follows`: earlier turns may hold more flags."""
    found = mentions.find(text)
    values = shortlist(mentions, text, follows=follows)
    if values:
        terms = (f"{field.name}: {', '.join(names) or 'none'}" for field, names in values.items())
        return f"\n(Mentioned {'; '.join(terms)})"
    slips = list(dict.fromkeys(each.name for each in found if not each.exact))
    return f"\n(Spelling: {', '.join(slips[:_LONGEST])})" if slips else ""


def shortlist(mentions: Mentions, text: str, *, follows: bool = False) -> dict[Field, list[str]]:
    """Empty unless the text settles every field that takes one name."""
    found, values = mentions.find(text), {}
    fields = [field for field in mentions.schema.inputs if field.vocabulary]
    owners = {
        each.name: [f for f in fields if f.vocabulary and f.vocabulary.code(each.name) is not None]
        for each in found
    }
    if all(field.is_flags for field in fields) or any(len(own) > 1 for own in owners.values()):
        return {}
    for field in fields:
        own = [each for each in found if owners[each.name] == [field]]
        # The last word on a name stands: "I have Bombs. What if I lost Bombs?"
        denied = dict(_denials(found, own))
        kept = [each for each in own if not denied[each.name]]
        if any(_may_hide_a_name(each, field) for each in kept):
            return {}
        names = list(dict.fromkeys(each.name for each in kept))
        if not field.is_flags:
            supposed = {each.name for each in kept if _SUPPOSITION.search(each.before.lower())}
            values[field] = names if len(names) < 2 else list(supposed)
            if len(values[field]) != 1:
                return {}
        elif names or (own and not follows) or _says_nothing(field, text):
            values[field] = names
        elif follows:
            return {}
    return values if sum(map(len, values.values())) <= _LONGEST else {}


def _denials(found: list[Mention], own: list[Mention]) -> Iterator[tuple[str, bool]]:
    """A denial runs on through a list: "no Bombs, Missiles or Charge Beam"."""
    earlier = {later: first for first, later in pairwise(found)}
    denied: dict[Mention, bool] = {}
    for index, each in enumerate(own):
        gaps = (later.gap.lower() for later in own[index:])
        joined = _JOINED.fullmatch(next((gap for gap in gaps if gap != ","), ""))
        denied[each] = bool(
            _DENIAL.search(each.gap.lower())
            or _DENIAL_AFTER.match(each.after.lower())
            or (joined and each in earlier and denied.get(earlier[each]))
        )
        yield each.name, denied[each]


def _says_nothing(field: Field, text: str) -> bool:
    return bool(re.search(_NOTHING.format(re.escape(field.name)), text, re.IGNORECASE))


def _may_hide_a_name(mention: Mention, field: Field) -> bool:
    """A hint must not turn South Sudan into Sudan, nor drop an unlisted flag from a list."""
    if _CAPITAL.search(f"name {mention.after}") or _CAPITAL.search(mention.gap):
        return True
    if field.is_flags:
        return bool(_LISTED_AFTER.match(mention.after) or _LISTED_BEFORE.search(mention.gap))
    beside = mention.gap.rpartition(" ")[2], mention.after.partition(" ")[0]
    # Where capitals do not show how far a name reaches, any word beside it may belong to it.
    return any(
        (word.istitle() or not mention.capitalised)
        and not _GRAMMAR_WORDS.fullmatch(word.lower())
        and word.lower() != field.name.lower()
        for word in beside
    )
