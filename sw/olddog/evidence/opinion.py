"""What a language model can say about a message. Its opinion alone is never evidence."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from .slots import Slot, Table


class Opinion(Protocol):
    def is_lookup(self, table: Table) -> float:
        """The probability that the message asks for a lookup."""

    def rank(
        self, table: Table, slot: Slot, options: Sequence[str], others: Mapping[Slot, str]
    ) -> list[float] | None:
        """For each option, the probability that the model writes it, after the `others`."""

    def are_shunned(self, table: Table, slot: Slot) -> bool | None:
        """Whether the flags of an input are things to do without. None if it cannot tell."""

    def meaning(self, table: Table, slot: Slot, phrase: str) -> tuple[str, float]:
        """The name that an unlisted phrase most probably means, and by what factor the phrase
        raises that name's probability."""
