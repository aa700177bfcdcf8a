"""Where one output field of two implants gives different answers, whatever their codes."""

from contextlib import suppress
from dataclasses import replace

from olddog_implants.bdd.codes import Code, fineness, rescaled, scale_of, union
from olddog_implants.bdd.space import Bdd
from olddog_implants.errors import QueryError
from olddog_implants.schema.fields import Field
from olddog_implants.schema.notation import escape
from olddog_implants.schema.terms import parse_value, spell_value

Side = tuple[Field, Code]


def answers_differ(first: Side, second: Side) -> Bdd:
    """Names must be spelled alike. Numbers must be equal, so 1.5 is 1.50."""
    (one, one_code), (other, other_code) = first, second
    # In an unchanged field another code is a change, even if a name reads like its number.
    if (one.bits, one.vocabulary, one.scale) == (other.bits, other.vocabulary, other.scale):
        return ~one_code.equals(other_code)
    if one.is_flags:
        return _flags_differ(first, second)
    named, renamed = _names_differ(first, second, one_code.space.true)
    other_named, other_renamed = _names_differ(second, first, ~named)
    numbers = ~(named | other_named)
    return renamed | other_renamed | numbers & ~_numbers_equal(first, second)


def _names(field: Field) -> dict[str, int]:
    return field.vocabulary.codes if field.vocabulary else {}


def _names_differ(side: Side, other: Side, within: Bdd) -> tuple[Bdd, Bdd]:
    """Where `side` answers with a name, and where of that `other` answers with any other text."""
    (field, code), (other_field, other_code) = side, other
    wanted = {value: _codes_of(other_field, name) for name, value in _names(field).items()}
    named, differing = [], []
    for value, region in code.regions(wanted, within):
        named.append(region)
        alike = union(code.space, (other_code.having(match, region) for match in wanted[value]))
        differing.append(region & ~alike)
    return union(code.space, named), union(code.space, differing)


def _codes_of(field: Field, text: str) -> list[int]:
    """The codes that the field spells as this text: as a name, and as a number."""
    codes = {_names(field).get(text)}
    with suppress(QueryError):
        codes.add(parse_value(replace(field, vocabulary=None), text))
    return [code for code in codes if code is not None and spell_value(field, code) == escape(text)]


def _numbers_equal(first: Side, second: Side) -> Bdd:
    (coarse, coarse_code), (fine, fine_code) = sorted(
        [first, second], key=lambda side: fineness(scale_of(side[0]))
    )
    if scale_of(coarse).kind != scale_of(fine).kind:
        return fine_code.space.false
    closed = replace(scale_of(coarse), open_below=False, open_above=False)
    code, valid = rescaled(fine_code, scale_of(fine), replace(coarse, scale=closed))
    return valid & code.equals(coarse_code)


def _flags_differ(first: Side, second: Side) -> Bdd:
    space = first[1].space
    one, other = _flags(first), _flags(second)
    keys = dict.fromkeys([*one, *other])
    return union(space, (one.get(key, space.false) ^ other.get(key, space.false) for key in keys))


def _flags(side: Side) -> dict[str | int, Bdd]:
    """Each bit by its flag's name, or failing that by its number."""
    field, code = side
    names = {mask.bit_length() - 1: name for name, mask in _names(field).items()}
    return {names.get(place, place): bit for place, bit in enumerate(code.bits)}
