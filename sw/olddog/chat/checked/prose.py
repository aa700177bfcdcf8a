"""A model's own words, up to the point where it starts a query."""

import re
from contextlib import closing

from ...runtime.driver import Driver, Limit
from ...runtime.spans import Span
from ..reply import Spans

_NOTATION = re.compile(r"[⟦⟧⟨⟩]|\[\[|<[0-9]+\.[0-9]+\.")
_MAY_BECOME_NOTATION = re.compile(r"\s*(\[|<[0-9.]*)?\Z")


class Prose:
    """Iterate over it for the spans.

    A grammar would not do: denied its bracket, a model takes another and makes the answer up.
    """

    def __init__(self, driver: Driver) -> None:
        self.tried_a_query = False
        self._driver = driver

    @property
    def cut_short(self) -> Limit | None:
        return self._driver.cut_short

    def __iter__(self) -> Spans:
        text, shown = "", 0
        with closing(iter(self._driver)) as spans:
            for span in spans:
                text += "" if span.forced else span.text
                notation = _NOTATION.search(text, shown)
                self.tried_a_query = span.forced or notation is not None
                settled = _settled(text[: notation.start()] if notation else text)
                if settled > shown:
                    yield Span(text[shown:settled])
                    shown = settled
                if self.tried_a_query:
                    return
        if rest := text[shown:].rstrip():
            yield Span(rest)


def _settled(text: str) -> int:
    """How much of the text cannot be the start of a query."""
    return len(_MAY_BECOME_NOTATION.sub("", text).rstrip())
