"""The names of a table's inputs that stand in a text just as the table, or an alias, has them."""

from ..evidence.recognisers.names import Match
from ..evidence.recognisers.words import split_words
from ..evidence.slots import Table


def exact_names(table: Table, text: str) -> list[str]:
    """In order, and without those that are only part of a longer name."""
    words = split_words(text)
    found = (
        each
        for slot in table.slots
        if slot.names and words
        for each in slot.index.find(words)
        if each.match == Match.EXACT
    )
    names: list[str] = []
    outer = (0, 0)
    for each in sorted(found, key=lambda each: (each.first, -each.stop)):
        if each.stop > outer[1] or (each.first, each.stop) == outer:
            names += each.names
            outer = each.first, each.stop
    return names
