"""A binary floating-point number, as the decimal number that its author meant."""

from decimal import Decimal

from ..read.cell_text import Rounded

_DIGITS = 15
# Noise lies past the places that a field can have, behind a run of zeros or nines.
_LAST_PLACE = 9
_RUN = 6


def meant(value: float, *, shown_places: int | None = None) -> Decimal:
    """To 15 digits, and without what arithmetic leaves behind, as in 0.100000000000001.

    Such a remainder counts as 0 only where a format has `shown_places`, and shows it as 0.
    """
    if isinstance(value, int):
        return Decimal(value)
    number = Decimal(f"{value:.{_DIGITS}g}")
    _, digits, exponent = number.as_tuple()
    if len(digits) < _DIGITS - 2 or int(exponent) >= -max(_LAST_PLACE, shown_places or 0):
        return number
    for places in range(_LAST_PLACE + 1):
        short = round(number, places)
        is_close = abs(number - short) < Decimal(10) ** -max(_LAST_PLACE, places + _RUN)
        if is_close and (short or shown_places is not None):
            return short.normalize() if short else Decimal(0)
    return number


def marked_if_rounded(text: str, number: Decimal) -> str:
    """It may have been if its digits reach past the last one kept, or its decimals end there."""
    if len(text) < _DIGITS:
        return text
    _, digits, exponent = number.normalize().as_tuple()
    is_full = abs(number) >= 10**_DIGITS or (len(digits) == _DIGITS and exponent != 0)
    return Rounded(text) if is_full else text
