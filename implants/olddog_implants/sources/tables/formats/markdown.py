"""A table in a Markdown page, as GitHub shows it."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from olddog_implants.errors import OlddogError

from ..read.cell_text import Unreadable
from ..read.grid import Grid, HeaderSearch, Row, SeveralTablesError

if TYPE_CHECKING:
    from markdown_it.token import Token

MAX_CHARACTERS = 2_000_000

_SUFFIXES = (".md", ".markdown")
_RULE_LINE = re.compile(r"^[ \t>|:]*+-[- \t:]*+\|[- \t:|]*+$", re.MULTILINE)
_BREAK = re.compile(r"<br */?>", re.IGNORECASE)
_STYLE_TAG = re.compile(r"</?(a|b|i|u|em|strong|code|kbd|span|small)( [^>]*)?>|<!--.*", re.I)
_STRUCK_TAG = re.compile(r"<(s|del|strike)>", re.IGNORECASE)
_STRUCK_OUT = Unreadable("holds text that is struck out; delete it, or remove the ~~")
_PICTURE = Unreadable("holds a picture; write its meaning as text")


def read_markdown(text: str, suffix: str, search: HeaderSearch) -> Grid | None:
    """None if the text has no such table. Any file may hold one, unless it has a separator."""
    name, options = search.name, search.options
    head = text if suffix in _SUFFIXES else "\n".join(text.split("\n", 20)[:20])
    if options.separator or suffix in (".csv", ".tsv") or not _RULE_LINE.search(head):
        return None
    if len(text) > MAX_CHARACTERS:
        raise OlddogError(
            f"{name}: the file is too large: it has more than {MAX_CHARACTERS:,} characters of "
            "Markdown; save its table as CSV"
        )
    from markdown_it import MarkdownIt

    tables = list(_tables(MarkdownIt().enable(["table", "strikethrough"]).parse(text)))
    if not tables:
        line = text.count("\n", 0, next(_RULE_LINE.finditer(text)).start()) + 1
        raise OlddogError(
            f"{name}:{line}: this is not shown as a table: it must stand outside any code block, "
            "below a header with as many cells as it has"
        )
    rows = _choose(tables, search)
    _check_whole(name, rows, text.split("\n"), {table[0].line for table in tables})
    return Grid(name, search.find(rows[:1]), rows[1:], [], None)


def _tables(tokens: Sequence["Token"]) -> Iterator[list[Row]]:
    rows: list[Row] = []
    for token in tokens:
        if token.type == "tr_open" and token.map:
            rows.append(Row(token.map[0] + 1, []))
        elif token.type == "inline" and rows:
            rows[-1].cells.append(_text(token.children or []))
        elif token.type == "table_close":
            yield rows
            rows = []


def _text(tokens: Sequence["Token"]) -> str:
    """Without emphasis and the targets of links. An unknown tag, such as `<none>`, is text."""
    pieces = []
    for token in tokens:
        is_tag = token.type == "html_inline"
        if token.type == "s_open" or (is_tag and _STRUCK_TAG.fullmatch(token.content)):
            return _STRUCK_OUT
        if token.type == "image":
            return _PICTURE
        if is_tag and _BREAK.fullmatch(token.content):
            pieces.append("\n")
        elif not (is_tag and _STYLE_TAG.fullmatch(token.content)):
            pieces.append(token.content)
    return "".join(pieces)


def _choose(tables: list[list[Row]], search: HeaderSearch) -> list[Row]:
    options = search.options
    placed = [rows for rows in tables if options.header_line in (None, rows[0].line)]
    fitting = [rows for rows in placed if options.header or search.fits(rows[0])]
    if len(fitting) > 1 or not placed:
        lines = [rows[0].line for rows in fitting or tables]
        raise SeveralTablesError(
            f"{search.name}: the table could start on line {' or '.join(map(str, lines[:12]))}; "
            "pick one with --header-line",
            "header_line",
            lines,
        )
    return (fitting or placed)[0]


def _check_whole(name: str, rows: list[Row], lines: list[str], starts: set[int]) -> None:
    """Markdown drops a row's spare cells, pads a short one, and ends a table at a blank line."""
    from markdown_it.rules_block.table import escapedSplit

    width = len(rows[0].cells)
    for row in rows[1:]:
        cells = escapedSplit(lines[row.line - 1].lstrip("> \t").strip())
        count = len(cells) - (not cells[0]) - (not cells[-1])
        if count != width:
            advice = "; write a | in a cell as \\|" if count > width else ""
            raise OlddogError(
                f"{name}:{row.line}: the header has {width} columns, but this row has {count}"
                + advice
            )
    end = max(rows[-1].line, rows[0].line + 1)
    for number, line in enumerate(lines[end:], end + 1):
        if number in starts or (line.strip("> \t") and line.count("|") < max(width - 1, 1)):
            return
        if "|" in line:
            raise OlddogError(
                f"{name}:{number}: this row is not a part of the table, which ends on line {end}; "
                "join it to the table, or put a line of text above it"
            )
