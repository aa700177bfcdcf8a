"""What the host can set on every device."""

from dataclasses import dataclass

from olddog_implants.errors import OlddogError
from olddog_implants.schema.notation import WORD_MAX

from .syntax import DEFAULT_LIMIT


@dataclass(frozen=True)
class Settings:
    microcode: bool = False
    ascii: bool = False
    limit: int = DEFAULT_LIMIT

    def __post_init__(self) -> None:
        if not isinstance(self.limit, int) or not 1 <= self.limit <= WORD_MAX:
            raise OlddogError(f"the instruction limit must be 1 to {WORD_MAX}, not {self.limit}")
