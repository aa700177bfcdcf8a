"""The product's candidates, as the methods that it is compared with are given them."""

import datetime
from collections.abc import Iterable, Sequence

from ...evidence.candidates.candidate import Candidate, Grade
from ...evidence.candidates.search import find_candidates
from ...evidence.cues.utterance import Utterance
from ...evidence.slots import Kind, Slot, Table
from ...evidence.values import Value

NOT_GIVEN = "not given"
_MOST_VALUES = 4
_CLEAR_LEAD = 1.0  # in weight

Choices = dict[Slot, list[Value]]


def choices_in(table: Table, texts: Sequence[str], today: datetime.date) -> Choices:
    """Each input's values, likeliest first, or its flags. Later messages replace earlier ones."""
    choices = {slot: [slot.default] for slot in table.slots if slot.default}
    for text in texts:
        found = _plausible(table, text, today)
        for slot in table.slots:
            own = [each for each in found if each.slot is slot]
            kept = [each for each in own if not each.is_denied]
            if slot.kind == Kind.FLAGS and own:
                denied = _values(each for each in own if each.is_denied)
                held = dict.fromkeys([*choices.get(slot, ()), *_values(kept)])
                choices[slot] = [flag for flag in held if flag not in denied]
            elif kept:
                best = [each for each in kept if each.is_firm] or kept
                choices[slot] = _values(sorted(best, key=lambda each: -each.weight))[:_MOST_VALUES]
    return choices


def hint(table: Table, texts: Sequence[str], today: datetime.date) -> str:
    """A line to put below the last message, unless that holds no candidate."""
    if not _plausible(table, texts[-1], today):
        return ""
    choices, terms = choices_in(table, texts, today), []
    for slot in table.slots:
        values = [value.text for value in choices.get(slot, ())]
        flags, others = ", ".join(values) or "none", " or ".join(values) or NOT_GIVEN
        terms.append(f"{slot.name}: {flags if slot.kind == Kind.FLAGS else others}")
    return f"\n(Mentioned {'; '.join(terms)})"


def _plausible(table: Table, text: str, today: datetime.date) -> list[Candidate]:
    """Words count for an input unless they clearly suit another one better."""
    found = [
        each
        for each in find_candidates(Utterance(text), table, today)
        if each.values and each.weight >= 0 and each.grade != Grade.UNCLEAR
    ]
    return [
        each
        for each in found
        if not any(
            other.place == each.place and other.weight >= each.weight + _CLEAR_LEAD
            for other in found
        )
    ]


def _values(candidates: Iterable[Candidate]) -> list[Value]:
    return list(dict.fromkeys(value for each in candidates for value in each.values))
