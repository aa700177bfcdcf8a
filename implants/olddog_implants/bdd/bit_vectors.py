"""Exact integer arithmetic on BDDs.

A vector is two's complement, least significant bit first, and as wide as its values need. Its last
bit is the sign, and repeats for ever.
"""

from collections.abc import Callable

from .space import Bdd, Space

Vector = list[Bdd]


def constant(value: int, space: Space) -> Vector:
    bits = range(value.bit_length() + 1)
    return [space.true if value >> bit & 1 else space.false for bit in bits]


def widen(vector: Vector, width: int) -> Vector:
    return vector + vector[-1:] * (width - len(vector))


def bitwise(operation: Callable[[Bdd, Bdd], Bdd], left: Vector, right: Vector) -> Vector:
    width = max(len(left), len(right))
    return _trim(list(map(operation, widen(left, width), widen(right, width))))


def add(left: Vector, right: Vector, space: Space, carry: Bdd | None = None) -> Vector:
    width = max(len(left), len(right)) + 1
    carry = space.false if carry is None else carry
    total = []
    for one, other in zip(widen(left, width), widen(right, width), strict=True):
        space.collect_garbage()
        differ = one ^ other
        total.append(differ ^ carry)
        carry = differ.ite(carry, one)
    return _trim(total)


def subtract(left: Vector, right: Vector, space: Space) -> Vector:
    return add(left, [~bit for bit in right], space, space.true)


def negate_where(condition: Bdd, vector: Vector, space: Space) -> Vector:
    return add([bit ^ condition for bit in vector], [space.false], space, condition)


def multiply(left: Vector, right: Vector, space: Space) -> Vector:
    product = [space.false]
    for shift, bit in enumerate(right):
        if bit.satisfiable():
            term = [space.false] * shift + [bit & other for other in left]
            is_sign = shift == len(right) - 1
            product = (subtract if is_sign else add)(product, term, space)
    return product


def divide(left: Vector, right: Vector, space: Space) -> tuple[Vector, Vector]:
    """Quotient and remainder as Python's `divmod` gives them. Meaningless where `right` is 0."""
    dividend, divisor = negate_where(left[-1], left, space), negate_where(right[-1], right, space)
    quotient = remainder = [space.false]
    for bit in reversed(dividend):
        remainder = [bit, *remainder]
        less = subtract(remainder, divisor, space)
        remainder = bitwise(less[-1].ite, remainder, less)
        quotient = [~less[-1], *quotient]
    signs_differ = left[-1] ^ right[-1]
    quotient = negate_where(signs_differ, quotient, space)
    remainder = negate_where(left[-1], remainder, space)
    rounded_up = signs_differ & any_bit(remainder)
    return (
        add(quotient, [rounded_up], space),
        add(remainder, [rounded_up & bit for bit in right], space),
    )


def any_bit(vector: Vector) -> Bdd:
    result = vector[0]
    for bit in vector[1:]:
        result |= bit
    return result


def _trim(vector: Vector) -> Vector:
    while len(vector) > 1 and vector[-1] == vector[-2]:
        vector.pop()
    return vector
