"""Words of a message that could give an input its value."""

from dataclasses import dataclass
from decimal import Decimal
from enum import Enum, auto

from ..slots import Slot
from ..values import Value

# A candidate's weight is the logarithm of the odds that it gives its input's value.
SURE, LIKELY, BARE, POSSIBLE, UNLIKELY = 5.0, 3.5, 2.5, 0.5, -3.0
FIRM = 2.0


class Grade(Enum):
    QUOTED = auto()
    INFERRED = auto()  # it takes a guess to get from the words to the value
    UNLISTED = auto()  # the words name something of the right kind that the table lacks
    UNCLEAR = auto()  # they speak of the input, and give no value


@dataclass(frozen=True)
class Candidate:
    """Several `values` are readings of the same words. `heading` is as in `cues.roles`."""

    slot: Slot
    place: range
    values: tuple[Value, ...]
    weight: float
    grade: Grade = Grade.QUOTED
    heading: float = 0.0
    is_denied: bool = False
    is_loose: bool = False  # the words are part of a name, or only near one
    change: Decimal | None = None  # what the words add to an earlier number, or days to a date

    @property
    def is_firm(self) -> bool:
        return self.weight >= FIRM and self.grade in (Grade.QUOTED, Grade.UNLISTED)

    def overlaps(self, other: "Candidate") -> bool:
        return self.place.start < other.place.stop and other.place.start < self.place.stop
