"""A user's own text in a one-line message."""

from collections.abc import Iterable
from difflib import get_close_matches

_LONGEST_SHOWN = 60


def shown(text: str) -> str:
    """Quoted for a one-line message."""
    return repr(text if len(text) <= _LONGEST_SHOWN else text[:_LONGEST_SHOWN] + "…")


def suggestion(wrong: str, known: Iterable[str]) -> str:
    close = get_close_matches(wrong[:_LONGEST_SHOWN], list(known), n=1)
    return f" (did you mean {shown(close[0])}?)" if close else ""
