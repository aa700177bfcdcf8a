"""What a reply's lookups have established, and the ways in which JSON may spell it."""

import datetime
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from olddog_implants.schema.notation import name_key, unescape
from olddog_implants.schema.results import Value, answer
from olddog_sim.reference.trigger import Kind, Trigger

from ...evidence.candidates.candidate import Candidate, Grade
from ...evidence.candidates.search import find_candidates
from ...evidence.cues.utterance import Utterance
from ...evidence.decision import Query
from ...evidence.recognisers.quantities.amounts import find_amounts
from ...evidence.recognisers.quantities.units import parse_unit
from ...evidence.recognisers.words import header_words, stem
from ...evidence.slots import Kind as SlotKind
from ...evidence.slots import Slot, Table
from ...evidence.values import plain, written
from ...evidence.wording import listed
from ..retelling import query_of
from ..written import table_of

_NUMERAL = re.compile(r"\s*-?[0-9]+(?:\.[0-9]+)?\s*")
_LONGEST_VALUE = 200  # characters


@dataclass(frozen=True, eq=False)
class Fact:
    """One result of one lookup."""

    table: Table
    query: Query
    word: int
    result: Mapping[str, Value]

    def as_json(self) -> dict[str, object]:
        values = {slot.name: unescape(value.text) for slot, value in self.query.items()}
        numbers = {
            s.name: n
            for s in self.query
            if s.kind == SlotKind.NUMBER and (n := number_in(values[s.name])) is not None
        }
        return {
            name: _as_json(value) for name, value in {**values, **numbers, **self.result}.items()
        }

    def gives(self, output: Slot, value: object) -> bool:
        truth = self.result.get(output.name)
        if truth is None or output.field not in self.table.implant.schema.outputs:
            return False
        if isinstance(truth, list):
            if isinstance(value, list):
                return sorted(name_key(str(each)) for each in value) == sorted(map(name_key, truth))
            return _is_among(value, ", ".join(truth) or "none", listed(truth))
        if isinstance(value, bool):
            yes_and_no = output.yes_and_no or (("1", "0") if output.is_a_bit else None)
            return yes_and_no is not None and str(truth) == yes_and_no[not value]
        if isinstance(truth, datetime.time):
            return _is_among(value, truth.isoformat(), truth.isoformat().removesuffix(":00"))
        if _is_among(value, str(truth)):
            return True
        if isinstance(truth, str) and isinstance(value, str):
            return False  # the name 007 is not the name 7
        number = number_in(str(truth))
        return number is not None and number in (number_in(value), _amount(output, value))

    def has(self, slot: Slot, value: object) -> bool:
        """Whether the query has this value for an input."""
        own = self.query.get(slot)
        return own is not None and (
            _is_among(value, own.text) or own.codes[0] in codes_of(self.table, slot, value)
        )

    def is_for(self, slot: Slot, value: object) -> bool:
        """Likewise, or it is a name that the table lacks and the query is for any such."""
        own = self.query.get(slot)
        is_for_others = own is not None and own.codes[0] == slot.field.unlisted
        return self.has(slot, value) or (is_for_others and not codes_of(self.table, slot, value))


def codes_of(table: Table, slot: Slot, value: object) -> set[int]:
    """For an input's value in the table's spelling or a person's, such as "800 g" for 0.8 kg."""
    if isinstance(value, bool):
        value = (slot.yes_and_no or ("1", "0"))[not value]
    elif isinstance(value, list):
        value = ", ".join(map(str, value)) or "none"
    text = value if isinstance(value, str) else plain(Decimal(str(value)))
    codes = set(written(slot.field, text).codes)
    if codes or not isinstance(value, str) or len(text) > _LONGEST_VALUE:
        return codes
    words = Utterance(text)
    return {
        code
        for each, code in mentions(table, words, [slot.name])
        if each.slot is slot and len(each.place) == len(words.words)
    }


def mentions(
    table: Table, words: Utterance, asked: Sequence[str] = ()
) -> Iterator[tuple[Candidate, int]]:
    for each in find_candidates(words, table, datetime.date.today(), asked):
        if each.grade == Grade.QUOTED:
            yield from ((each, value.codes[0]) for value in each.values if len(value.codes) == 1)


def facts_of(tables: Sequence[Table], triggers: Sequence[Trigger]) -> Iterator[Fact]:
    for trigger in triggers:
        if trigger.fault or trigger.kind == Kind.STATE or not trigger.implant:
            continue
        table = table_of(tables, trigger)
        if table and trigger.inputs is not None and trigger.outputs is not None:
            results = answer(table.implant.schema, trigger.outputs)
            for result in results if isinstance(results, list) else [results]:
                yield Fact(table, query_of(table, trigger), trigger.outputs, result)


def is_named(key: str, slot: Slot) -> bool:
    """`price`, `Prices` and `priceEur` name a price in euros, and `price_cents` does not."""
    words = header_words(key)
    bare = words[:-1] if words[1:] and slot.unit and parse_unit(words[-1]) == slot.unit else words
    names = [list(map(stem, header_words(name))) for name in (slot.name, slot.label)]
    return any(list(map(stem, each)) in names for each in (words, bare) if each)


def number_in(value: object) -> Decimal | None:
    """A number, or a string that holds nothing else."""
    if isinstance(value, str):
        return Decimal(value) if _NUMERAL.fullmatch(value) else None
    return Decimal(str(value)) if type(value) in (int, float) else None


def _as_json(value: object) -> object:
    if isinstance(value, Decimal):
        return int(value) if value == int(value) else float(value)
    return value if isinstance(value, int | list) else str(value)


def _amount(output: Slot, value: object) -> Fraction | None:
    """Of a string that has a number with the output's own unit."""
    text = value.strip() if isinstance(value, str) and len(value) <= _LONGEST_VALUE else ""
    for amount in find_amounts(text):
        if (amount.start, amount.end) == (0, len(text)) and not amount.is_bound:
            return next((n for n, unit in amount.readings if unit and unit == output.unit), None)
    return None


def _is_among(value: object, *texts: str) -> bool:
    return isinstance(value, str) and name_key(value) in map(name_key, texts)
