"""With no manifest: the vocabulary of a column of names or flags."""

import re
from collections.abc import Iterable, Iterator

from olddog_implants.errors import OlddogError
from olddog_implants.schema.fields import Field, Vocabulary, check_names
from olddog_implants.schema.notation import MAX_FIELD_BITS, name_key
from olddog_implants.support.messages import shown

from ..read.cell_text import CellError, loose_key, split_cell
from ..read.table import Column
from ..rules.cells import alternatives, plain_name

OTHER = "other"

_LIKE_A_WILDCARD = re.compile(
    r"any|all|else|default|otherwise|\(?all\)?|[-–—?]|.+\*|(not |!).+", re.I
)


def input_names(name: str, column: Column) -> Field:
    pieces = list(_alternatives(column))
    mentions = [(plain_name(piece), cell) for piece, cell in pieces if piece != "*"]
    names = _distinct(column, mentions, merge=True)
    for piece, cell in mentions:
        if _LIKE_A_WILDCARD.fullmatch(piece):
            remark = "is read as a name like any other; only * matches anything"
            column.table.warnings.append(column.about(cell, remark))
            break
    if column.has_wildcard or len(mentions) < len(pieces):
        taken = next((cell for piece, cell in mentions if name_key(piece) == OTHER), None)
        if taken is None:
            names.insert(0, OTHER)
        else:
            remark = "is read as a name: its rows match the query `other` alone, and * matches all"
            column.table.warnings.append(column.about(taken, remark))
    return _names_field(name, names, 0)


def output_names(name: str, column: Column) -> list[Field]:
    """Code 0 is kept for empty cells and uncovered addresses, unless every bit is needed."""
    texts = [text for text in dict.fromkeys(column.cells) if text]
    names = _distinct(
        column, [(text, text) for text in texts], merge=column.table.options.merge_names
    )
    return [_names_field(name, names, first) for first in ((1,) if "" in column.cells else (1, 0))]


def flags_field(name: str, column: Column, *, output: bool) -> Field:
    pieces = [(text, text) for text in column.texts] if output else _alternatives(column)
    mentions = [
        (flag if output else flag.removeprefix("-").strip(), cell)
        for piece, cell in pieces
        if piece != "*" and name_key(piece) != "none"
        for flag in split_cell(piece, ",")
    ]
    for flag, cell in mentions:
        if name_key(flag) == "none":
            raise column.error(cell, "lists none, which means no flags and must stand alone")
    names = _distinct(column, mentions, merge=True)
    if not 1 <= len(names) <= MAX_FIELD_BITS:
        where = f"{column.table.name}: column {shown(name)}"
        limit = f"a field holds 1 to {MAX_FIELD_BITS}"
        raise OlddogError(f"{where} has {len(names)} flags, and {limit}")
    codes = {flag: 1 << bit for bit, flag in enumerate(names)}
    return Field(name, len(names), Vocabulary(name, codes, flags=True))


def forbids_flags(column: Column) -> str | None:
    """The first cell that lists something behind `-`, as only a flags column would."""
    return next((text for text in column.texts if re.search(r"(^|[,|]) ?-[^\W\d]", text)), None)


def _alternatives(column: Column) -> Iterator[tuple[str, str]]:
    """Each alternative, with its cell."""
    for text in column.texts:
        try:
            yield from ((piece, text) for piece in alternatives(text))
        except CellError as cause:
            raise column.error(text, cause) from None


def _distinct(column: Column, mentions: Iterable[tuple[str, str]], *, merge: bool) -> list[str]:
    """Each name in its first spelling. Sorted, so that moving a row changes no code."""
    first: dict[str, tuple[str, str]] = {}
    first_loosely: dict[str, tuple[str, str]] = {}
    reported = set()
    for name, cell in mentions:
        if name in reported:
            continue
        reported.add(name)
        try:
            check_names([name], "")
        except OlddogError:
            cause = "cannot be a name: it is blank, or holds a control character"
            raise column.error(cell, cause) from None
        twin, twin_cell = first.setdefault(name_key(name), (name, cell))
        merged = twin != name
        if not merged:
            twin, twin_cell = first_loosely.setdefault(loose_key(name), (name, cell))
        if twin == name:
            continue
        earlier = f"{shown(twin)} on line {column.line(twin_cell)}"
        remark = f"differs only in letter case or blanks from {earlier}"
        if merged and not merge:
            raise column.error(cell, f"{remark}; spell them alike, or pass --merge-names")
        outcome = "they are one name" if merged else "they stay two names, as they are not ASCII"
        column.table.warnings.append(column.about(cell, f"{remark}; {outcome}"))
    return [first[key][0] for key in sorted(first)]


def _names_field(name: str, names: list[str], first: int) -> Field:
    codes = {entry: code for code, entry in enumerate(names, first)}
    return Field(name, max((first + len(names) - 1).bit_length(), 1), Vocabulary(name, codes))
