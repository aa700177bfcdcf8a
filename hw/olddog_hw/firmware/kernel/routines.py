"""The stored instructions that are more than a few native ones. The table names them."""

from olddog_hw.compiler.intrinsics import ModelRegisters, Scratch

from . import faults
from .address_space import read
from .output import fail


def load(address: int) -> int:
    value, found = read(address)
    if not found:
        fail(faults.ADDRESS)
    return value


def load_by_search() -> None:
    """Stands in for the walk of a stored `load`, which goes on to XOR the root's word."""
    Scratch.x = load(ModelRegisters.MAR) ^ Scratch.root_word


def multiply(left: int, right: int) -> int:
    product = 0
    while right:
        if right & 1:
            product += left
        left += left
        right >>= 1
    return product


def divide(dividend: int, divisor: int) -> tuple[int, int]:
    if not divisor:
        fail(faults.DIVIDE)
    whole = 0
    bit = 1
    while divisor < dividend and divisor < 1 << 31:
        divisor += divisor
        bit += bit
    while bit:
        if dividend >= divisor:
            dividend -= divisor
            whole |= bit
        divisor >>= 1
        bit >>= 1
    return whole, dividend


def quotient(dividend: int, divisor: int) -> int:
    whole, _ = divide(dividend, divisor)
    return whole


def remainder(dividend: int, divisor: int) -> int:
    _, rest = divide(dividend, divisor)
    return rest
