"""The host's own sentences. Each value in them is the user's, the table's or the device's."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import pairwise

from olddog_implants.errors import Fault
from olddog_implants.implant import Implant
from olddog_implants.partial_queries import cases
from olddog_implants.schema.fields import Field
from olddog_implants.schema.notation import name_key, unescape
from olddog_implants.schema.terms import spell_value

from .decision import Decision, Query
from .reading.splitting import MOST_QUESTIONS
from .recognisers.names import nearest_names
from .request import Evidence, Fill
from .slots import Kind, Slot, Table
from .values import Value

TOO_MANY = f"That is more than {MOST_QUESTIONS} questions. Please ask fewer at a time."
NO_LOOKUP = "That is not a question for the table."
NOTHING_FOUND = "I cannot tell from that what to look up."
UNEXPLAINED = "The device's answer is not the one that the implant holds, so do not rely on it."
_FAULTS = {
    Fault.SYNTAX: "The query was malformed, so nothing was looked up",
    Fault.FIELD: "The query did not give each of the table's inputs once, so nothing was looked up",
    Fault.SIZE: "The query was too long for the socket, so nothing was looked up",
    Fault.NAME: "The query holds a name that is not in the table",
    Fault.RANGE: "The query holds a number or a date that the table cannot take",
    Fault.UNKNOWN: "No rule of the table covers the query",
    Fault.ADDRESS: "Nothing is mounted or set at the address that was read",
    Fault.LABEL: "The program jumps to a label that is missing or defined twice",
    Fault.LIMIT: "The program ran past its limit of instructions",
    Fault.DIVIDE: "The program divided by zero",
}
_MOST_CHOICES = 8


def listed(words: Sequence[str], joint: str = "and") -> str:
    return f" {joint} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def fault_sentence(fault: Fault, cause: str = "") -> str:
    return f"{_FAULTS[fault]}{f' ({cause})' if cause else ''}."


def in_words(field: Field, code: int) -> str:
    names = field.vocabulary.names(code) if field.vocabulary else None
    return spell_value(field, code) if names is None else listed(names) or "none"


def output_label(implant: Implant, field: Field) -> str:
    """An output `next` that draws its names from the input `room` is the next room."""
    label = field.name.replace("_", " ")
    if field.vocabulary and not field.is_flags and field not in implant.schema.inputs:
        for source in implant.schema.inputs:
            if source.vocabulary is field.vocabulary and source.name not in field.name:
                return f"{label} {source.name}"
    return label


def outputs_in_words(implant: Implant, word: int) -> str:
    clauses = []
    for field in implant.schema.outputs:
        value = _with_unit(
            in_words(field, field.extract(word)), implant.declarations.units.get(field.name)
        )
        clauses.append(f"the {output_label(implant, field)} {_verb(field)} {value}")
    return _joined(clauses)


def answer_sentence(
    table: Table, query: Query, word: int, idle: frozenset[Slot] = frozenset()
) -> str:
    """The owner's sentence, or one made from the fields. Either names every input that matters."""
    implant, given = table.implant, {slot: query[slot] for slot in query if slot not in idle}
    values = {slot.name: _bare(slot, value) for slot, value in given.items()}
    values |= {field.name: in_words(field, field.extract(word)) for field in implant.schema.outputs}
    declared = implant.declarations
    if sentence := declared.sentence(values):
        unsaid = {s: v for s, v in given.items() if declared.sentence(_without(values, s.name))}
        return f"{sentence} That is for {holds_for(unsaid)}." if unsaid else sentence
    whatever = (
        f"whatever the {listed([slot.label for slot in query if slot in idle])}" if idle else ""
    )
    conditions = ", ".join(filter(None, [holds_for(given) and f"for {holds_for(given)}", whatever]))
    return _sentence(f"{conditions}, {outputs_in_words(implant, word)}")


def state_sentence(table: Table, query: Query, word: int) -> str:
    clauses = [
        f"the {slot.label} {_verb(slot.field)} {_shown(slot, value)}"
        for slot, value in query.items()
    ]
    return (
        f"{_sentence('now ' + _joined(clauses))} {_sentence(outputs_in_words(table.implant, word))}"
    )


def holds_for(query: Query) -> str:
    terms = [f"{slot.label} {_shown(slot, value)}" for slot, value in query.items()]
    has_list = any(" and " in term for term in terms)
    return _joined(terms) if has_list else listed(terms)


def conversions(decision: Decision) -> str:
    """How the user's words were read, where they are not the table's own."""
    read = []
    for slot, fill in decision.request.fills.items():
        if (
            fill.is_given
            and fill.said
            and slot not in decision.about
            and slot.kind != Kind.YES_OR_NO
        ):
            shown = [_shown(slot, value) for value in fill.values]
            if len(shown) > 1 and not _is_rounded(slot, fill.values):
                read.append(f"“{fill.said}” as {listed(shown, 'or')} (the answer is the same)")
            elif name_key(fill.said) not in map(name_key, (*shown, _bare(slot, fill.values[0]))):
                read.append(f"“{fill.said}” as {shown[0]}")
    return f"I read {listed(read)}." if read else ""


def list_opening(decision: Decision) -> str:
    (slot,) = decision.about
    known = {
        s: v for s, v in decision.queries[0].items() if s is not slot and s not in decision.idle
    }
    return _sentence(
        f"{f'for {holds_for(known)}, ' if known else ''}it depends on the {slot.label}"
    )


def case_sentence(decision: Decision, case: Sequence[range], word: int) -> str:
    (slot,) = decision.about
    if slot.names:
        which = listed([in_words(slot.field, code) for codes in case for code in codes], "or")
    else:
        which = _span(slot, case[0])
    return _sentence(
        f"for {slot.label} {which}, {outputs_in_words(decision.request.table.implant, word)}"
    )


def question(decision: Decision) -> str:
    fills = decision.request.fills
    # Words that could go to either of two inputs are no suggestion for one of them.
    uses = Counter(fills[slot].said for slot in decision.about)
    fills = {s: Fill(f.evidence) if f.said and uses[f.said] > 1 else f for s, f in fills.items()}
    bare = [slot for slot in decision.about if not (fills[slot].values or fills[slot].said)]
    if len(bare) == len(decision.about) > 1 or len(bare) > 1:
        wanted = [f"What are the {listed([_label_with_unit(slot) for slot in bare])}?"]
        return " ".join(
            [*wanted, *(_question(s, fills[s]) for s in decision.about if s not in bare)]
        )
    return " ".join(_question(slot, fills[slot]) for slot in decision.about)


def which_table(tables: Sequence[Table]) -> str:
    return f"Is that about {listed([table.implant.name for table in tables], 'or')}?"


def refusal(decision: Decision) -> str:
    fills = decision.request.fills
    if not decision.about:
        known = {slot: fill.values[0] for slot, fill in fills.items() if fill.is_given}
        ranges = _covered_ranges(decision, known)
        return " ".join([f"No rule of the table covers {holds_for(known)}.", *ranges])
    (slot,) = decision.about
    value = fills[slot].values[0]
    if not slot.names:
        known = {s: v for s, v in decision.queries[0].items() if s is not slot}
        ranges = _covered_ranges(decision, {**known, slot: value})
        return " ".join([f"The table does not cover {slot.label} {_shown(slot, value)}.", *ranges])
    said = fills[slot].said or unescape(value.text)
    if len(slot.names) <= _MOST_CHOICES:
        others = f" It has {listed(slot.names)}."
    else:
        nearest = nearest_names(slot.names, said)
        others = (
            f" The nearest {'are' if nearest[1:] else 'is'} {listed(nearest)}." if nearest else ""
        )
    return f"The table has no “{said}” under {slot.label}.{others}"


def _covered_ranges(decision: Decision, query: Query) -> Iterator[str]:
    """For each number, the least and the greatest that a rule covers, given the other inputs."""
    implant = decision.request.table.implant
    for slot in (slot for slot in query if not slot.names):
        known = {s.name: v.codes[0] for s, v in query.items() if s is not slot and v.codes}
        found = (
            cases(implant, known, slot.name, 64)
            if len(known) + 1 == len(decision.request.fills)
            else None
        )
        if found:
            whole = range(found[0][0].start, found[-1][0].stop)
            if not (query[slot].codes and query[slot].codes[0] in whole):
                yield f"It covers {_span(slot, whole)}."


def _question(slot: Slot, fill: Fill) -> str:
    values = fill.values[:_MOST_CHOICES]
    by = f"By “{fill.said}”, do you mean" if fill.said else f"For the {slot.label}, do you mean"
    if slot.kind == Kind.YES_OR_NO:
        return f"{slot.label[0].upper()}{slot.label[1:]}: yes or no?"
    if values and all(len(value.codes) <= 1 for value in values):
        shown = [_shown(slot, value) for value in values]
        if fill.evidence == Evidence.INFERRED and fill.said and len(shown) == 1:
            return f"{by} {slot.label} {shown[0]}?"
        return f"{by} {'; or '.join(shown) if slot.kind == Kind.FLAGS else listed(shown, 'or')}?"
    if slot.kind == Kind.FLAGS:
        choices = (
            f": {listed([*slot.names, 'none'], 'or')}"
            if len(slot.names) <= _MOST_CHOICES
            else ", if any"
        )
        asked = f"Which {slot.label}{choices}?"
    elif slot.names:
        asked = f"Which {slot.label}{': ' + listed(slot.names, 'or') if len(slot.names) <= _MOST_CHOICES else ''}?"
    else:
        asked = f"What is the {'exact ' * bool(fill.said)}{_label_with_unit(slot)}?"
        if slot.kind == Kind.NUMBER and re.fullmatch(r"\w+[^su]s", slot.label):
            asked = f"How many {slot.label}{', exactly' * bool(fill.said)}?"
    return (
        f"I do not find “{fill.said}” in the table. {asked}" if fill.said and slot.names else asked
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


def _label_with_unit(slot: Slot) -> str:
    is_named = slot.unit is None or slot.unit.symbol in slot.label
    return slot.label if is_named or slot.unit is None else f"{slot.label} in {slot.unit.symbol}"


def _span(slot: Slot, codes: range) -> str:
    field, scale = slot.field, slot.field.scale
    first, last = (
        Value(spell_value(field, code), range(code, code + 1)) for code in (codes[0], codes[-1])
    )
    has_no_start = scale and scale.open_below and not codes[0]
    has_no_end = scale and scale.open_above and codes[-1] == field.top
    if has_no_start:
        return "any value" if has_no_end else f"up to {_shown(slot, last)}"
    if has_no_end:
        return f"from {_shown(slot, first)}"
    return _shown(slot, last) if len(codes) == 1 else f"{first.text} to {_shown(slot, last)}"


def _bare(slot: Slot, value: Value) -> str:
    return (
        in_words(slot.field, value.codes[0]) if slot.names and value.codes else unescape(value.text)
    )


def _shown(slot: Slot, value: Value) -> str:
    if len(value.codes) > 1:
        return _span(slot, value.codes)
    is_named = slot.unit is None or slot.unit.symbol in slot.label.split()
    return _with_unit(_bare(slot, value), None if is_named or not slot.unit else slot.unit.symbol)


def _with_unit(value: str, unit: str | None) -> str:
    return f"{value}{'' if unit == '%' else ' '}{unit}" if unit else value


def _without(values: Mapping[str, str], name: str) -> dict[str, str]:
    return {key: value for key, value in values.items() if key != name}


def _verb(field: Field) -> str:
    return "are" if field.is_flags and field.name.endswith("s") else "is"


def _joined(clauses: Sequence[str]) -> str:
    return ", and ".join(clauses) if len(clauses) == 2 else listed(clauses)


def _sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:].removesuffix('.')}."
