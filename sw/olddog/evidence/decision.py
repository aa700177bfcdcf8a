"""What to do about a request: answer it, ask back, list the cases, or decline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from math import prod
from typing import Literal

from olddog_implants.queries.partial import cases, needed, same_answer, some_query

from .request import Evidence, Fill, Request
from .slots import Kind, Slot, Table
from .values import Value, of_code

Outcome = Literal["answered", "asked", "listed", "declined", "none"]

_MOST_CASES = 5
_MOST_NAMES_IN_A_CASE = 8
_MOST_READINGS = 512

Query = Mapping[Slot, Value]


@dataclass(frozen=True)
class Decision:
    """`about` are the inputs that are asked for, listed, or at fault.

    `queries` go to the socket. For `listed` there is one for each of the `cases`, which are ranges
    of codes. Their values for the `idle` inputs are arbitrary: those cannot change the answer.
    """

    outcome: Outcome
    request: Request
    about: tuple[Slot, ...] = ()
    queries: tuple[Query, ...] = ()
    cases: Sequence[Sequence[range]] = ()
    idle: frozenset[Slot] = field(default_factory=frozenset)


def decide(request: Request, *, may_list: bool = True) -> Decision:
    fills, implant = request.fills, request.table.implant
    for slot, fill in fills.items():
        if _is_outside(request, slot, fill):
            given = {s: f.values[0] for s, f in fills.items() if f.is_given and f.values[0].codes}
            return Decision("declined", request, (slot,), ({**given, slot: fill.values[0]},))
    settled = {slot: fill.values[0] for slot, fill in fills.items() if _is_single(fill)}
    if some_query(implant, _codes(settled)) is None:
        return _uncovered(request, settled)
    settled |= _alike(request, settled)
    by_name = {slot.name: slot for slot in fills}
    needs = [by_name[name] for name in needed(implant, _codes(settled))]
    # A reading that the table lacks is as good as another answer.
    needs += [
        s
        for s, f in fills.items()
        if s not in {*settled, *needs} and not all(v.codes for v in f.values)
    ]
    completion = some_query(implant, _codes(settled))
    if completion is None:
        return _uncovered(request, settled)
    rest = {
        slot: of_code(slot.field, completion[slot.name]) for slot in fills if slot not in settled
    }
    rest |= {slot: fills[slot].values[0] for slot in rest if fills[slot].is_given}
    query = {slot: (rest | settled)[slot] for slot in fills}
    idle = frozenset(slot for slot in rest if slot not in needs and not fills[slot].is_given)
    for slot in idle:
        if fills[slot].said and (slot.names or slot.holds_addresses) and not fills[slot].values:
            # Words that may name something unlisted never fall to a row for any name.
            needs.append(slot)
    if not needs:
        return Decision("answered", request, (), (query,), idle=idle)
    if may_list and len(needs) == 1 and (found := _few_cases(request, settled, slot := needs[0])):
        queries = tuple({**query, slot: of_code(slot.field, case[0].start)} for case in found)
        asked = replace(request, asked=(slot.name,))
        return Decision("listed", asked, (slot,), queries, found, idle)
    return asking(request, needs)


def asking(request: Request, slots: Sequence[Slot]) -> Decision:
    return Decision(
        "asked", replace(request, asked=tuple(slot.name for slot in slots)), tuple(slots)
    )


def asking_anew(table: Table, slots: Sequence[Slot]) -> Decision:
    """With nothing known of any input."""
    return asking(Request(table, dict.fromkeys(table.slots, Fill(Evidence.MISSING))), slots)


def _is_outside(request: Request, slot: Slot, fill: Fill) -> bool:
    """The table lacks the value, whatever the other inputs are."""
    if not fill.is_given:
        return fill.evidence == Evidence.UNLISTED
    if not any(value.codes for value in fill.values):
        return True
    return not slot.names and all(
        len(value.codes) < 2 and not request.table.covers(slot, value) for value in fill.values
    )


def _uncovered(request: Request, settled: Query) -> Decision:
    queries = (settled,) if len(settled) == len(request.fills) else ()
    return Decision("declined", request, (), queries)


def _few_cases(request: Request, settled: Query, slot: Slot) -> Sequence[Sequence[range]]:
    """Those of an input that was left out. Empty if they are too many to list."""
    if request.fills[slot].evidence != Evidence.MISSING or slot.kind in (Kind.FLAGS, Kind.DIGITS):
        return ()
    found = cases(request.table.implant, _codes(settled), slot.name, _MOST_CASES) or ()
    is_long = slot.names and any(sum(map(len, case)) > _MOST_NAMES_IN_A_CASE for case in found)
    return () if is_long else found


def _is_single(fill: Fill) -> bool:
    return fill.is_given and len(fill.values) == 1 and len(fill.values[0].codes) == 1


def _codes(values: Query) -> dict[str, int]:
    return {slot.name: value.codes[0] for slot, value in values.items()}


def _alike(request: Request, settled: Query) -> dict[Slot, Value]:
    """The first reading of each input whose readings all give one answer."""
    implant, known = request.table.implant, _codes(settled)
    several = {
        slot: fill.values
        for slot, fill in request.fills.items()
        if fill.is_given and slot not in settled and all(value.codes for value in fill.values)
    }
    alike = {}
    for slot, values in several.items():
        hull = range(min(v.codes.start for v in values), max(v.codes.stop for v in values))
        if slot.kind != Kind.FLAGS and same_answer(implant, known, slot.name, hull):
            alike[slot] = values[0]
    rest = {slot: values for slot, values in several.items() if slot not in alike}
    codes = [[code for value in values for code in value.codes] for values in rest.values()]
    if rest and prod(map(len, codes)) <= _MOST_READINGS:
        known |= _codes(alike)
        names = [slot.name for slot in rest]
        readings = [known | dict(zip(names, each, strict=True)) for each in product(*codes)]
        if (
            len({_answer(request, each) for each in readings}) == 1
            and _answer(request, readings[0]) is not None
        ):
            alike |= {slot: values[0] for slot, values in rest.items()}
    return alike


def _answer(request: Request, known: Mapping[str, int]) -> tuple[int, bool] | None:
    """None if other inputs could still change it."""
    implant = request.table.implant
    if len(known) < len(request.fills):
        if needed(implant, known):
            return None
        known = some_query(implant, known) or {
            **dict.fromkeys((s.name for s in request.fills), 0),
            **known,
        }
    return implant.diagram.read(sum(known[s.name] << s.field.shift for s in request.fills))
