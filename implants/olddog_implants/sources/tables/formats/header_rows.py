"""A header on two rows, such as `weight` above `min` and `max`, as one row of names."""

import re
from collections import Counter
from itertools import pairwise, takewhile, zip_longest

from ..read.cell_text import Unreadable, clean, loose_key
from ..read.grid import HeaderSearch, Row

MERGED_ACROSS = Unreadable("is merged with the cell to its left; unmerge them and fill in each")
END_OF_A_RANGE = re.compile(
    r"start|begin|end|first|last|from|to|until|(min|max)(imum)?|low(er)?|high|upper|lo|hi"
)


def join_header_rows(rows: list[Row], search: HeaderSearch) -> int | None:
    """If the header has two rows, put its names in the lower one, and say which line that is."""
    options = search.options
    for upper, lower in pairwise([] if options.header else rows[: search.lines + 1]):
        if options.header_line not in (None, upper.line):
            continue
        pairs = list(zip_longest(upper.cells, lower.cells, fillvalue=""))
        groups = _groups(pairs)
        if groups:
            joined = Row(lower.line, _names(pairs, groups, search))
            if _is_one_header(pairs, groups) or (
                search.fits(joined) and (search.wanted or joined.cells != lower.cells)
            ):
                lower.cells[:] = joined.cells
                upper.cells[:] = [""] * len(upper.cells)
                search.find([joined._replace(line=upper.line)])  # refuses it if a column is missing
                return lower.line
        if search.wanted and search.fits(upper) and _filled(upper) >= _filled(lower):
            break
    return None


def _filled(row: Row) -> int:
    return sum(bool(clean(cell)) for cell in row.cells)


def _groups(pairs: list[tuple[str, str]]) -> list[range]:
    """The columns under each upper cell that heads several. A lone one is a title.

    With no merged cells, as in a CSV export, only a start and an end are known for a group.
    """
    heads = [index for index, (upper, _) in enumerate(pairs) if clean(upper)]
    groups = []
    for start, limit in pairwise([*heads, len(pairs)]):
        merged = takewhile(lambda pair: pair[0] is MERGED_ACROSS, pairs[start + 1 : limit])
        width = 1 + len(list(merged))
        below = [clean(lower) for _, lower in pairs[start:limit][: max(width, 2)]]
        if _are_ends(below) or (width > 1 and all(below) and len(heads) > 1):
            groups.append(range(start, start + len(below)))
    return groups


def _are_ends(names: list[str]) -> bool:
    keys = [loose_key(name).rstrip(".") for name in names]
    return len(keys) == 2 and all(map(END_OF_A_RANGE.fullmatch, keys))


def _is_one_header(pairs: list[tuple[str, str]], groups: list[range]) -> bool:
    """Whether the other headers take both rows, so that the lower one cannot be a rule."""
    grouped = {index for group in groups for index in group}
    others = [pair for index, pair in enumerate(pairs) if index not in grouped and clean(pair[0])]
    return bool(others) and all(clean(lower) in ("", clean(upper)) for upper, lower in others)


def _names(pairs: list[tuple[str, str]], groups: list[range], search: HeaderSearch) -> list[str]:
    """A lower name stands alone where it can, since a group may be a mere band such as `Inputs`."""
    names = [lower if clean(lower) else upper for upper, lower in pairs]
    counts = Counter(loose_key(name) for name in names)
    options = search.options
    ends = [end for pair in options.ranges.values() for end in pair]
    asked = set(map(loose_key, [*search.wanted, *options.inputs, *options.ignore, *ends]))
    for group in groups:
        below = [clean(names[index]) for index in group]
        joined = [f"{clean(pairs[group.start][0])} {name}" for name in below]
        keys = set(map(loose_key, below))
        if (
            any(counts[key] > 1 for key in keys)
            or asked & set(map(loose_key, joined))
            or (_are_ends(below) and not asked & keys)
        ):
            names[group.start : group.stop] = joined
    return names
