"""A thinking model's thoughts, which are no part of its reply. The socket never reads them."""

import re
from collections.abc import Iterable, Iterator

from .interface import ModelError

# Each template reads its own variable: most the first, DeepSeek's the second, gpt-oss's the third.
NO_THINKING = {"enable_thinking": False, "thinking": False, "reasoning_effort": "low"}

_TAGS = {"<think>": "</think>", "<thinking>": "</thinking>", "[THINK]": "[/THINK]"}
OPENINGS = tuple(_TAGS)
# What comes before it was thought, though the prompt held the opening.
_BARE_CLOSING = "</think>"
_MARK = re.compile("|".join(map(re.escape, [*_TAGS, _BARE_CLOSING])))
_UNFINISHED_MARK = re.compile(
    "(?:{})\\Z".format(
        "|".join(
            re.escape(mark[:n]) for mark in [*_TAGS, _BARE_CLOSING] for n in range(1, len(mark))
        )
    )
)


class UnopenedThoughts(ModelError):
    """What has been passed on as the reply turns out to have been thoughts."""

    def __init__(self) -> None:
        super().__init__(
            "the model's server sent thoughts as its reply, with no <think> before them; "
            "turn its reasoning parser on, or ask again, since olddog now looks out for them"
        )


def closed(prompt: str) -> str:
    """Some templates open the thoughts whatever they are told."""
    opening = next(filter(prompt.rstrip().endswith, _TAGS), None)
    return f"{prompt}\n{_TAGS[opening]}\n\n" if opening else prompt


def without_thoughts(pieces: Iterable[str]) -> Iterator[str]:
    """A tag may be split between pieces. Thoughts that are never closed are dropped too."""
    held, closing, has_spoken, has_thought = "", "", False, False
    for piece in pieces:
        held += piece
        while held:
            if closing:
                _, found, rest = held.partition(closing)
                if not found:
                    held = held[-len(closing) :]
                    break
                held, closing, has_thought = rest, "", True
            if has_thought and not has_spoken:
                held = held.lstrip()
            mark = _MARK.search(held)
            if mark and not has_spoken and held[: mark.start()].isspace():
                held = held[mark.start() :]
                continue
            if mark and mark[0] == _BARE_CLOSING and (has_spoken or mark.start()):
                raise UnopenedThoughts
            end = mark or _UNFINISHED_MARK.search(held)
            if text := held[: end.start()] if end else held:
                has_spoken = has_spoken or not text.isspace()
                yield text
            held = held[len(text) :]
            if not mark:
                break
            held, closing, has_thought = held[len(mark[0]) :], _TAGS.get(mark[0], ""), True
    if held and not closing:
        yield held


def after_unopened_thoughts(pieces: Iterator[str]) -> Iterator[str]:
    """Holds everything back until the thoughts close. A reply that never does so had none."""
    held: list[str] = []
    for piece in pieces:
        held.append(piece)
        if ">" in piece and _BARE_CLOSING in (text := "".join(held)):
            held = [_BARE_CLOSING + text.partition(_BARE_CLOSING)[2]]
            break
    yield from held
    yield from pieces
