"""One question as far as it is understood: for each input, a value and its evidence."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto

from .slots import Slot, Table
from .values import Value


class Evidence(Enum):
    QUOTED = auto()
    CARRIED = auto()  # from an earlier turn or the live state
    DEFAULT = auto()
    INFERRED = auto()  # the values are guesses, to be confirmed
    UNLISTED = auto()  # the user gave something that the table lacks
    UNCLEAR = auto()  # the user may have spoken of it, so nothing may stand in for it
    MISSING = auto()


@dataclass(frozen=True)
class Fill:
    """Several `values` are readings that the words allow. `said` are those words.

    `is_new`: it comes from the message at hand.
    """

    evidence: Evidence
    values: tuple[Value, ...] = ()
    said: str = ""
    is_new: bool = True

    @property
    def is_given(self) -> bool:
        return self.evidence in (Evidence.QUOTED, Evidence.CARRIED, Evidence.DEFAULT)


@dataclass(frozen=True)
class Request:
    """`asked` are the inputs that the user was then asked for."""

    table: Table
    fills: Mapping[Slot, Fill]
    asked: tuple[str, ...] = ()
