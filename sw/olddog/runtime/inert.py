"""Keeps the marks ► and ◄ for olddog, wherever a reply is shown as plain text."""

import re
import unicodedata

_LOOK_ALIKE = re.compile(r"POINTING.*(TRIANGLE|POINTER)|ARROWHEAD$|TRIANGULAR BULLET|TRIANGLE$")
_REORDERING = ("LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI")


def inert(text: str) -> str:
    """Text that can neither steer a terminal nor show a mark."""
    return "".join(ascii(char)[1:-1] if _is_unsafe(char) else char for char in text)


def _is_unsafe(char: str) -> bool:
    return char not in "\n\t" and (
        unicodedata.category(char) in ("Cc", "Cs", "Zl", "Zp")
        or unicodedata.bidirectional(char) in _REORDERING
        or _LOOK_ALIKE.search(unicodedata.name(char, "")) is not None
    )
