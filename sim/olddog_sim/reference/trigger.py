"""What a trigger was: the question, its place in the text, and what answered it."""

from dataclasses import dataclass
from enum import Enum, auto

from olddog_implants.errors import Fault
from olddog_implants.implant import Implant

_FAULTS = {fault.value: fault for fault in Fault}


class Kind(Enum):
    NAMED_ARROW = auto()
    DOTTED_ARROW = auto()
    STATE = auto()
    CODE_OF = auto()
    NAME_OF = auto()
    PROGRAM = auto()
    PROGRAM_WITH_LOAD = auto()
    UNEXPLAINED = auto()  # a device forced something that the Python model would not have


@dataclass(frozen=True)
class Trigger:
    """`start` counts the model's own bytes before the question, from the start of its reply.

    `written` stood between the question's brackets or quotes. If `implant` was read, `inputs` is
    the address within it, and `outputs` the word there unless no rule covers it. `line` is the
    line at fault, or else the trigger's own, in the reply with its forced answers.
    """

    kind: Kind
    forced: str
    start: int = 0
    line: int = 1
    written: str | None = None
    implant: Implant | None = None
    inputs: int | None = None
    outputs: int | None = None
    cause: str = ""

    @property
    def fault(self) -> Fault | None:
        return fault_in(self.forced)

    @property
    def is_read(self) -> bool:
        return self.kind in (
            Kind.NAMED_ARROW,
            Kind.DOTTED_ARROW,
            Kind.STATE,
            Kind.PROGRAM_WITH_LOAD,
        )


def without_mark(forced: str) -> str:
    """An answer with neither the blanks round it nor a program's mark before it."""
    return forced.strip(" \t`\n").removeprefix("✨").removeprefix("==>").lstrip(" \t`")


def fault_in(forced: str) -> Fault | None:
    return _FAULTS.get(without_mark(forced).strip("⟦⟧⟨⟩[]<>"))
