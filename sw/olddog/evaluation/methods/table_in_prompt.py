"""An implant as rows of text, for the methods that put it in the prompt."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice, product

from olddog_implants.implant import Implant
from olddog_implants.queries.partial import needed, some_query
from olddog_implants.schema.fields import Field
from olddog_implants.schema.terms import spell_terms

from ...evidence.slots import Table
from ...evidence.wording import listed
from .hints import Choices

_MOST_QUERIES = 20_000  # more than these make no table that fits a prompt
_MOST_RETRIEVED = 4
_MOST_TRIED = 64


def whole_table(implant: Implant) -> list[str] | None:
    """Rows that never overlap, each naming only the flags that matter. None if it is too large."""
    fields = implant.schema.inputs
    plain = [field for field in fields if not field.is_flags]
    flags = [
        (name, mask << field.shift)
        for field in fields
        if field.vocabulary and field.is_flags
        for name, mask in field.vocabulary.codes.items()
    ]
    codes = [f.vocabulary.codes.values() if f.vocabulary else range(f.last_code + 1) for f in plain]
    counts = (len(f.vocabulary.codes) if f.vocabulary else f.last_code + 1 for f in plain)
    if math.prod(counts) << len(flags) > _MOST_QUERIES:
        return None
    rows = []
    for choice in product(*codes):
        base = _address(plain, choice)
        for held, lacking, word in _cases(implant, base, flags):
            conditions = [spell_terms(plain, base)] if plain else []
            conditions += [f"with {listed(held)}"] if held else []
            conditions += [f"without {listed(lacking)}"] if lacking else []
            rows.append(_row(implant, "; ".join(conditions), word))
    return rows


def retrieved(table: Table, choices: Choices) -> list[str]:
    """The rows that the candidates spell, likeliest first. None while a needed input has none."""
    implant, codes = table.implant, {}
    for slot in table.slots:
        values = choices.get(slot, [])
        known = [value.codes[0] for value in values if value.codes]
        if slot.field.is_flags:
            codes[slot.name] = [sum(set(known))] if len(known) == len(values) else []
        elif values:
            codes[slot.name] = known
    rows, fields = [], [field for field in implant.schema.inputs if field.name in codes]
    for choice in islice(product(*codes.values()), _MOST_TRIED):
        given = dict(zip(codes, choice, strict=True))
        if (query := some_query(implant, given)) and not needed(implant, given):
            address = sum(query[field.name] << field.shift for field in implant.schema.inputs)
            rows.append(_row(implant, spell_terms(fields, address), implant.lookup(address)))
    return rows[:_MOST_RETRIEVED]


def _cases(
    implant: Implant, address: int, flags: list[tuple[str, int]]
) -> Iterator[tuple[list[str], list[str], int]]:
    def answers(base: int) -> list[tuple[int, bool]]:
        masks = product(*((0, mask) for _, mask in flags[1:]))
        return [implant.diagram.read(base + sum(each)) for each in masks]

    if not flags:
        word, covered = implant.diagram.read(address)
        if covered:
            yield [], [], word
        return
    name, mask = flags[0]
    matters = answers(address) != answers(address | mask)
    for held, lacking, word in _cases(implant, address, flags[1:]):
        yield held, [name] * matters + lacking, word
    for held, lacking, word in _cases(implant, address | mask, flags[1:]) if matters else ():
        yield [name, *held], lacking, word


def _address(fields: Sequence[Field], codes: Sequence[int]) -> int:
    return sum(code << field.shift for field, code in zip(fields, codes, strict=True))


def _row(implant: Implant, conditions: str, word: int) -> str:
    return f"{conditions} -> {spell_terms(implant.schema.outputs, word)}"
