"""Typed columns, as pandas, polars and Arrow hold them, to a grid. None of them is imported."""

import datetime
import math
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Any
from uuid import UUID

import numpy as np

from olddog_implants.errors import OlddogError

from ..read.cell_text import Unreadable
from ..read.grid import Grid, HeaderSearch, Row
from .floats import marked_if_rounded, meant

# A header, and the values below it.
TypedColumn = tuple[str, Sequence[object]]

_LIBRARIES = {"pandas": "DataFrame", "polars": "DataFrame", "pyarrow": "Table"}


def frame_library(source: object) -> str | None:
    """Which library's table this is, if any's."""
    for kind in type(source).__mro__:
        library = kind.__module__.partition(".")[0]
        if library == "polars" and kind.__name__ == "LazyFrame":
            raise OlddogError("a lazy frame holds no rows yet; pass frame.collect()")
        if _LIBRARIES.get(library) == kind.__name__:
            return library
    return None


def read_frame(frame: Any, search: HeaderSearch) -> Grid:
    match frame_library(frame):
        case "pandas":
            columns = list(_pandas_columns(frame))
        case "polars":
            columns = [(each.name, _unwidened(each.to_list(), each.dtype)) for each in frame]
        case _:
            columns = list(zip(frame.column_names, map(arrow_values, frame.columns), strict=True))
    return grid_of_columns(columns, search)


def grid_of_columns(columns: Sequence[TypedColumn], search: HeaderSearch) -> Grid:
    """The lines are those of its CSV export: the header is line 1."""
    options = search.options
    mark = options.decimal or "."
    texts = ([header, *(_text(value, mark) for value in values)] for header, values in columns)
    rows = [Row(line, list(cells)) for line, cells in enumerate(zip(*texts, strict=True), 1)]
    header = search.find(rows[: options.header_line or 1])
    return Grid(search.name, header, rows[max(header.line, 1) :], [], None)


def arrow_values(column: Any) -> Sequence[object]:
    return _unwidened(column.to_pylist(), column.type)


def _pandas_columns(frame: Any) -> Iterator[TypedColumn]:
    """An index is a column too, unless it only numbers the rows."""
    for level, name in enumerate(frame.index.names):
        index = frame.index.get_level_values(level)
        if name is not None or index.dtype.kind not in "iu":
            yield header_text(name), _pandas_values(index)
    for name, series in frame.items():
        yield header_text(name), _pandas_values(series)


def header_text(name: object) -> str:
    if isinstance(name, tuple):
        return " ".join(filter(None, map(header_text, name)))
    return _text(name, ".")


def _pandas_values(series: Any) -> Sequence[object]:
    pairs = zip(series.tolist(), series.isna().tolist(), strict=True)
    return _unwidened([None if absent else value for value, absent in pairs], series.dtype)


def _unwidened(values: list[object], dtype: object) -> list[object]:
    """A 32-bit 0.1 arrives as 0.10000000149, and goes back to the digits that it was given."""
    names = set(str(dtype).lower().translate(str.maketrans("[]<>(),=", " " * 8)).split())
    if not names & {"float", "float32", "halffloat", "float16"}:
        return values
    narrow = np.float32 if names & {"float", "float32"} else np.float16

    def given(value: object) -> object:
        if isinstance(value, list):
            return list(map(given, value))
        return float(str(narrow(value))) if isinstance(value, float) else value

    return list(map(given, values))


def _text(value: Any, mark: str) -> str:
    match value:
        case str():
            return value
        case None:
            return ""
        case bool():
            return "TRUE" if value else "FALSE"
        case int() | UUID():
            return str(value)
        case float() if not math.isfinite(value):
            return "" if math.isnan(value) else str(value)
        case float():
            number = meant(value) + 0  # adding drops the sign of -0
            return marked_if_rounded(f"{number:f}".replace(".", mark), number)
        case Decimal():
            return f"{value:f}".replace(".", mark)
        case datetime.datetime() if value.time() == datetime.time():
            return value.date().isoformat()
        case datetime.time():
            return value.isoformat("auto" if value.second or value.microsecond else "minutes")
        case datetime.date():
            return str(value)
        case datetime.timedelta():
            return duration_text(value, seconds=False)
        case np.floating():
            return _text(float(str(value)), mark)
        case np.integer() | np.bool_():
            return _text(value.item(), mark)
        case list() | np.ndarray() if len(value):
            return _alternatives(value, mark)
    if type(value).__name__ == "Interval":
        return _interval(value.left, value.right, value.closed, mark)
    what = "an empty list" if isinstance(value, list) else f"a value of type {type(value).__name__}"
    return Unreadable(f"holds {what}, which is not a cell; convert it to text")


def duration_text(duration: datetime.timedelta, *, seconds: bool) -> str:
    """`HH:MM`, with the seconds if they are asked for or there are any."""
    minutes, rest = divmod(abs(duration), datetime.timedelta(minutes=1))
    text = f"{'-' * (duration.days < 0)}{minutes // 60:02}:{minutes % 60:02}"
    if seconds or rest:
        text += f":{rest.seconds:02}" + f".{rest.microseconds:06}".rstrip("0").rstrip(".")
    return text


def _alternatives(items: Iterable[object], mark: str) -> str:
    texts = [_text(item, mark) for item in items]
    if not all(texts):
        return Unreadable("holds a list with an item that is empty, or is not text or a number")
    return "|".join(text.replace("|", "\\|") for text in texts)


def _interval(left: object, right: object, closed: str, mark: str) -> str:
    """What `pandas.cut` makes."""
    low, high = _text(left, mark), _text(right, mark)
    has_low, has_high = closed in ("left", "both"), closed in ("right", "both")
    if low == "-inf":
        return "*" if high == "inf" else f"<{'=' * has_high}{high}"
    if high == "inf":
        return f">{'=' * has_low}{low}"
    return f"{'(['[has_low]}{low}..{high}{')]'[has_high]}"
