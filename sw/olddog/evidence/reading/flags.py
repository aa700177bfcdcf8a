"""The value of an input that is a list of flags: which of those mentioned are held."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from olddog_implants.schema.terms import NOT_GIVEN

from ..candidates.candidate import Candidate, Grade
from ..cues.stance import is_ruled_out, is_someone_elses, is_supposed, is_unreal, preference
from ..cues.utterance import Utterance
from ..opinion import Opinion
from ..request import Evidence, Fill
from ..slots import Slot, Table
from ..values import of_code
from .assignment import ENOUGH

_MOST_DOUBTFUL = 4
_NOTHING = re.compile(
    r"\b(?:nothing(?! (?:too|special|fancy|urgent|with|that|containing|made))|none|empty|(?:or|not"
    r"|n't \w+) anything(?: else)?)\b"
)
_NONE_OF = re.compile(r"(?:\bno|\bwithout|\bzero|(?:\bnot|n't|nt)(?: \w+)? any)(?: \w+)?$")
_ALSO = re.compile(r"\b(?:also|too|as well|add\w*|plus|on top|forgot|both|another|throw in|and)\b")
_ONLY = re.compile(r"\b(?:only|just)\b(?: \S+){0,3}$")
_INSTEAD = re.compile(r"\b(?:instead(?! of)|meant|make (?:it|that))\b")
_CORRECTED = re.compile(r"(?:^not|\binstead of|\brather than)$")
_UNDONE = re.compile(r"but (?:\w+ ){1,3}(?:it|that|them)\b")  # "… but I mended that"
_FINE = re.compile(
    r"(?:(?:and|or|,) \w+ )*(?:is|are|'s) (?:\w+ )?(?:fine|ok|okay|alright|no problem)\b"
)
_FINE_WITH = re.compile(
    r"\b(?:(?:fine|ok|okay|alright) with|can \w+(?: with)?|love|like)(?: \w+ (?:and|or))?$"
)


@dataclass(frozen=True)
class Polarity:
    """ "No nuts" leaves nuts off a list of toppings, and puts them on a list of things to avoid."""

    table: Table
    slot: Slot
    opinion: Opinion | None

    @property
    def is_negative(self) -> bool | None:
        return self.opinion.are_shunned(self.table, self.slot) if self.opinion else None

    def holds_denied(self, mention: Candidate, *, is_ruled_out: bool) -> bool | None:
        """Where the polarity is unknown, the wording and the model's query must agree."""
        if self.is_negative is not None:
            return self.is_negative
        options = [mention.values[0].text, NOT_GIVEN]
        shares = self.opinion.rank(self.table, self.slot, options, {}) if self.opinion else None
        if is_ruled_out:
            return True if shares and shares[0] > ENOUGH else None
        return False if shares is None else None


def read_flags(
    utterance: Utterance,
    slot: Slot,
    candidates: Sequence[Candidate],
    earlier: int | None,
    polarity: Polarity,
) -> Fill | None:
    """`earlier` are the flags held so far. Each doubtful flag doubles the number of readings."""
    mentions = [each for each in candidates if each.weight > 0]
    for each in mentions:
        if each.grade == Grade.UNLISTED and each.is_firm and not each.is_denied:
            return Fill(Evidence.UNLISTED, each.values, utterance.quote(each.place))
    mentions = [each for each in mentions if each.grade != Grade.UNLISTED]
    is_none = says_none(utterance, slot)
    if not mentions:
        return Fill(Evidence.QUOTED, (of_code(slot.field, 0),)) if is_none else None
    held: dict[int, bool | None] = {}
    for at, each in enumerate(mentions):
        verdict = _is_held(utterance, each, polarity)
        if verdict and _is_set_aside(utterance, each, mentions[:at], mentions[at + 1 :]):
            verdict = None
        is_sure = each.is_firm and len(each.values) == 1
        held |= {
            value.codes[0]: verdict if is_sure or verdict is False else None
            for value in each.values
        }
    is_none |= len(held) == len(slot.names)  # each flag is spoken of
    was_held = any(not each.is_denied for each in mentions)
    if (
        earlier is None
        and not (is_none or was_held)
        and not any(v is not False for v in held.values())
    ):
        # What someone lacks does not say what else they have.
        return Fill(Evidence.UNCLEAR)
    doubtful = [flag for flag, verdict in held.items() if verdict is None]
    if len(doubtful) > _MOST_DOUBTFUL:
        return Fill(Evidence.UNCLEAR)
    sure, mentioned = sum(flag for flag, verdict in held.items() if verdict), sum(held)
    adds = bool(_ALSO.search(utterance.joined(range(len(utterance.keys)))))
    starts = (
        [0]
        if (is_none and not adds) or not earlier
        else _starts(utterance, mentions, earlier, held)
    )
    codes = [
        start & ~mentioned | sure | sum(some)
        for start in starts
        for some in product(*((flag, 0) for flag in doubtful))
    ]
    values = tuple(of_code(slot.field, code) for code in dict.fromkeys(codes))
    is_guess = any(each.grade == Grade.INFERRED and not each.is_denied for each in mentions)
    return Fill(Evidence.INFERRED if is_guess else Evidence.QUOTED, values)


def _is_held(utterance: Utterance, mention: Candidate, polarity: Polarity) -> bool | None:
    place = mention.place
    before, after = utterance.before(place), utterance.after(place)
    if mention.is_denied or is_ruled_out(utterance, place):
        beside = {utterance.stems[index][:5] for index in (*before[-4:], *after[:1])}
        if beside & {each[:5] for each in mention.slot.header}:
            return not mention.is_denied  # a denial is then of the input: "not allergic to"
        if utterance.key(place.start - 2) == "no" and utterance.words[place.start - 1].is_content:
            return None  # "no working X" may deny only the word between
        if polarity.is_negative and _CORRECTED.search(utterance.joined(before)):
            return None
        return polarity.holds_denied(mention, is_ruled_out=is_ruled_out(utterance, place))
    following = utterance.joined(range(place.stop, place.stop + 10))
    if _UNDONE.match(utterance.joined(range(after.stop, after.stop + 6))):
        return None
    if _FINE.match(following) and polarity.is_negative is None:
        return None
    is_welcome = _FINE.match(following) or _FINE_WITH.search(utterance.joined(before))
    return not (is_welcome and polarity.is_negative)


def _is_set_aside(
    utterance: Utterance,
    mention: Candidate,
    earlier: Sequence[Candidate],
    later: Sequence[Candidate],
) -> bool:
    """Another clause has the only flags that count, or this one belongs to the past."""
    for other in later:
        is_apart = utterance.clause[other.place.start] != utterance.clause[mention.place.start]
        lead = utterance.joined(utterance.before(other.place))
        if is_apart and not other.is_denied and _ONLY.search(lead) and not _ALSO.search(lead):
            return True
        lead = utterance.joined(utterance.sentence_before(other.place))
        rest = utterance.joined(utterance.after(other.place))
        is_a_new_start = (
            utterance.sentence[other.place.start] != utterance.sentence[mention.place.start]
        )
        if is_a_new_start and not (
            other.is_denied
            or is_supposed(utterance, other.place)
            or _ALSO.search(f"{lead} {rest}")
            or not lead
        ):
            return True
    own = utterance.joined(utterance.before(mention.place))
    if any(_ONLY.search(utterance.joined(utterance.before(other.place))) for other in earlier):
        is_apart = (
            utterance.sentence[mention.place.start] != utterance.sentence[earlier[-1].place.start]
        )
        if is_apart and not is_supposed(utterance, mention.place) and not _ALSO.search(own):
            return True
    others = [each for each in (*earlier, *later) if not each.is_denied]
    if is_someone_elses(utterance, mention.place) and any(
        re.search(r"\b(?:i|i'm|im|i've|me)\b", utterance.joined(utterance.before(each.place)))
        and not is_someone_elses(utterance, each.place)
        for each in others
    ):
        return True
    is_plain_past = re.search(r"\b(?:was|were)\b", own)
    is_past = preference(utterance, mention.place) < 0 and not is_plain_past
    return is_past or is_unreal(utterance, mention.place)


def _starts(
    utterance: Utterance, mentions: Sequence[Candidate], earlier: int, held: dict[int, bool | None]
) -> list[int]:
    """What a later message's flags are added to: the earlier ones, nothing, or either."""
    text = utterance.joined(range(len(utterance.keys)))
    first = mentions[0].place
    if _ONLY.search(utterance.joined(utterance.before(first))) and not _ALSO.search(
        text.removeprefix("and")
    ):
        return [0]
    if _INSTEAD.search(text) and False not in held.values():
        return [0] if earlier.bit_count() == 1 else [0, earlier]
    if _ALSO.search(text) or is_supposed(utterance, first) or False in held.values():
        return [earlier]
    return [earlier, 0]


def says_none(utterance: Utterance, slot: Slot) -> bool:
    for index, own in enumerate(utterance.stems):
        if own in slot.header:
            place = range(index, index + 1)
            before = utterance.before(place)
            is_of_a_flag = (
                bool(before)
                and utterance.words[index - 1].is_content
                and utterance.stems[index - 1] not in slot.cues
            )
            if _NONE_OF.search(utterance.joined(before)) and not (
                is_of_a_flag and slot.index.find(utterance.words[index - 1 : index])
            ):
                return True
    return bool(_NOTHING.search(utterance.joined(range(len(utterance.keys)))))
