"""The stored instructions that are more than a few native ones. The table names them."""

from olddog_hw.compiler.intrinsics import ModelRegisters, Scratch, built_with, inline
from olddog_hw.language.parts import Part

from . import faults
from .address_space import is_wide, read
from .output import fail
from .state import Selected


@inline
def refuse_wide() -> None:
    """For all that works on the selected implant's words."""
    if built_with(Part.WIDE) and is_wide(Selected.mount):
        fail(faults.WIDTH)


def load(address: int) -> int:
    value, fault = read(address)
    if fault:
        fail(fault)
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
