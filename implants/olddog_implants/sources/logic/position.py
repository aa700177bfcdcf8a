"""Where a reader is in its file, and the refusals that all the readers share."""

from dataclasses import dataclass

from olddog_implants.errors import OlddogError
from olddog_implants.schema.notation import MAX_SIDE_BITS, parse_decimal
from olddog_implants.support.messages import shown

NO_LATCHES = "the circuit has latches, but an implant holds combinational logic only"


@dataclass
class Place:
    file: str
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file

    def error(self, cause: str) -> OlddogError:
        return OlddogError(f"{self}: {cause}")

    def number(self, text: str) -> int:
        number = parse_decimal(text)
        if number is None:
            raise self.error(f"expected a number, not {shown(text)}")
        return number

    def check_inputs(self, count: int) -> None:
        if count > MAX_SIDE_BITS:
            raise self.error(f"it has {count:,} inputs; the limit is {MAX_SIDE_BITS}")

    def check_outputs(self, count: int) -> None:
        if count > MAX_SIDE_BITS:
            raise self.error(f"it has {count:,} outputs; the limit is {MAX_SIDE_BITS}")
        if not count:
            raise self.error("it has no outputs")
