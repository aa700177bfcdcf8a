"""A rough look at a column, before it is known whether it is an input."""

import re
from dataclasses import dataclass
from functools import cached_property

from ..infer.column_roles import WORD_BREAK
from ..read.cell_text import ANYTHING, clean
from ..read.grid import Grid

_LOOKED_AT = 1000
_VALUE = r"[-+]?[^\w\s<>=≤≥]?[0-9][0-9.,:/' -]*(?:%|[^\W\d]{1,3}|[€$£])?"
_NUMERIC = re.compile(rf"(?:[<>=≤≥\[(.]{{1,2}} ?)?{_VALUE}(?: ?(?:-|–|\.\.|to) ?{_VALUE})?[+.\])]*")
_CONDITION = re.compile(r"^[*-]$|^(?:[<>≤≥]|!=|not\()|\.\.|\||[0-9]\+$|[0-9.:]{4}/[0-9]{1,3}$")
_BAND = re.compile(r"[0-9.:]+[^\d\s-]{0,3} ?(?:-|–| to ) ?\D?[0-9.:]+[^\d-]{0,4}$")


def is_numeric(text: str) -> bool:
    """Whether it looks like a number, a date, a time or an address, or a range of them."""
    return len(text) < 80 and bool(_NUMERIC.fullmatch(text))


@dataclass(frozen=True, eq=False)
class Sample:
    header: str
    cells: list[str]

    @cached_property
    def texts(self) -> list[str]:
        return [text for text in dict.fromkeys(self.cells) if text not in ANYTHING]

    @cached_property
    def words(self) -> list[str]:
        """The header's, in lower case."""
        return [word.lower() for word in WORD_BREAK.split(self.header) if word]

    @cached_property
    def is_numeric(self) -> bool:
        texts = self.texts[:_LOOKED_AT]
        return 2 * sum(map(is_numeric, texts)) > len(texts)

    @cached_property
    def has_conditions(self) -> bool:
        """Whether it holds a wildcard, a range or alternatives, as only an input does."""
        texts = [text[:80] for text in self.texts[:_LOOKED_AT]]
        is_bands = self.is_numeric and any(_BAND.fullmatch(text.lstrip("$€£")) for text in texts)
        return "*" in self.cells or is_bands or any(map(_CONDITION.search, texts))

    @property
    def is_unique(self) -> bool:
        return len(set(self.cells)) == len(self.cells)


def samples_of(grid: Grid) -> list[Sample]:
    """A line break stays in its cell, since it may set off the items of a list."""
    rows = [row.cells for row in grid.rows if any(map(clean, row.cells))]
    return [
        Sample(clean(header), [_cleaned(row[at]) if at < len(row) else "" for row in rows])
        for at, header in enumerate(grid.header.cells)
    ]


def _cleaned(cell: str) -> str:
    return "\n".join(map(clean, cell.strip().split("\n"))) if "\n" in cell else clean(cell)
