"""Which reading of its formatted cells each column takes: `$5.00` as it is seen, or 5.00."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from operator import attrgetter

from olddog_implants.schema.fields import Field
from olddog_implants.schema.notation import name_key
from olddog_implants.support.messages import shown
from olddog_implants.support.unit_names import units_named

from ...read.cell_text import ANYTHING, clean, loose_key
from ...read.grid import Grid, Row
from ...read.options import TableOptions
from ...read.units import header_unit, is_same, unit_called
from ..header_rows import END_OF_A_RANGE
from .formatted import Formatted

_COMPARES = re.compile(r"[<>]|\.\.")
_WORDS = re.compile(r"[A-Z]?[^\W_A-Z]+|[A-Z]+")
_UNIT_IN_TEXT = re.compile(r"(?:(?<=[0-9])|(?<=[0-9] ))[^\W\d]{1,12}|[$€£¥]")

_Reading = Callable[[Formatted], str]
_BARE: _Reading = attrgetter("bare")
_SEEN: _Reading = attrgetter("seen")
_MATCHED: _Reading = attrgetter("matched")


def settle_columns(grid: Grid, options: TableOptions, fields: Mapping[str, Field]) -> None:
    """Replace each formatted cell with plain text, and note what the formats say in the grid."""
    headers = [clean(cell) for cell in grid.header.cells]
    indices = {
        index
        for row in grid.rows
        for index, cell in enumerate(row.cells)
        if type(cell) is Formatted
    }
    columns = [[index] for index in sorted(indices) if index < len(headers) and headers[index]]
    if options.matrix:
        # All the cells of a cross table are one output.
        columns = [[0], list(range(1, len(headers)))]
    by_key = {loose_key(header): field for header, field in fields.items()}
    # The two ends of a range share a field, and so must share a unit.
    spellings: dict[str, set[str]] = defaultdict(set)
    for index, header in enumerate(headers if indices else []):
        cells = [row.cells[index] for row in grid.rows if index < len(row.cells)]
        name = options.matrix[2 * bool(index)] if options.matrix else header
        spellings[_field_key(name, options)].update(_unit_spellings(cells))
    for name, unit in options.units.items():
        spellings[_field_key(name, options)].add(unit)
    for column in columns:
        name = options.matrix[2 * (column != [0])] if options.matrix else headers[column[0]]
        places = [(row, index) for row in grid.rows for index in column if index < len(row.cells)]
        cells = [row.cells[index] for row, index in places]
        others = spellings[_field_key(name, options)]
        reading = _Column(name, cells, options, others).reading(by_key.get(loose_key(name)), grid)
        if _is_read(name, options, by_key):
            _warn_of_what_is_hidden(grid, name, places, reading)
            _warn_of_an_unknown_unit(grid, name, options, by_key.get(loose_key(name)))
        for (row, index), cell in zip(places, cells, strict=True):
            if isinstance(cell, Formatted):
                row.cells[index] = reading(cell)


def _field_key(name: str, options: TableOptions) -> str:
    name = next((field for field, ends in options.ranges.items() if _among(name, ends)), name)
    words = (word.lower() for word in _WORDS.findall(name))
    return "".join(word for word in words if not END_OF_A_RANGE.fullmatch(word))


def _unit_spellings(cells: list[str]) -> set[str]:
    formatted = {cell.unit for cell in cells if isinstance(cell, Formatted)}
    return formatted.union(_UNIT_IN_TEXT.findall("\n".join(set(cells))))


def _among(name: str, names: Sequence[str]) -> bool:
    return loose_key(name) in map(loose_key, names)


def _ends(options: TableOptions) -> list[str]:
    return [end for pair in options.ranges.values() for end in pair]


def _is_read(name: str, options: TableOptions, fields: Mapping[str, Field]) -> bool:
    if options.matrix or fields:
        return bool(options.matrix) or loose_key(name) in fields
    if options.inputs:
        return _among(name, [*options.inputs, *options.outputs, *_ends(options)])
    return not _among(name, options.ignore)


def _warn_of_what_is_hidden(
    grid: Grid, name: str, places: list[tuple[Row, int]], reading: _Reading
) -> None:
    hiding = [
        (row.line, cell)
        for row, index in places
        if isinstance(cell := row.cells[index], Formatted)
        and (cell.hidden_by or (cell.dress == "word" and reading is _BARE))
    ]
    if hiding:
        line, cell = hiding[0]
        how = f"in part by its format {shown(cell.hidden_by)}" if cell.hidden_by else "by a word"
        others = f", as are {len(hiding) - 1:,} more" if len(hiding) > 1 else ""
        grid.doubts.append(
            f"{grid.name}:{line}: {shown(cell.bare)} in column {shown(name)} is hidden {how}"
            f"{others}, but is read in full; enter what is meant, or change the format"
        )


def _warn_of_an_unknown_unit(
    grid: Grid, name: str, options: TableOptions, field: Field | None
) -> None:
    """Beside an input, it could as well mean `or more`, in any language."""
    unit, key = grid.units.get(name), _field_key(name, options)
    declared = [_field_key(each, options) for each in (*options.units, *options.threshold)]
    is_output = _among(name, [*options.outputs, *options.matrix[2:]])
    if unit and not (units_named(unit.rstrip(".")) or field or is_output or key in declared):
        grid.doubts.append(
            f"{grid.name}:{grid.header.line or 1}: the format of column {shown(name)} adds "
            f"{shown(unit)}, which is taken for a unit and left out; if it is one, say so with "
            "--unit, and if it is a part of the rule, write that in the cells, as in >=5"
        )


class _Column:
    def __init__(
        self, name: str, cells: list[str], options: TableOptions, spellings: set[str]
    ) -> None:
        """`spellings` are those of any units that its field's cells or options name."""
        self._name, self._options = name, options
        self._formatted = [cell for cell in cells if isinstance(cell, Formatted)]
        self._texts = [cell for cell in cells if not isinstance(cell, Formatted)]
        self._dresses = {cell.dress for cell in self._formatted} - {"none"}
        self._units = {cell.unit for cell in self._formatted if cell.dress == "unit"}
        own = [unit for unit in map(unit_called, self._units) if unit.kind]
        others = [*map(unit_called, spellings - {""}), header_unit(name, own)] if own else []
        self._has_one_unit = len(self._units) < 2 and all(
            is_same(own[0], other) for other in others if other and other.kind
        )
        types = {loose_key(field): kind for field, kind in options.types.items()}
        self._type = types.get(loose_key(name))

    def reading(self, field: Field | None, grid: Grid) -> _Reading:
        options = self._options
        is_output = _among(self._name, [*options.outputs, *options.matrix[2:]])
        # Without its operator, or beside other units, a bare number says something else.
        can_be_bare = "rule" not in self._dresses and self._has_one_unit
        if field and field.vocabulary:
            return _listed(field, (_SEEN, _MATCHED, _BARE) if can_be_bare else (_SEEN, _MATCHED))
        is_numbers = self._answers_numbers if is_output else self._matches_numbers
        if can_be_bare and (field or self._type in ("number", "prefix") or is_numbers()):
            grid.units.update((self._name, unit) for unit in self._units)
            return _BARE
        codes = (cell for cell in self._formatted if cell.dress == "mask" and ":" not in cell)
        if not (is_output or self._type) and any(codes):
            grid.types[self._name] = "name"  # 555-1234 is no range
        return _SEEN if is_output else _MATCHED

    def _answers_numbers(self) -> bool:
        """A unit that all the answers share tells none apart, and programs expect numbers."""
        return not (self._dresses - {"unit"} or self._type)

    def _matches_numbers(self) -> bool:
        """A query gives the bare number, unless the format makes names of a column's values."""
        if not self._dresses - {"unit"}:
            return True
        words = (word.lower() for word in _WORDS.findall(self._name))
        is_bound = _among(self._name, [*_ends(self._options), *self._options.threshold])
        if "mask" in self._dresses and (is_bound or any(map(END_OF_A_RANGE.fullmatch, words))):
            return True
        if self._dresses - {"unit"} == {"word"}:
            # A word for one value, such as `none` for 0, among numbers.
            numbers = [cell for cell in self._formatted if cell.dress != "word"]
            return bool(numbers) or any(
                text not in ANYTHING and text[-1].isdigit() for text in self._texts
            )
        return "mask" in self._dresses and any(map(_COMPARES.search, self._texts))


def _listed(field: Field, readings: Sequence[_Reading]) -> _Reading:
    """The first reading that is one of the field's names."""
    names = set(map(name_key, field.vocabulary.codes if field.vocabulary else ()))

    def choose(cell: Formatted) -> str:
        texts = [reading(cell) for reading in readings]
        return next((text for text in texts if name_key(clean(text)) in names), texts[-1])

    return choose
