"""Whether the writer asserts a value, denies it, has given it up, or puts it forward instead."""

import re
from bisect import bisect_right
from collections.abc import Collection, Sequence

from .utterance import Utterance

_NOT = re.compile(
    r"not|never|none|nobody|cannot|\w+n't|(?:do|does|did|is|are|was|were|have|has|had|ca|wo|ai|would)nt"
)
_NO = re.compile(r"no|non|neither|nor|without|minus|zero|0")
_LACK = re.compile(
    r"\b(?:instead of|rather than|other than|apart from|except(?: for)?|no longer|w / o"
    r"|lack(?:s|ed|ing)?|missing|lose|loses|lost|drop|dropp(?:ed|ing)|remove|skip|scrap|scratch"
    r"|forget"
    r"|cancel(?:l?ed|l?ing)?|(?:give|gave|given) up(?: on)?|gone off|(?:take|leave) (?:off|out))"
    r"(?: (?:the|a|an|my|our|any|that|about))*$"
)
_DENIED_AFTER = re.compile(
    r"(?:(?!and|or|who|that)\w+ )?(?:(?:is|are|was|were|has been|got) (?:still )?(?:(?:missing"
    r"|gone|lost|out)(?: now)?$|wrong|cancelled"
    r"|a mistake|sold out|too \w+|full$|closed|down$|unavailable)|(?:is not|isn't|are not|aren't"
    r"|not) (?:needed|wanted|required|necessary)"
    r"|by mistake)"
)
# These take a denial for themselves: "I don't know the price of X" does not deny X.
_ABSORBS = re.compile(
    r"sure|know|mind|matter|care|only|just|wait|believe|understand|remember|if|whether|what|how"
    r"|which|where|when|why|that|and|so|i|we|i'm|it|it's|please|rush|problem|worries|idea"
)
# In "it does not work on my X", X is taken for granted.
_THEIR_OWN = re.compile(r"\w\w\w (?<!not )(?:on|in|at|with|for|from|of) (?:my|our)$")
_CANNOT = re.compile(
    r"\b(?:cannot|can't|cant|can not|mustn't|must not|shouldn't|should not|not allowed|unable to"
    r"|avoid(?:s|ing)?|free (?:of|from))\b"
)
_PAST = re.compile(
    r"\b(?:last time|used to|previously|originally|at first|normally|usually|was going to"
    r"|were going to"
    r"|thought|old|born|(?:switch|chang|upgrad|downgrad|mov)\w* from|had been)\b|\b(?:was"
    r"|were)(?! \w+ing\b)(?: \w+){0,2}$"
)
_NOW = re.compile(
    r"\b(?:if|suppos\w+|imagine|assum\w+|say|actually|meant?|now|this time|make (?:it|that)|really"
    r"|what about|how about|correction|sorry|decided|going with|go with|(?:switch|chang|upgrad"
    r"|downgrad|mov)\w*(?: \w+){0,4} to)\b"
)
_FAILING_THAT = re.compile(
    r"\b(?:otherwise|failing that|or maybe|if (?:not|none|nothing|(?:that|there)(?:'s| is"
    r"| are)? (?:not|no|isn't|aren't)))\b"
)
_WANTED = re.compile(
    r"\b(?:want\w*|need\w*|like|prefer\w*|would|will|'d|'ll|us(?:e|ing)|choose|chose|book|order"
    r"|so)\b"
)
_UNREAL = re.compile(
    r"\b(?:hop(?:e|ing) to|plan(?:ning)? to|next (?:year|month)|fail\w*|expir\w+|laps\w+|thought"
    r"|used to"
    r"|wish|considering|maybe|might|possibly|out ?gr[eo]w\w*|gr[eo]wn? out of)\b"
)
_THIRD_PERSON = re.compile(r"\b(?:he|she|his|her|they|their|my \w+'s|my \w+ (?:is|has|\w+s))\b")
_SUPPOSED = re.compile(r"\b(?:if|suppos\w+|imagine|assum\w+|say|once)\b")
_NOW_AFTER = re.compile(r"(?:\w+ )?(?:instead(?! of)|now|this time|after all|then$)")


def is_denied(utterance: Utterance, place: range, taken: Collection[int] = ()) -> bool:
    """A denial reaches over a verb, and no further than the first value. Those are `taken`."""
    before = utterance.before(place)
    if (
        _LACK.search(utterance.joined(before))
        or utterance.joined(range(place.start - 2, place.start)) == "non -"
    ):
        return True
    if re.search(
        r"\b(?:any|every)\w* but(?: the)?$", utterance.joined(range(place.start - 3, place.start))
    ):
        return True
    if _DENIED_AFTER.match(utterance.joined(utterance.after(place))):
        return True
    if _THEIR_OWN.search(utterance.joined(before)):
        return False
    content = 0
    for index in reversed(before[-5:]):
        key = utterance.keys[index]
        if _NOT.fullmatch(key):
            # "Isn't there a …?" asks for it.
            return index > before.start or utterance.key(index + 1) not in ("there", "it", "you")
        if _NO.fullmatch(key):
            is_answer = key == "no" and utterance.key(index + 1) in ("the", "a", "my", "for", "to")
            return not is_answer and content <= (key != "no" or place.start - index == 2)
        content += utterance.words[index].is_content
        if index in taken or _ABSORBS.fullmatch(key) or content > 1:
            break
    return False


def is_ruled_out(utterance: Utterance, place: range) -> bool:
    """The writer cannot have it, which is not the same as not having it."""
    following = utterance.joined(range(place.stop, place.stop + 2))
    is_free = re.match(r"(?:- )?free\b", following)
    return bool(is_free or _CANNOT.search(utterance.joined(utterance.before(place)[-4:])))


def is_a_fallback(utterance: Utterance, place: range) -> bool:
    """It is wanted only if something else cannot be had."""
    return bool(_FAILING_THAT.search(utterance.joined(utterance.sentence_before(place))))


def is_unreal(utterance: Utterance, place: range) -> bool:
    """It is hoped for, over or mistaken, by some word of its clause."""
    clause = range(utterance.before(place)[-5:].start, utterance.after(place)[:4].stop)
    return bool(_UNREAL.search(utterance.joined(clause)))


def is_someone_elses(utterance: Utterance, place: range) -> bool:
    return bool(_THIRD_PERSON.search(utterance.joined(utterance.before(place))))


def is_supposed(utterance: Utterance, place: range) -> bool:
    return bool(_SUPPOSED.search(utterance.joined(utterance.sentence_before(place))))


def preference(utterance: Utterance, place: range) -> int:
    """Between two values for one input, the writer means the one for which this is greater."""
    clause = utterance.before(place)
    before = utterance.joined(clause)
    is_now = bool(_NOW.search(before) or _NOW_AFTER.match(utterance.joined(utterance.after(place))))
    earlier = utterance.joined(range(clause.start - 4, clause.start))
    follows_a_turn = bool(re.search(r"\b(?:but|(?:sorry|actually|no|wait|mean|oops) \W)$", earlier))
    return (is_now or follows_a_turn) - (not is_now and bool(_PAST.search(before)))


def prominence(utterance: Utterance, place: range, others: Sequence[range]) -> int:
    """Weak signs that a value is the one asked about. `others` are the other inputs' values."""
    sentence, clause = utterance.sentence[place.start], utterance.clause[place.start]
    end = bisect_right(utterance.sentence, sentence) - 1
    lead, rest = utterance.joined(utterance.before(place)), utterance.joined(utterance.after(place))
    return (
        any(utterance.sentence[other.start] == sentence for other in others)
        + any(utterance.clause[other.start] == clause for other in others)
        + 2 * (utterance.keys[end] == "?")
        + bool(_WANTED.search(lead) or re.match(r"(?:that )?(?:i|we) (?:want|need)", rest))
    )
