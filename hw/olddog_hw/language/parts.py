"""The parts of the firmware that a board with little RAM can do without."""

from enum import StrEnum


class Part(StrEnum):
    MICROCODE = "microcode"
    WIDE = "wide"  # wide implants
