"""A diagram node as bits, which the RTL and every memory image agree on."""

from dataclasses import dataclass
from typing import Any, ClassVar


@dataclass(frozen=True)
class NodeFormat:
    """Memories differ only in how wide their pointers are."""

    TOGGLE_BITS: ClassVar = 33  # the word, and whether it is covered
    INDEX_BITS: ClassVar = 5  # which of the address's 32 bits the node tests

    pointer_bits: int

    @property
    def widths(self) -> dict[str, int]:
        """Of each field, from the lowest bit up."""
        pointers = dict.fromkeys(("low", "high"), self.pointer_bits)
        return {"toggle": self.TOGGLE_BITS, "bit": self.INDEX_BITS, **pointers}

    @property
    def high_at(self) -> int:
        return self.TOGGLE_BITS + self.INDEX_BITS + self.pointer_bits

    def pack(self, toggle: Any, bit: Any, low: Any, high: Any) -> Any:
        """Integers give the whole node, and arrays of `uint64` its first 64 bits."""
        return high << self.high_at | (low << self.INDEX_BITS | bit) << self.TOGGLE_BITS | toggle
