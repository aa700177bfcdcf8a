"""Where a wide field could take a cell for something other than what its author meant."""

import re
from ipaddress import IPv6Network

from olddog_implants.errors import OlddogError
from olddog_implants.schema.fields import Field
from olddog_implants.schema.notation import WORD_MAX
from olddog_implants.support.messages import shown

from ..read.table import Column

# How a spreadsheet writes a number of 12 digits or more into a CSV file, keeping 6 of them.
_SHORTENED = re.compile(r"(?<![0-9a-fA-FxX:])[0-9](?:[.,][0-9]+)?E\+[0-9]{2}")
# A dotted query is the number that it spells. `::` and `::1` have meanings of their own.
_FIRST_DOTTED = 2
_IPV4_MAPPED = tuple(int(IPv6Network("::ffff:0:0/96")[end]) for end in (0, -1))


def check_digits(field: Field, column: Column) -> None:
    """A number that a spreadsheet has rounded must not pass as exact."""
    table = column.table
    for header in column.headers:
        for text, line in table.rounded.get(header, {}).items():
            remark = (
                f"{shown(text)} in column {shown(header)} may have been rounded, since a workbook "
                "keeps 15 digits of a number; enter it again as text"
            )
            if not field.vocabulary:
                raise OlddogError(f"{table.name}:{line}: {remark}")
            if text.lstrip("-").isdigit():
                table.warn(line, remark)
                break
    for text in column.texts if field.is_wide and not field.vocabulary else ():
        if _SHORTENED.search(text):
            raise column.error(text, "looks shortened by a spreadsheet; write all its digits")


def check_addresses(column: Column) -> None:
    """For an input of numbers whose cells are all valid."""
    if mixture := column.mixture:
        raise column.error(*mixture)
    for text in column.texts if column.holds_ipv6 else ():
        for span in column.numerals.spans(text) or []:
            low, high = span.steps(0)
            takes_ipv4 = (low or 0) <= WORD_MAX and (high is None or high >= _FIRST_DOTTED)
            if span.ends and (takes_ipv4 or _IPV4_MAPPED[0] <= (low or 0) <= _IPV4_MAPPED[1]):
                outcome = "can match it" if takes_ipv4 else "does not match it"
                remark = f"is IPv6, and a query for a.b.c.d, which is read as ::a.b.c.d, {outcome}"
                column.table.warnings.append(column.about(text, remark))
                return
