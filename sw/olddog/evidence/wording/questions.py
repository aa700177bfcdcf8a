"""The questions back to the user."""

import re
from collections import Counter
from collections.abc import Sequence

from ..decision import Decision
from ..request import Evidence, Fill
from ..slots import Kind, Slot, Table
from .phrases import (
    MOST_CHOICES,
    listed,
    shown_value,
)

_PLURAL = re.compile(r"\w+[^su]s")


def question(decision: Decision) -> str:
    fills = decision.request.fills
    # Words that could go to either of two inputs are no suggestion for one of them.
    uses = Counter(fills[slot].said for slot in decision.about)
    fills = {s: Fill(f.evidence) if f.said and uses[f.said] > 1 else f for s, f in fills.items()}
    bare = [slot for slot in decision.about if not (fills[slot].values or fills[slot].said)]
    if len(bare) > 1:
        wanted = [f"What are the {listed([_label_with_unit(slot) for slot in bare])}?"]
        return " ".join(
            [*wanted, *(_question(s, fills[s]) for s in decision.about if s not in bare)]
        )
    return " ".join(_question(slot, fills[slot]) for slot in decision.about)


def which_table(tables: Sequence[Table]) -> str:
    return f"Is that about {listed([table.implant.name for table in tables], 'or')}?"


def _question(slot: Slot, fill: Fill) -> str:
    values = fill.values[:MOST_CHOICES]
    by = f"By “{fill.said}”, do you mean" if fill.said else f"For the {slot.label}, do you mean"
    if slot.kind == Kind.YES_OR_NO:
        return f"{slot.label[0].upper()}{slot.label[1:]}: yes or no?"
    if values and all(len(value.codes) <= 1 for value in values):
        shown = [shown_value(slot, value) for value in values]
        if fill.evidence == Evidence.INFERRED and fill.said and len(shown) == 1:
            return f"{by} {slot.label} {shown[0]}?"
        return f"{by} {'; or '.join(shown) if slot.kind == Kind.FLAGS else listed(shown, 'or')}?"
    asked = _open_question(slot, is_vague=bool(fill.said))
    if fill.said and slot.names:
        return f"I do not find “{fill.said}” in the table. {asked}"
    return asked


def _open_question(slot: Slot, *, is_vague: bool) -> str:
    is_flags = slot.kind == Kind.FLAGS
    if slot.label in ("from", "to") and slot.kind == Kind.NAME:
        choices = slot.names if len(slot.names) <= MOST_CHOICES else []
        return f"{slot.label.title()} which{': ' * bool(choices)}{listed(choices, 'or')}?"
    if len(slot.names) > MOST_CHOICES:
        return f"Which {slot.label}, if any?" if is_flags else f"Which {slot.label}?"
    if slot.names or is_flags:
        choices = [*slot.names, "none"] if is_flags else slot.names
        return f"Which {slot.label}: {listed(choices, 'or')}?"
    if slot.kind == Kind.NUMBER and _PLURAL.fullmatch(slot.label):
        return f"How many {slot.label}{', exactly' if is_vague else ''}?"
    return f"What is the {'exact ' if is_vague else ''}{_label_with_unit(slot)}?"


def _label_with_unit(slot: Slot) -> str:
    if slot.label in ("from", "to"):
        return f"“{slot.label}”"
    if slot.unit is None or slot.unit.symbol.lower() in slot.label.lower():
        return slot.label
    return f"{slot.label} in {slot.unit.symbol}"
