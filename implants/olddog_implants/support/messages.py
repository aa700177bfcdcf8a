"""A user's own text in a one-line message."""

from collections.abc import Iterable
from difflib import get_close_matches

_LONGEST_SHOWN = 60
_WIDEST_SHOWN = 260


def shown(text: str) -> str:
    """Quoted for a one-line message."""
    return repr(text if len(text) <= _LONGEST_SHOWN else text[:_LONGEST_SHOWN] + "…")


def shown_number(number: int) -> str:
    """In full if any side could hold it. `str` refuses thousands of digits."""
    if number.bit_length() <= _WIDEST_SHOWN:
        return str(number)
    return f"a {'negative ' * (number < 0)}number of {number.bit_length():,} bits"


def suggestion(wrong: str, known: Iterable[str]) -> str:
    close = get_close_matches(wrong[:_LONGEST_SHOWN], list(known), n=1)
    return f" (did you mean {shown(close[0])}?)" if close else ""
