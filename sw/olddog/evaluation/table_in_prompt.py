"""An implant as rows of text, for the methods that put it in the prompt."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, islice, product

from olddog_implants.implant import Implant
from olddog_implants.schema.fields import Field
from olddog_implants.schema.terms import spell_terms

from ..prompting.few_shot import listed
from ..prompting.mentions import Mentions, codes_in
from ..prompting.shortlist import shortlist

_MOST_QUERIES = 20_000  # more than these make no table that fits a prompt
_MOST_RETRIEVED = 4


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
    codes = [f.vocabulary.codes.values() if f.vocabulary else range(f.top + 1) for f in plain]
    if math.prod(map(len, codes)) << len(flags) > _MOST_QUERIES:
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


def retrieved(implant: Implant, mentions: Mentions, text: str) -> list[str]:
    """The shortlist's own row, or failing that, rows made of the names and numbers in a text."""
    fields, names = implant.schema.inputs, list(dict.fromkeys(mentions.meant(text)))
    best = shortlist(mentions, text)
    choices = product(
        *(
            _codes_among(field, best.get(field, []), text)[:1] or [0]
            if best and field.vocabulary
            else _codes_among(field, names, text)
            for field in fields
        )
    )
    addresses = (_address(fields, choice) for choice in choices)
    covered = (address for address in addresses if implant.diagram.read(address).covered)
    return [
        _row(implant, spell_terms(fields, address), implant.lookup(address))
        for address in islice(covered, _MOST_RETRIEVED)
    ]


def _codes_among(field: Field, names: list[str], text: str) -> list[int]:
    if field.vocabulary is None:
        return list(dict.fromkeys(codes_in(field, text)))
    codes = [code for code in map(field.vocabulary.code, names) if code is not None]
    if not field.is_flags:
        return codes
    subsets = (each for size in range(len(codes), -1, -1) for each in combinations(codes, size))
    return [sum(subset) for subset in islice(subsets, _MOST_RETRIEVED)]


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
