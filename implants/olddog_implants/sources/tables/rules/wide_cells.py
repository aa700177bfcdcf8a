"""Where a wide field could take a cell for something other than what its author meant."""

import re

from olddog_implants.errors import OlddogError
from olddog_implants.schema.fields import Field
from olddog_implants.support.messages import shown

from ..read.table import Column

# How a spreadsheet writes a number of 12 digits or more into a CSV file, keeping 6 of them.
_SHORTENED = re.compile(r"(?<![0-9a-fA-FxX:])[0-9](?:[.,][0-9]+)?E\+[0-9]{2}")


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
