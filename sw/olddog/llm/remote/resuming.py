"""How a server's model is made to go on after a forced answer."""

import re
from collections.abc import Iterator

from ..interface import Message

GO_ON = Message(
    "user", "(The answer that ends your message is from the table. Go on, and do not repeat it.)"
)

# The smallest model can finish this, and none that answers afresh starts as the prefill does.
PROBE = [Message("user", "Repeat this: The quick brown fox jumps over the lazy dog.")]
PROBE_PREFILL = "Right away, word for word: The quick brown fox jumps over the"
PROBE_TOKENS = 24


def continues_the_probe(pieces: Iterator[str]) -> bool:
    return "".join(without_echo(pieces, PROBE_PREFILL)).lstrip().startswith("lazy")


def without_echo(pieces: Iterator[str], prefill: str) -> Iterator[str]:
    """Some servers, and some models in a new turn, start with a copy of the text so far."""
    echo = prefill.strip()
    held: list[str] = []
    for piece in pieces if echo else ():
        held.append(piece)
        text = "".join(held).lstrip()
        if text.startswith(echo):
            rest = text[len(echo) :].removeprefix(prefill[len(prefill.rstrip()) :])
            held = [rest] if rest else []
            break
        if not echo.startswith(text):
            break
    yield from held
    yield from pieces


def after_a_blank(piece: str, so_far: str) -> str:
    """A new turn starts with no blank."""
    return f" {piece}" if re.fullmatch(r"\S\w", so_far[-1:] + piece[0]) else piece
