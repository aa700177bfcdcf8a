"""A cross table, as a table with a row for each of its filled cells."""

from dataclasses import replace

from olddog_implants.errors import OlddogError
from olddog_implants.support.messages import shown

from .cell_text import clean
from .grid import Grid, Row
from .options import TableOptions
from .table import Table, find_column, is_filled


def unpivoted(grid: Grid, options: TableOptions) -> Grid:
    headers = grid.header.cells
    ignored = [0, *(find_column(grid, name) for name in options.ignore)]
    columns = [at for at, header in enumerate(headers) if at not in ignored and is_filled(header)]
    if not columns:
        where = f"{grid.name}:{grid.header.line or 1}"
        raise OlddogError(f"{where}: a cross table has headers after {shown(clean(headers[0]))}")
    # The corner may be blank. A table of the whole checks each row's width, and finds stray cells.
    corner = replace(grid, header=Row(grid.header.line, [options.matrix[0], *headers[1:]]))
    whole = Table(corner, [0, *columns], options)
    rows = [
        Row(line, [cells[0], headers[at], cells[at]])
        for line, cells in grid.rows
        if list(map(clean, cells)) != list(map(clean, headers))
        for at in columns
        if at < len(cells) and is_filled(cells[at])
    ]
    header = Row(grid.header.line, list(options.matrix))
    first = clean(headers[0])
    types = {options.matrix[0]: grid.types[first]} if first in grid.types else {}
    laid_out = replace(grid, header=header, rows=rows, above=[], types=types, corner=first)
    return replace(laid_out, warnings=whole.warnings)
