"""The parts of a request that olddog can do without, or ask for another way, if it is refused."""

import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .dialects import Fields
from .errors import Refused

_log = logging.getLogger("olddog.llm")

_NOT_OFFERED = re.compile("support|unrecogni[sz]ed|unknown|not (permitted|allowed)|deprecated")


@dataclass(frozen=True)
class Wish:
    name: str  # as a warning words it
    forms: Sequence[Fields]  # the best first
    signs: Sequence[str] = ()  # words of a refusal, besides the names of its fields
    lasting: bool = True  # a refusal holds for later requests too
    is_clients: bool = False  # a value that is merely wrong is the client's to hear of
    is_missed: bool = True


class Negotiation:
    """One request's wishes. `settled` counts the forms of each that the server has refused."""

    def __init__(self, settled: dict[str, int]) -> None:
        self._settled, self._refused = settled, dict(settled)
        self._wishes: Sequence[Wish] = ()

    def fields(self, wishes: Sequence[Wish]) -> dict[str, object]:
        """For the next try."""
        self._wishes = wishes
        return {name: value for wish in self._wishes for name, value in self._form(wish).items()}

    def give_way(self, refusal: Refused, fixed: Mapping[str, object]) -> bool:
        """Whether there is another request to try. The `fixed` fields are the user's own."""
        if refusal.status not in (400, 422, 500):  # older llama.cpp refuses with a 500
            return False
        message = refusal.message.lower()
        for said in (refusal.parameter, message):
            for wish in self._wishes:
                form = self._form(wish)
                is_named = any(re.search(rf"\b{sign}", said) for sign in (*form, *wish.signs))
                if is_named and form.keys() - fixed.keys():
                    if wish.is_clients and not _NOT_OFFERED.search(message):
                        return False
                    self._refused[wish.name] = self._refused.get(wish.name, 0) + 1
                    return True
        return False

    def settle(self, url: str) -> None:
        """A refusal is remembered only once giving way has helped."""
        for wish in self._wishes:
            if (count := self._refused.get(wish.name, 0)) > self._settled.get(wish.name, 0):
                if wish.is_missed and not self._form(wish):
                    _log.warning("warning: %s refuses %s; doing without", url, wish.name)
                if wish.lasting:
                    self._settled[wish.name] = count

    def _form(self, wish: Wish) -> Fields:
        return next(iter(wish.forms[self._refused.get(wish.name, 0) :]), {})
