"""One input field of two implants, lined up by meaning.

A *value* is anything that a query can give either of the two. Values have a numbering of their
own, from which each implant's code follows, if it has one.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple

from olddog_implants.bdd.codes import (
    Code,
    digit_strings,
    fineness,
    rescaled,
    scale_of,
    steps_in,
    union,
)
from olddog_implants.bdd.space import Bdd
from olddog_implants.errors import OlddogError
from olddog_implants.schema.fields import Field, Vocabulary
from olddog_implants.schema.notation import escape, name_key
from olddog_implants.schema.scale import AT_LEAST, AT_MOST, LAST_DAY, Scale
from olddog_implants.schema.terms import input_label, spell_value


class Encoding(NamedTuple):
    code: Code
    valid: Bdd  # the values that the implant has a code for


class Question(ABC):
    """Side 0 is the first implant, and side 1 the second."""

    width: int

    def __init__(self, fields: tuple[Field, Field]) -> None:
        self.fields = fields

    @abstractmethod
    def encode(self, value: Code, side: int) -> Encoding: ...

    @abstractmethod
    def spell(self, value: int) -> str: ...

    def nameable(self, value: Code) -> Bdd:
        """The values that a named query can spell. Only a dotted address reaches the others."""
        return value.space.true

    def partner(self, bit: int, side: int) -> int | None:
        """The bit of the value that is most like this bit of a side's code."""
        return bit


def line_up(first: Field, second: Field) -> Question:
    if first.kind != second.kind:
        raise OlddogError(
            f"input {first.name!r} holds {first.kind} in one and {second.kind} in the other"
        )
    if first.vocabulary and second.vocabulary:
        kind = _Flags if first.is_flags else _Names
        return kind((first, second), (first.vocabulary, second.vocabulary))
    return (_Prefixes if scale_of(first).prefix else _Numbers)((first, second))


class _Prefixes(Question):
    """A value is a code of the field in which more digits count."""

    def __init__(self, fields: tuple[Field, Field]) -> None:
        super().__init__(fields)
        self._deeper = max(fields, key=lambda field: field.bits)
        self.width = self._deeper.bits

    def encode(self, value: Code, side: int) -> Encoding:
        start = Code(value.space, value.bits[-self.fields[side].bits :])
        return Encoding(start, digit_strings(value))

    def spell(self, value: int) -> str:
        return spell_value(self._deeper, value)

    def partner(self, bit: int, side: int) -> int | None:
        return bit + self.width - self.fields[side].bits


class _Numbers(Question):
    """Values run in the finer steps from the lower minimum to the higher maximum."""

    def __init__(self, fields: tuple[Field, Field]) -> None:
        super().__init__(fields)
        one, other = scales = [scale_of(field) for field in fields]
        finer = max(scales, key=fineness)
        steps = [steps_in(scale, finer) for scale in scales]
        sides = list(zip(fields, scales, steps, strict=True))
        first = min(scale.minimum * step for _, scale, step in sides)
        last = max((scale.minimum + field.last_code) * step for field, scale, step in sides)
        # Unless the two treat all values past an end as they treat the end, one step more stands
        # for those values.
        uneven = one.places != other.places
        if one.open_below != other.open_below or (one.open_below and uneven):
            first -= max(steps)
        if one.open_above != other.open_above or (one.open_above and uneven):
            last += max(steps)
        if one.date:
            first, last = max(first, 1), min(last, LAST_DAY)
        self._scale, self._count = (
            Scale(finer.places, first, one.date, time=finer.time),
            last - first + 1,
        )
        self.width = (last - first).bit_length()
        # A bound is a query for both only where each takes all further values as it takes the end.
        ends = {0: AT_MOST} if one.open_below and other.open_below else {}
        ends |= {last - first: AT_LEAST} if one.open_above and other.open_above else {}
        self._bounds = {} if uneven else ends

    def encode(self, value: Code, side: int) -> Encoding:
        code, valid = rescaled(value, self._scale, self.fields[side])
        return Encoding(code, valid & value.below(self._count))

    def spell(self, value: int) -> str:
        one, other = self.fields
        if one.bits == other.bits and not (one.scale or other.scale):
            return input_label(one, value)
        text = self._bounds.get(value, "") + self._scale.spell(self._scale.minimum + value)
        # A field of plain numbers takes 3, but not 3.0.
        plain = self._scale.places and not all(field.scale for field in self.fields)
        return text.rstrip("0").removesuffix(".") if plain else text


class _Names(Question):
    """A value is its code in the first implant, or else a top bit and its code in the second."""

    def __init__(self, fields: tuple[Field, Field], names: tuple[Vocabulary, Vocabulary]) -> None:
        super().__init__(fields)
        self._bits = max(field.bits for field in fields)
        self.width = self._bits + 1
        self._first_codes, self._second_codes = (list(side.codes.values()) for side in names)
        self._to_second: dict[int, int] = {}
        by_key = {name_key(name): code for name, code in names[0].codes.items()}
        for name, code in names[1].codes.items():
            self._to_second[by_key.get(name_key(name), 1 << self._bits | code)] = code
        self._only_second = [value for value in self._to_second if value >> self._bits]
        if (unlisted := fields[1].unlisted) is not None:
            self._to_second = dict.fromkeys(self._first_codes, unlisted) | self._to_second

    def encode(self, value: Code, side: int) -> Encoding:
        plain = value.resized(self.fields[side].bits)
        # A code with no name in either means itself.
        unnamed = value.below(min(field.top for field in self.fields) + 1)
        unnamed &= ~value.among(self._first_codes + self._second_codes)
        if side == 0:
            valid = unnamed | value.among(self._first_codes)
            if (unlisted := self.fields[0].unlisted) is None:
                return Encoding(plain, valid)
            true, false = value.space.true, value.space.false
            code = [true if unlisted >> bit & 1 else false for bit in range(len(plain.bits))]
            others = value.among(self._only_second)
            return Encoding(plain.unless(others, Code(value.space, code)), valid | others)
        space, regions = value.space, dict(value.regions(self._to_second, value.space.true))
        bits = [
            union(space, (regions[v] for v, code in self._to_second.items() if code >> bit & 1))
            for bit in range(self.fields[1].bits)
        ]
        valid = unnamed | union(space, regions.values())
        return Encoding(Code(space, bits).unless(unnamed, plain), valid)

    def spell(self, value: int) -> str:
        side, code = divmod(value, 1 << self._bits)
        return spell_value(self.fields[side], code)

    def nameable(self, value: Code) -> Bdd:
        return value.among([*self._first_codes, *self._to_second])


class _Flags(Question):
    """A value has a bit for each flag of either, and for each place that has no name in both."""

    def __init__(self, fields: tuple[Field, Field], names: tuple[Vocabulary, Vocabulary]) -> None:
        super().__init__(fields)
        self._keys = first, second = [_flag_keys(field) for field in fields]
        self._spellings = {name_key(name): name for side in names[::-1] for name in side.codes}
        shared = set(first) & set(second)
        keys = (key for key in first + second if isinstance(key, str) or key in shared)
        self._places = {key: place for place, key in enumerate(dict.fromkeys(keys))}
        self.width = len(self._places)

    def encode(self, value: Code, side: int) -> Encoding:
        space, own = value.space, self._keys[side]
        held = {key: value.bits[place] for key, place in self._places.items()}
        foreign = union(space, (bit for key, bit in held.items() if key not in own))
        return Encoding(Code(space, [held.get(key, space.false) for key in own]), ~foreign)

    def spell(self, value: int) -> str:
        held = (key for key, place in self._places.items() if value >> place & 1)
        names = (self._spellings[k] if isinstance(k, str) else f"(bit {k})" for k in held)
        return ", ".join(escape(name, flag=True) for name in names) or "none"

    def nameable(self, value: Code) -> Bdd:
        unnamed = (value.bits[at] for key, at in self._places.items() if isinstance(key, int))
        return ~union(value.space, unnamed)

    def partner(self, bit: int, side: int) -> int | None:
        return self._places.get(self._keys[side][bit])


def _flag_keys(field: Field) -> list[str | int]:
    """What each bit of a flags field is known by: its name, or failing that its number."""
    codes = field.vocabulary.codes if field.vocabulary else {}
    names = {code.bit_length() - 1: name_key(name) for name, code in codes.items()}
    return [names.get(bit, bit) for bit in range(field.bits)]
