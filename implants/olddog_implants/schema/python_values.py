"""Python's values as text, however many digits they stand for."""

from decimal import Decimal

from ..errors import Fault, QueryError

# Far past any field and any query. A number with more digits acts as one with this many does.
_MOST_DIGITS = 10_000
_HUGE_BITS = 4 * _MOST_DIGITS


def as_text(value: object) -> str:
    """A number has no exponent. Anything else is as `str` gives it."""
    if isinstance(value, int) and not isinstance(value, bool):
        if value.bit_length() > _HUGE_BITS:
            return "-" * (value < 0) + "9" * _MOST_DIGITS
        return format(Decimal(value), "f")  # `str` refuses thousands of digits
    if isinstance(value, float | Decimal):
        number = Decimal(str(value))
        sign, digits, exponent = number.as_tuple()
        if isinstance(exponent, int):  # which it is not for infinity and NaN
            exponent = min(max(exponent, -len(digits) - _MOST_DIGITS), _MOST_DIGITS)
            number = Decimal((sign, digits, exponent))
        return format(number, "f")
    try:
        return str(value)
    except ValueError:
        cause = f"this {type(value).__name__} holds too many digits to be a value"
        raise QueryError(Fault.RANGE, cause) from None
