"""The sentences that give an answer, and say what it holds for."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from itertools import pairwise

from olddog_implants.schema.notation import name_key

from ..decision import Decision, Query
from ..slots import Kind, Slot, Table
from ..values import Value
from .phrases import (
    as_sentence,
    bare_value,
    holds_for,
    in_words,
    joined_clauses,
    listed,
    outputs_in_words,
    shown_value,
    span,
    verb_for,
)


def answer_sentence(
    table: Table, query: Query, word: int, idle: frozenset[Slot] = frozenset()
) -> str:
    """The owner's sentence, or one made from the fields. Either names every input that matters."""
    implant, given = table.implant, {slot: query[slot] for slot in query if slot not in idle}
    values = {slot.name: bare_value(slot, value) for slot, value in given.items()}
    values |= {field.name: in_words(field, field.extract(word)) for field in implant.schema.outputs}
    declared = implant.declarations
    if sentence := declared.sentence(values):
        unsaid = {s: v for s, v in given.items() if declared.sentence(_without(values, s.name))}
        return f"{sentence} That is for {holds_for(unsaid)}." if unsaid else sentence
    parts = [f"for {holds_for(given)}"] if given else []
    if idle:
        parts.append(f"whatever the {listed([slot.label for slot in query if slot in idle])}")
    return as_sentence(", ".join([*parts, outputs_in_words(implant, word)]))


def state_sentence(table: Table, query: Query, word: int) -> str:
    clauses = [
        f"the {slot.label} {verb_for(slot.field)} {shown_value(slot, value)}"
        for slot, value in query.items()
    ]
    inputs = as_sentence(f"now {joined_clauses(clauses)}")
    return f"{inputs} {as_sentence(outputs_in_words(table.implant, word))}"


def conversions(decision: Decision) -> str:
    """How the user's words were read, where they are not the table's own."""
    read = []
    for slot, fill in decision.request.fills.items():
        is_read = fill.is_given and fill.said and slot not in decision.about
        if is_read and slot.kind != Kind.YES_OR_NO:
            shown = [shown_value(slot, value) for value in fill.values]
            if len(shown) > 1 and not _is_rounded(slot, fill.values):
                read.append(f"“{fill.said}” as {listed(shown, 'or')} (the answer is the same)")
            elif name_key(fill.said) not in map(
                name_key, (*shown, bare_value(slot, fill.values[0]))
            ):
                read.append(f"“{fill.said}” as {shown[0]}")
    return f"I read {listed(read)}." if read else ""


def list_opening(decision: Decision) -> str:
    (slot,) = decision.about
    known = {
        s: v for s, v in decision.queries[0].items() if s is not slot and s not in decision.idle
    }
    opening = f"for {holds_for(known)}, " if known else ""
    return as_sentence(f"{opening}it depends on the {slot.label}")


def case_sentence(decision: Decision, case: Sequence[range], word: int) -> str:
    (slot,) = decision.about
    if slot.names:
        which = listed([in_words(slot.field, code) for codes in case for code in codes], "or")
    else:
        which = span(slot, case[0])
    return as_sentence(
        f"for {slot.label} {which}, {outputs_in_words(decision.request.table.implant, word)}"
    )


def _is_rounded(slot: Slot, values: Sequence[Value]) -> bool:
    """The readings are the two neighbours of one number, and the first is the nearer."""
    starts = [value.codes.start for value in values]
    return (
        slot.kind == Kind.NUMBER
        and len(starts) == 2
        and abs(starts[0] - starts[1]) <= 1
        and not any(abs(Decimal(a.text) - Decimal(b.text)) > 1 for a, b in pairwise(values))
    )


def _without(values: Mapping[str, str], name: str) -> dict[str, str]:
    return {key: value for key, value in values.items() if key != name}
