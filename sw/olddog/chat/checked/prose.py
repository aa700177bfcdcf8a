"""A model's own words, up to the point where it starts a query."""

import re
from collections.abc import Sequence
from contextlib import closing

from ...runtime.driver import Driver, Limit
from ...runtime.spans import Span
from ..reply import Spans

_NOTATION = re.compile(r"[⟦⟧⟨⟩]|\[\[|<[0-9]+\.[0-9]+\.")
_MAY_BECOME_NOTATION = re.compile(r"\s*(\[|<[0-9.]*)?\Z")


class Prose:
    """Iterate over it for the spans. The implants' `names` are those that may lead a query.

    A grammar would not do: denied its bracket, a model takes another and makes the answer up.
    """

    def __init__(self, driver: Driver, names: Sequence[str]) -> None:
        self.tried_a_query = False
        self._driver, self._leads = driver, [f"{name}:" for name in names]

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
                settled = self._settled(text[: notation.start()] if notation else text)
                if settled > shown:
                    yield Span(text[shown:settled])
                    shown = settled
                if self.tried_a_query:
                    return
        if rest := text[shown:].rstrip():
            yield Span(rest)

    def _settled(self, text: str) -> int:
        """How much of the text cannot be the start of a query."""
        text = _MAY_BECOME_NOTATION.sub("", text)
        earlier, _, line = text.rpartition("\n")
        is_lead = any(lead.startswith(line.strip()) for lead in self._leads)
        return len(earlier.rstrip() if is_lead else text)
