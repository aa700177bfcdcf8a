"""A header on two rows, such as `weight` above `min` and `max`, as one row of names."""

import re
from collections import Counter
from itertools import pairwise, takewhile, zip_longest

from olddog_implants.errors import OlddogError

from ..read.cell_text import Unreadable, clean, loose_key
from ..read.grid import HeaderSearch, Row

MERGED_ACROSS = Unreadable("is merged with the cell to its left; unmerge them and fill in each")
END_OF_A_RANGE = re.compile(
    r"start|begin|end|first|last|from|to|until|(min|max)(imum)?|low(er)?|high|upper|lo|hi"
)


def join_header_rows(rows: list[Row], search: HeaderSearch) -> int | None:
    """If the header has two rows, put its names in the lower one, and say which line that is."""
    options, head = search.options, rows[: search.lines + 1]
    for upper, lower in pairwise([] if options.header else head):
        pairs = list(zip_longest(upper.cells, lower.cells, fillvalue=""))
        groups = _groups(pairs) if options.header_line in (None, upper.line) else []
        if not groups:
            continue
        if upper.line > _plain_header_line(head, search):
            break
        joined = Row(upper.line, _names(pairs, groups, search))
        has_values = any(clean(cell)[:1].isdigit() for cell in lower.cells)
        is_named = search.wanted or not (has_values or joined.cells == lower.cells)
        if _is_one_header(pairs, groups) or (is_named and search.fits(joined)):
            lower.cells[:] = search.find([joined]).cells
            upper.cells[:] = [""] * len(upper.cells)
            return lower.line
    return None


def _plain_header_line(head: list[Row], search: HeaderSearch) -> int:
    """Below it there are only rules, however their cells are merged."""
    try:
        return search.find(head).line
    except OlddogError:
        return next((row.line for row in head if search.fits(row)), head[-1].line)


def _groups(pairs: list[tuple[str, str]]) -> list[range]:
    """The columns under each upper cell that heads several. A lone one may be a title.

    With no merged cells, as in a CSV export, only a start and an end are known for a group, and
    only if the lower row holds nothing else.
    """
    heads = [index for index, (upper, _) in enumerate(pairs) if clean(upper)]
    merged: list[range] = []
    unmerged: list[range] = []
    for start, limit in pairwise([*heads, len(pairs)]):
        across = takewhile(lambda pair: pair[0] is MERGED_ACROSS, pairs[start + 1 : limit])
        width = 1 + len(list(across))
        below = [clean(lower) for _, lower in pairs[start:limit][: max(width, 2)]]
        if _are_ends(below) or (width > 1 and all(below) and len(heads) > 1):
            (merged if width > 1 else unmerged).append(range(start, start + len(below)))
    filled = sum(bool(clean(lower)) for _, lower in pairs)
    is_all = len(heads) > 1 and filled == sum(len(group) for group in merged + unmerged)
    return merged + unmerged if is_all else merged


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
