"""The words that no input took. One of them may be a value that the table does not have.

They get a look before a default, an earlier value or a list of cases stands in for an input.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import groupby

from .candidates.candidate import Candidate
from .cues.roles import BESIDE, LABELLED, heading, naming
from .cues.stance import is_denied
from .cues.utterance import Utterance
from .opinion import NOT_GIVEN, Opinion
from .recognisers.words import is_english
from .request import Evidence, Fill
from .slots import Direction, Kind, Slot, Table
from .values import of_name

# The words of asking for anything at all.
_ASKING = frozenset(
    """afternoon ask asking advise answer appreciate bye cheers check confirm cost costs current
    currently curious dear evening exactly find give good great help hoping info information
    interested know look looking love madam make mean meant morning next quick quote question say see
    send show sir sort suppose sure take think time try trying use using way wonder wondering work
    works wrong""".split()
)
_MOST_PHRASES, _MOST_NAMES = 24, 60
_LIST_GAP = re.compile(r"(?:, )?(?:and|&|plus|\+)(?: (?:the|an?|some|also))?|,")

DOUBT = 0.25
TRACE = None


def leftover_phrases(utterance: Utterance, table: Table, taken: Collection[int]) -> list[range]:
    def is_left(index: int) -> bool:
        word = utterance.words[index]
        is_own = utterance.stems[index] in table.topic or word.key in _ASKING
        return word.is_content and len(word.key) > 1 and index not in taken and not is_own

    runs = (list(run) for left, run in groupby(range(len(utterance.words)), is_left) if left)
    return [range(run[0], run[-1] + 1) for run in runs]


def guess(
    utterance: Utterance,
    table: Table,
    slot: Slot,
    taken: Collection[int],
    opinion: Opinion | None,
    others: Mapping[Slot, str],
    *,
    is_asked: bool = False,
) -> Fill | None:
    """What the leftovers may say of an input that has no candidate. None: it was left out."""
    phrases = leftover_phrases(utterance, table, taken)
    if not phrases:
        return None
    marks = {place: _mark(utterance, table, slot, place, taken, is_asked) for place in phrases}
    phrases = sorted(phrases, key=lambda place: -marks[place])[:_MOST_PHRASES]
    names = slot.names if len(slot.names) <= _MOST_NAMES else []
    stand_ins = [NOT_GIVEN, *filter(None, [others.get(slot)])]
    names = [name for name in names if name not in stand_ins]
    words = [index for place in phrases for index in place]
    figures = [] if slot.names else list("123456789")
    options = [*stand_ins, *names, *figures, *(utterance.words[index].text for index in words)]
    shares = opinion.rank(table, slot, options, others) if opinion else None
    if shares is None:
        best = phrases[0]
        return _unlisted(utterance, slot, best, marks[best]) if marks[best] >= 2 else None
    by_name = dict(zip([*names, *figures], shares[len(stand_ins) :], strict=False))
    by_word = dict(zip(words, shares[-len(words) :], strict=True))
    copied = {place: sum(by_word[index] for index in place) for place in phrases}
    best = max(phrases, key=lambda place: copied[place] * 3 ** marks[place])
    absent = sum(shares[: len(stand_ins)])
    name = max(by_name, key=by_name.__getitem__, default="")
    if TRACE is not None:
        TRACE.append(
            (
                slot.name,
                round(absent, 2),
                utterance.quote(best),
                round(copied[best], 3),
                marks[best],
                name,
                round(by_name.get(name, 0), 2),
            )
        )
    odds = copied[best] * 3 ** marks[best]
    is_copied = odds > DOUBT * absent
    is_named = by_name.get(name, 0) > absent
    if not (is_copied or is_named or marks[best] >= 3):
        return None
    if name in names and by_name[name] > copied[best] / 2 and marks[best] < 3:
        said = utterance.quote(best) if is_copied else ""
        return Fill(Evidence.INFERRED, (of_name(slot.field, name),), said)
    return _unlisted(utterance, slot, best, marks[best] + 2 * (copied[best] > 0.5))


def unlisted_flag(
    utterance: Utterance, table: Table, mentions: Sequence[Candidate], taken: Collection[int]
) -> Fill | None:
    """Something that stands in a list with flags, and is none of them."""
    held = [each for each in mentions if each.is_firm and not each.is_denied]
    for place in leftover_phrases(utterance, table, taken):
        following = utterance.after(place)
        for each in held:
            slot = each.slot
            is_after = each.place.stop <= place.start
            gap = utterance.joined(
                range(each.place.stop, place.start)
                if is_after
                else range(place.stop, each.place.start)
            )
            if not _LIST_GAP.fullmatch(gap) or is_denied(utterance, place, taken):
                continue
            is_proper = all(map(utterance.is_proper, place))
            if is_after:
                next_word = utterance.key(place.stop)
                is_item = (
                    not following
                    or next_word == "and"
                    or utterance.stems[place.stop] in slot.header
                )
                if gap == ",":
                    is_item = next_word in ("and", ",")
                is_item = (is_item and len(place) < 3) or is_proper
            else:
                is_item = (
                    gap != ","
                    or is_proper
                    or utterance.key(place.start - 1) in (",", ":", "with", "to")
                )
            if is_item:
                return _unlisted(utterance, slot, place, 3 if is_proper else 0)
    return None


def _mark(
    utterance: Utterance,
    table: Table,
    slot: Slot,
    place: range,
    taken: Collection[int],
    is_asked: bool,
) -> int:
    """How many signs there are that a phrase stands where this input's value would."""
    attached = naming(utterance, place, slot, taken)
    marks = 4 if attached == LABELLED else 2 if attached == BESIDE else int(attached > 0)
    if slot.kind not in (Kind.NAME, Kind.FLAGS):
        return marks
    is_odd = any(utterance.is_proper(i) or not is_english(utterance.keys[i]) for i in place)
    way = heading(utterance, place, ())
    if slot.direction and abs(way) > 2:
        is_its_way = (way > 0) == (slot.direction == Direction.TO)
        marks += (2 if is_odd else 0) if is_its_way else -2 * bool(table.rivals[slot])
    shapes = {_shape(name) for name in slot.names[:_MOST_NAMES]}
    is_like_a_code = (
        any(map(str.isdigit, utterance.joined(place))) and _shape(utterance.quote(place)) in shapes
    )
    is_the_reply = is_asked and len(utterance.words) - len(place) < 4
    return marks + is_odd + 2 * is_like_a_code + 2 * is_the_reply


def _shape(name: str) -> str:
    return re.sub(r"\d+", "0", name.lower())


def _unlisted(utterance: Utterance, slot: Slot, place: range, marks: int) -> Fill:
    said = utterance.quote(place)
    value = of_name(slot.field, said)
    if marks >= 2 and slot.kind in (Kind.NAME, Kind.FLAGS) and not value.codes:
        return Fill(Evidence.UNLISTED, (value,), said)
    return Fill(Evidence.UNCLEAR, (), said if slot.kind in (Kind.NAME, Kind.FLAGS) else "")
