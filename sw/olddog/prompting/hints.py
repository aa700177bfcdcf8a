"""A line below a message that gives its values in the table's own spelling.

The hint binds nobody, but a small model follows it even when it is wrong. So it holds only what the
user surely wrote, and it never looks like a whole query while some input is in doubt.
"""

import datetime
from collections.abc import Iterator, Sequence

from olddog_implants.schema.notation import name_key, unescape

from ..evidence.candidates.candidate import Grade
from ..evidence.candidates.names import name_candidates
from ..evidence.cues.utterance import Utterance
from ..evidence.decision import decide
from ..evidence.reading.reader import Reading
from ..evidence.recognisers.names import Match
from ..evidence.recognisers.words import is_english
from ..evidence.request import Evidence, Request
from ..evidence.slots import Kind, Slot, Table

_MOST_NAMES = 40
_LONGEST_MESSAGE = 4000  # characters: a longer one is a document, and slow to read
_ABSENT = (Evidence.MISSING, Evidence.DEFAULT)

# Names that are not spelled as the table has them, with how near they come.
_Inexact = dict[tuple[Slot, str], Match]


def hint(
    table: Table,
    text: str,
    earlier: Sequence[str] = (),
    *,
    state: bool = False,
    today: datetime.date | None = None,
) -> str:
    """What to append to a message. `earlier` turns, or a `state`, may hold more flags."""
    if len(text) > _LONGEST_MESSAGE:
        return ""
    utterance = Utterance(text)
    reading = Reading(utterance, table, (), today or datetime.date.today())
    inexact = dict(_inexact_names(utterance, reading))
    request, *other_questions = reading.requests(None)
    values = {} if other_questions else _sure_values(request, inexact)
    flags = [slot for slot in table.slots if slot.kind == Kind.FLAGS]
    carried = [slot for slot in flags if state or _is_named_in(earlier, slot, table)]
    # A list of flags that may be only a part is given as spellings, which claim nothing.
    spellings = [name for slot in carried if slot in values for name in _names(slot, request)]
    if carried or not all(
        slot in values or _may_be_absent(slot, request, utterance, reading) for slot in table.slots
    ):
        values = {s: v for s, v in values.items() if _is_converted(s, v, request, inexact)}
    slips = [n for (s, n), match in inexact.items() if match < Match.PART and s not in values]
    lines = {
        "Mentioned": "; ".join(f"{slot.name}: {value}" for slot, value in values.items()),
        "Spelling:": ", ".join([*dict.fromkeys(slips + spellings)][:_MOST_NAMES]),
    }
    return "".join(f"\n({label} {line})" for label, line in lines.items() if line)


def _sure_values(request: Request, inexact: _Inexact) -> dict[Slot, str]:
    in_part = {slot for (slot, _), match in inexact.items() if match >= Match.PART}
    values = {}
    for slot, fill in request.fills.items():
        if fill.evidence != Evidence.QUOTED or slot in in_part:
            continue
        codes = [value.codes for value in fill.values]
        if any(len(each) != 1 for each in codes):
            continue
        if slot.kind == Kind.FLAGS and codes[0][0].bit_count() > _MOST_NAMES:
            continue
        is_rounded = slot.kind == Kind.NUMBER and abs(codes[0][0] - codes[-1][0]) <= 1
        if len(codes) == 1 or (len(codes) == 2 and is_rounded and _is_answered(request)):
            values[slot] = fill.values[0].text
    return values


def _names(slot: Slot, request: Request) -> list[str]:
    assert slot.field.vocabulary
    return slot.field.vocabulary.names(request.fills[slot].values[0].codes[0]) or []


def _is_answered(request: Request) -> bool:
    """Then both neighbours of a number that is finer than its field give one answer."""
    return decide(request, may_list=False).outcome == "answered"


def _may_be_absent(slot: Slot, request: Request, utterance: Utterance, reading: Reading) -> bool:
    """Where a name is lacking, the message may hold one that the table does not know."""
    if request.fills[slot].evidence not in _ABSENT or (slot.kind == Kind.NAME and not slot.default):
        return False
    return not slot.names or not any(
        utterance.is_proper(index) or not is_english(utterance.keys[index])
        for place in reading.leftovers.phrases
        for index in place
    )


def _is_converted(slot: Slot, value: str, request: Request, inexact: _Inexact) -> bool:
    """Whether a model could not get the value by copying the user's words."""
    if slot.kind in (Kind.FLAGS, Kind.YES_OR_NO) or (slot, unescape(value)) in inexact:
        return False
    said = request.fills[slot].said
    return name_key(unescape(value)) not in map(name_key, (said, *said.split()))


def _inexact_names(
    utterance: Utterance, reading: Reading
) -> Iterator[tuple[tuple[Slot, str], Match]]:
    for slot in (slot for slot in reading.table.slots if slot.names):
        firm = {
            each.place: [unescape(value.text) for value in each.values]
            for each in reading.candidates
            if each.slot is slot and each.is_firm and each.grade == Grade.QUOTED
        }
        for each in slot.index.find(utterance.words, reading.table.topic) if firm else ():
            names = firm.get(range(each.first, each.stop), [])
            if each.match != Match.EXACT and names == [each.names[0]]:
                yield (slot, names[0]), each.match


def _is_named_in(texts: Sequence[str], slot: Slot, table: Table) -> bool:
    return any(
        len(text) > _LONGEST_MESSAGE
        or any(each.weight > 0 for each in name_candidates(Utterance(text), slot, table))
        for text in reversed(texts)
    )
