"""The values that a formula computes with. Each stands for its value at every address at once.

A value may be *unknown* at some addresses, as a quotient is where the divisor is 0.
"""

import datetime
import operator
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, reduce
from typing import Any, NoReturn, SupportsIndex

from olddog_implants.bdd import bit_vectors as vectors
from olddog_implants.bdd.bit_vectors import Vector
from olddog_implants.bdd.space import Bdd, Space
from olddog_implants.errors import OlddogError
from olddog_implants.schema.notation import name_key

_MAX_DIGITS = 100
_MAX_SHIFT = 256


@dataclass(frozen=True, eq=False, repr=False)
class _Expression:
    space: Space

    # Keeps numpy's scalars from taking over an operation.
    __array_ufunc__ = None

    def __bool__(self) -> NoReturn:
        raise OlddogError(
            "a formula's value differs from address to address, so `if`, `and`, `or`, `not`, `in`, "
            "`min`, `max` and `a < b < c` cannot test it: use where(), &, |, ~ and .isin()"
        )

    def isin(self, values: Iterable[object]) -> "Condition":
        if isinstance(values, str):
            raise OlddogError(f"isin() takes a list, not the one name {values!r}")
        matches: Any = (self == value for value in values)
        return reduce(operator.or_, matches, as_condition(False, self.space))


@dataclass(frozen=True, eq=False, repr=False)
class Condition(_Expression):
    """True, false, or neither where it is unknown. `unknown & false` is false."""

    true: Bdd
    false: Bdd

    def __and__(self, other: "Condition | bool") -> "Condition":
        right = as_condition(other, self.space)
        return Condition(self.space, self.true & right.true, self.false | right.false)

    def __or__(self, other: "Condition | bool") -> "Condition":
        return ~(~self & ~as_condition(other, self.space))

    def __xor__(self, other: "Condition | bool") -> "Condition":
        return (self | other) & ~(self & other)

    def __invert__(self) -> "Condition":
        return Condition(self.space, self.false, self.true)

    def __eq__(self, other: object) -> "Condition":  # type: ignore[override]
        return ~(self ^ as_condition(other, self.space))

    def __ne__(self, other: object) -> "Condition":  # type: ignore[override]
        return self ^ as_condition(other, self.space)

    __rand__, __ror__, __rxor__ = __and__, __or__, __xor__


@dataclass(frozen=True, eq=False, repr=False)
class Name(_Expression):
    """One of several names, each with the addresses at which it is the one."""

    cases: Mapping[str, Bdd]

    def __eq__(self, other: object) -> Condition:  # type: ignore[override]
        right = as_name(other, self.space)
        same, mine = self.space.false, {name_key(name): at for name, at in self.cases.items()}
        if isinstance(other, str) and name_key(other) not in mine:
            raise OlddogError(f"{other!r} is not among the names that it is compared with")
        for name, at in right.cases.items():
            same |= at & mine.get(name_key(name), self.space.false)
        return Condition(self.space, same, self.known & right.known & ~same)

    def __ne__(self, other: object) -> Condition:  # type: ignore[override]
        return ~(self == other)

    @cached_property
    def known(self) -> Bdd:
        return reduce(operator.or_, self.cases.values(), self.space.false)


Operator = Callable[["Number", object], "Number"]


def _reflected(method: Operator) -> Operator:
    return lambda self, other: method(as_number(other, self.space), self)


def _bitwise(operation: Callable[[Bdd, Bdd], Bdd]) -> Operator:
    def method(self: "Number", other: object) -> "Number":
        right = as_number(other, self.space)
        bits = vectors.bitwise(operation, self.whole_bits, right.whole_bits)
        return Number(self.space, bits, self.known & right.known)

    return method


@dataclass(frozen=True, eq=False, repr=False)
class Number(_Expression):
    """`bits` / 10^`places`, exactly: it grows as Python's integers do, and never wraps."""

    bits: Vector
    known: Bdd
    places: int = 0

    @property
    def whole_bits(self) -> Vector:
        if self.places:
            raise OlddogError("bit operations take whole numbers, not decimals")
        return self.bits

    def steps(self, places: int) -> Vector:
        """The value in units of 10^-places, which must be at least as fine as its own."""
        factor = vectors.constant(10 ** (places - self.places), self.space)
        return vectors.multiply(self.bits, factor, self.space)

    def _align(self, other: object) -> tuple[Vector, Vector, Bdd, int]:
        right = as_number(other, self.space)
        places = max(self.places, right.places)
        return self.steps(places), right.steps(places), self.known & right.known, places

    def __add__(self, other: object) -> "Number":
        left, right, known, places = self._align(other)
        return Number(self.space, vectors.add(left, right, self.space), known, places)

    def __sub__(self, other: object) -> "Number":
        left, right, known, places = self._align(other)
        return Number(self.space, vectors.subtract(left, right, self.space), known, places)

    def __mul__(self, other: object) -> "Number":
        right = as_number(other, self.space)
        bits = vectors.multiply(self.bits, right.bits, self.space)
        return Number(self.space, bits, self.known & right.known, self.places + right.places)

    def __divmod__(self, other: object) -> tuple["Number", "Number"]:
        left, right, known, places = self._align(other)
        known &= vectors.any_bit(right)
        quotient, remainder = vectors.divide(left, right, self.space)
        return Number(self.space, quotient, known), Number(self.space, remainder, known, places)

    def __floordiv__(self, other: object) -> "Number":
        return divmod(self, other)[0]

    def __mod__(self, other: object) -> "Number":
        return divmod(self, other)[1]

    def __truediv__(self, other: object) -> NoReturn:
        raise OlddogError("a formula is exact, so it has no `/`: use `//`, or multiply by 0.25")

    def __neg__(self) -> "Number":
        return self * -1

    def __abs__(self) -> "Number":
        bits = vectors.negate_where(self.bits[-1], self.bits, self.space)
        return Number(self.space, bits, self.known, self.places)

    def __invert__(self) -> "Number":
        return self ^ -1

    def __lshift__(self, count: object) -> "Number":
        return Number(self.space, [self.space.false] * _shift(count) + self.whole_bits, self.known)

    def __rshift__(self, count: object) -> "Number":
        return Number(self.space, self.whole_bits[_shift(count) :] or self.bits[-1:], self.known)

    __and__ = __rand__ = _bitwise(operator.and_)
    __or__ = __ror__ = _bitwise(operator.or_)
    __xor__ = __rxor__ = _bitwise(operator.xor)
    __radd__, __rmul__, __rtruediv__ = __add__, __mul__, __truediv__
    __rlshift__ = _reflected(__lshift__)
    __rrshift__ = _reflected(__rshift__)
    __rsub__ = _reflected(__sub__)
    __rfloordiv__ = _reflected(__floordiv__)
    __rmod__ = _reflected(__mod__)

    def __ne__(self, other: object) -> Condition:  # type: ignore[override]
        left, right, known, _ = self._align(other)
        differ = vectors.any_bit(vectors.bitwise(operator.xor, left, right))
        return Condition(self.space, known & differ, known & ~differ)

    def __eq__(self, other: object) -> Condition:  # type: ignore[override]
        return ~(self != other)

    def __lt__(self, other: object) -> Condition:
        difference = self - other
        sign, known = difference.bits[-1], difference.known
        return Condition(self.space, known & sign, known & ~sign)

    def __gt__(self, other: object) -> Condition:
        return as_number(other, self.space) < self

    def __le__(self, other: object) -> Condition:
        return ~(self > other)

    def __ge__(self, other: object) -> Condition:
        return ~(self < other)


def _shift(count: object) -> int:
    if not isinstance(count, int) or not 0 <= count <= _MAX_SHIFT:
        raise OlddogError(f"a shift's count must be a constant from 0 to {_MAX_SHIFT}")
    return count


def as_condition(value: object, space: Space) -> Condition:
    if value is None or isinstance(value, bool):
        true, false = (space.true if value is truth else space.false for truth in (True, False))
        return Condition(space, true, false)
    if not isinstance(value, Condition):
        raise OlddogError(
            f"a condition is needed, not {_kind(value)}; "
            "comparisons beside & and | need brackets, as in (a < 3) & (b == 1)"
        )
    return value


def as_name(value: object, space: Space) -> Name:
    if value is None or isinstance(value, str):
        return Name(space, {} if value is None else {value: space.true})
    if not isinstance(value, Name):
        raise OlddogError(f"a name is needed, not {_kind(value)}")
    return value


def as_number(value: object, space: Space) -> Number:
    """A float means the decimal that it prints as, a date its ordinal, and a condition 0 or 1."""
    if isinstance(value, Number):
        return value
    if value is None or isinstance(value, Condition):
        condition = as_condition(value, space)
        return Number(space, [condition.true, space.false], condition.true | condition.false)
    if type(value) is datetime.date:
        value = value.toordinal()
    if isinstance(value, SupportsIndex):
        return Number(space, vectors.constant(operator.index(value), space), space.true)
    exact = Decimal(str(value)) if isinstance(value, float | Decimal) else None
    if exact is None or not exact.is_finite() or abs(exact.adjusted()) > _MAX_DIGITS:
        raise OlddogError(f"a number is needed, not {_kind(value)}")
    whole, _, fraction = f"{exact:f}".partition(".")
    fraction = fraction.rstrip("0")
    return Number(space, vectors.constant(int(whole + fraction), space), space.true, len(fraction))


def _kind(value: object) -> str:
    return f"a {type(value).__name__.lower()}" if isinstance(value, _Expression) else repr(value)
