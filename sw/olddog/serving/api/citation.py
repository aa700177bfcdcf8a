"""The last line of a reply under `--cite`, which says what was looked up.

Its place is what vouches for it: it always comes last, and only the server writes there. For a
reader who skims, anything like it in the text before is marked as an imitation.
"""

import html
import re
from collections.abc import Iterator

from anyascii import anyascii
from rapidfuzz.distance import Hamming

from ...chat.explain import Answer
from ...chat.turn import Turn
from ...runtime.inert import inert
from ...runtime.spans import Span

_NAME = "olddog"
_LEAD = f"► {_NAME}: "
_DISOWNED = " (an imitation, and no citation)"
_LINE = re.compile(rf"\s*^{_LEAD}.*", re.MULTILINE)
_UNSEEN = re.compile(r"<[^<>]*>|[^a-z0-9|!]")
_ALIKE = str.maketrans("0i1|!9q", "ollllgg")
_REACH = 2000  # characters
_OUTCOMES = {
    "answered": "answered from the table",
    "listed": "listed from the table",
    "asked": "asked back",
    "declined": "declined",
    "none": "not from the table",
}


class Citing:
    """Pass each span of a reply through `guarded`, and end it with `line`."""

    def __init__(self) -> None:
        self._recent = ""

    def guarded(self, span: Span) -> Span:
        """Olddog's own sentences are guarded too, since they may quote the user."""
        if span.forced:
            self._recent = span.text
            return span
        return Span("".join(self._characters(span.text)), source=span.source)

    @property
    def has_text(self) -> bool:
        return bool(self._recent)

    def line(self, turn: Turn | None) -> Span:
        """With no `turn`, the reply has failed."""
        gap = "\n\n" if self.has_text else ""
        said = _said_of(turn) if turn else "the reply broke off, so do not rely on it"
        return Span(gap + _LEAD + inert(" ".join(said.split())), source="host")

    def _characters(self, text: str) -> Iterator[str]:
        for char in text:
            before, self._recent = self._recent, (self._recent + char)[-_REACH:]
            # A semicolon may end an HTML entity, which Markdown shows as its character.
            shown = html.unescape(self._recent[-12:])[-1:] if char == ";" else char
            if anyascii(shown) == ":" and _ends_with_the_name(before, is_entity=shown != char):
                yield _DISOWNED
            yield inert(char)


def without_citations(reply: str) -> str:
    """A model that saw them in its earlier replies would learn to write them."""
    return _LINE.sub("", reply)


def _ends_with_the_name(text: str, *, is_entity: bool) -> bool:
    text = html.unescape(text.rpartition("&")[0] if is_entity else text)
    plain = text if text.isascii() else "".join(anyascii(char)[:1] for char in text)
    letters = _UNSEEN.sub("", plain.lower()).translate(_ALIKE)[-len(_NAME) :]
    # Transliteration goes by sound, and so misses some letters that only look alike.
    most = 1 if text[-2 * len(_NAME) :].isascii() else 2
    return Hamming.distance(letters, _NAME) <= most


def _said_of(turn: Turn) -> str:
    lookups = " | ".join(map(_lookup, turn.answers)) or "nothing was looked up"
    return f"{_OUTCOMES[turn.outcome]}: {lookups}"


def _lookup(answer: Answer) -> str:
    """The cause of a fault quotes the model, so it is left out."""
    forced = re.sub(r"^(⟦|\[\[)(.*)(⟧|\]\])$", r"\2", answer.text)
    if answer.query is None:
        return f"a query got {forced}"
    doubts = "" if answer.is_fault else "".join(f" (note: {note})" for note in answer.notes)
    return f"{answer.query} → {forced}{doubts}"
