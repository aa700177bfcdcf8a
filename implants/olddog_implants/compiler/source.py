"""What the compiler needs from any kind of knowledge: a table, a circuit, a graph, a formula."""

from abc import ABC, abstractmethod
from typing import Any

from ..bdd.space import Function, Space
from ..schema.declarations import NO_DECLARATIONS, Declarations
from ..schema.fields import Schema


class Source(ABC):
    name: str
    description: str
    schema: Schema
    # JSON values, with no times and no absolute paths: the same source gives the same bytes.
    provenance: dict[str, Any]
    declarations: Declarations = NO_DECLARATIONS

    @abstractmethod
    def build(self, space: Space) -> Function:
        """The function, in a space of any variable order."""

    def orders(self) -> list[tuple[int, ...]]:
        """Variable orders worth trying, the likeliest first."""
        return [tuple(reversed(range(self.schema.input_bits)))]

    def explain(self, address: int) -> str | None:
        """The rule behind an address's answer, with its file and line, if there is one."""
        return None

    def warnings(self) -> list[str]:
        """What the author should know once it is built, such as rules that can never match."""
        return []
