"""Picks addresses of an implant that make good worked examples."""

import random
from collections import Counter
from collections.abc import Iterator
from itertools import product

import numpy as np
from numpy.typing import NDArray

from olddog_implants.diagram.diagram import TERMINAL, Diagram
from olddog_implants.implant import Implant
from olddog_implants.schema.fields import Field, Schema
from olddog_implants.schema.terms import spell_terms, spell_value

_CANDIDATES = 2000
_SHORT = 80  # characters in a query and its answer


def example_addresses(implant: Implant, unlike: int | None) -> list[int]:
    """Covered addresses that have names, the short ones first, and always the same ones.

    Those that share a name or a number with the address `unlike`, or with its answer, come last.
    So do those at an open end, since an example may show one as the state.
    """
    schema, diagram = implant.schema, implant.diagram
    addresses = list(dict.fromkeys(random_addresses(implant, random.Random(0), _CANDIDATES)))

    leading = schema.outputs[0]
    answers = {address: diagram.read(address).word for address in addresses}
    seen: Counter[int] = Counter()
    usual = Counter(map(leading.extract, answers.values()))
    avoided = [] if unlike is None else _values(implant, unlike)
    ranks = {}
    for address in sorted(addresses, key=lambda each: _length(schema, each, answers[each])):
        # A model that sees one answer again and again gives that answer.
        answer = leading.extract(answers[address])
        alike = any(a in b or b in a for a, b in product(_values(implant, address), avoided))
        alike |= unlike is not None and _is_at_an_open_end(schema, address)
        ranks[address] = alike, seen[answer], usual[answer] > len(answers) / 2
        seen[answer] += 1
    return sorted(ranks, key=ranks.__getitem__)


def random_addresses(implant: Implant, rng: random.Random, tries: int) -> Iterator[int]:
    """Covered addresses that have names. Some may come twice, and a try may find none."""
    inputs, diagram = implant.schema.inputs, implant.diagram
    can_flip = _can_flip(diagram)
    for candidate in _candidates(inputs, rng, tries):
        address = _steer(diagram, can_flip, candidate)
        if diagram.read(address).covered and all(_is_named(field, address) for field in inputs):
            yield address


def _is_at_an_open_end(schema: Schema, address: int) -> bool:
    return any(f.scale and f.scale.bound(f.extract(address), f.bits) for f in schema.inputs)


def _length(schema: Schema, address: int, word: int) -> int:
    """Rough, so that the shortest names are not the only ones."""
    return len(spell_terms(schema.inputs, address) + spell_terms(schema.outputs, word)) // _SHORT


def _values(implant: Implant, address: int) -> list[str]:
    """The names and numbers, flags aside, in a query and in its answer."""
    schema = implant.schema
    sides = (schema.inputs, address), (schema.outputs, implant.diagram.read(address).word)
    return [
        f" {spell_value(field, field.extract(word))} "
        for fields, word in sides
        for field in fields
        if not field.is_flags
    ]


def _candidates(fields: tuple[Field, ...], rng: random.Random, count: int) -> Iterator[int]:
    codes = [list(field.vocabulary.codes.values()) if field.vocabulary else [] for field in fields]
    for _ in range(count):
        yield sum(
            _pick(field, named, rng) << field.shift
            for field, named in zip(fields, codes, strict=True)
        )


def _pick(field: Field, named: list[int], rng: random.Random) -> int:
    if field.is_flags:
        return sum(rng.sample(named, min(len(named), rng.randrange(4))))
    if named:
        return rng.choice(named)
    if not field.scale:
        return rng.getrandbits(rng.randint(1, field.bits))
    if field.scale.last_step:
        return rng.randint(0, field.scale.last_step)
    code = rng.getrandbits(field.bits)
    fraction: int = (code + field.scale.minimum) % 10**field.scale.places
    return code - fraction if fraction <= code and rng.getrandbits(1) else code


def _is_named(field: Field, address: int) -> bool:
    code = field.extract(address)
    return field.vocabulary.names(code) is not None if field.vocabulary else code <= field.last_code


def _can_flip(diagram: Diagram) -> NDArray[np.bool_]:
    """For each node, whether some walk from it changes the covered bit."""
    can_flip = diagram.toggle >= diagram.covered_mask
    for bit in reversed(diagram.order):
        level = np.flatnonzero(diagram.bit == bit)
        can_flip[level] |= can_flip[diagram.low[level]] | can_flip[diagram.high[level]]
    return can_flip


def _steer(diagram: Diagram, can_flip: NDArray[np.bool_], address: int) -> int:
    """Changes each bit that would leave the covered addresses, which may be one in millions."""
    node, covered = diagram.root, diagram.root_toggle >= diagram.covered_mask
    while node != TERMINAL:
        bit = diagram.bit.item(node)
        branches = (
            (diagram.low.item(node), covered),
            (
                diagram.high.item(node),
                covered ^ (diagram.toggle.item(node) >= diagram.covered_mask),
            ),
        )
        node, covered = branches[address >> bit & 1]
        if not covered and not can_flip[node]:
            address ^= 1 << bit
            node, covered = branches[address >> bit & 1]
    return address
