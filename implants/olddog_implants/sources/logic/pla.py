"""Reads espresso's PLA format."""

import re
from collections.abc import Iterator
from operator import itemgetter

from olddog_implants.support.encodings import decode_text
from olddog_implants.support.messages import shown

from .circuit import Circuit, Gate, input_literal
from .position import Place

_TYPES = ("f", "r", "fd", "fr", "dr", "fdr")
# Labels, and advice to the minimiser. None changes what the rows say.
_IGNORED = (".label", ".phase", ".pair", ".model", ".name")
# Espresso ignores .p, so it is often stale after an edit. This far off, it is taken for damage.
_STALE_ROWS = 1000
_SPELLINGS = str.maketrans("2", "-", " \t\f\v\xa0|")
_ROW_LIKE = re.compile(r"[-01234~|\s]+")


def read_pla(data: bytes, name: str) -> Circuit:
    reader = _Reader(Place(name))
    for words in _statements(decode_text(data, name), reader.place):
        if words[0] in (".e", ".end"):
            return reader.finish(ended=True)
        if words[0].startswith("."):
            reader.directive(words[0], words[1:])
        else:
            reader.row(" ".join(words))
    return reader.finish(ended=False)


def _statements(text: str, place: Place) -> Iterator[list[str]]:
    for place.line, line in enumerate(text.split("\n"), 1):
        if words := line.partition("#")[0].split():
            yield words


class _Reader:
    def __init__(self, place: Place) -> None:
        self.place = place
        self.counts: dict[str, int] = {}
        self.type = "fd"
        self.rows: list[str] = []
        self.partial = ""  # a row may be wrapped over several lines
        self.partial_line: int | None = None
        self.labels_due = 0  # and so may a list of labels
        self.labels: dict[str, list[str]] = {".ilb": [], ".ob": []}
        self.open_labels: list[str] = []

    def directive(self, keyword: str, arguments: list[str]) -> None:
        self._check_row_is_whole()
        self.labels_due = 0
        argument = " ".join(arguments)
        if keyword in (".i", ".o", ".p"):
            count = self.place.number(argument)
            if self.counts.setdefault(keyword, count) != count:
                raise self.place.error(f"{keyword} is given twice")
            if keyword == ".i":
                self.place.check_inputs(count)
            elif keyword == ".o":
                self.place.check_outputs(count)
        elif keyword == ".type":
            if argument not in _TYPES:
                raise self.place.error(f".type is {shown(argument)}, not {', '.join(_TYPES)}")
            self.type = argument
        elif keyword in (".ilb", ".ob"):
            self.labels_due = self.counts.get(keyword[:2], 0) - len(arguments)
            self.labels[keyword] = self.open_labels = arguments
        elif keyword not in _IGNORED:
            raise self.place.error(
                f"{shown(keyword)} is not supported: only binary-valued PLA files are read"
            )

    def row(self, text: str) -> None:
        sized = ".i" in self.counts and ".o" in self.counts
        if (self.labels_due > 0 or not sized) and not _ROW_LIKE.fullmatch(text):
            # More labels, or a title above the sizes, which espresso passes over too.
            if self.labels_due > 0:
                self.open_labels += text.split()
            self.labels_due -= len(text.split())
            return
        if not sized:
            raise self.place.error("a row comes before .i and .o")
        self.labels_due = 0
        if not self.partial:
            self.partial_line = self.place.line
        self.partial += text.translate(_SPELLINGS)
        inputs, width = self.counts[".i"], self.counts[".i"] + self.counts[".o"]
        if wrong := self.partial[:inputs].strip("01-") or self.partial[inputs:].strip("0134-~"):
            raise self.place.error(f"{wrong[0]!r} has no meaning at its place in the row")
        if len(self.partial) > width:
            self._check_row_is_whole()
        if len(self.partial) == width:
            self.rows.append(self.partial)
            self.partial = ""

    def _check_row_is_whole(self) -> None:
        if self.partial:
            raise Place(self.place.file, self.partial_line).error(
                f"the row does not have {self.counts['.i']} inputs and {self.counts['.o']} "
                "outputs; it is mistyped or cut off"
            )

    def finish(self, *, ended: bool) -> Circuit:
        self._check_row_is_whole()
        place, found = Place(self.place.file), len(self.rows)
        if ".i" not in self.counts or ".o" not in self.counts:
            raise place.error("it lacks .i or .o; it is cut off, or not a PLA file")
        promised = self.counts.get(".p", found)
        mismatch = f".p promises {promised:,} rows, but there are {found:,}"
        inputs, outputs = self.counts[".i"], self.counts[".o"]
        if promised > found and (not ended or promised > found + _STALE_ROWS):
            raise place.error(f"{mismatch}; the file is cut off, or .p is wrong")
        if not found and not ended:
            raise place.error("it has no rows and no .e; the file is cut off")
        gates = [self._gate(inputs + column) for column in reversed(range(outputs))]
        literals = [input_literal(inputs + bit) for bit in range(outputs)]
        warnings = [f"{place}: {mismatch}"] if promised != found else []
        return Circuit(
            inputs,
            gates,
            literals,
            warnings=warnings,
            input_labels=self.labels[".ilb"][::-1],
            output_labels=self.labels[".ob"][::-1],
        )

    def _gate(self, output_column: int) -> Gate:
        inputs = self.counts[".i"]
        marks = {"r": "03", "dr": "03-"}.get(self.type, "14")
        rows = [row for row in self.rows if row[output_column] in marks]
        # Leaving out the columns that this output ignores shows which inputs belong together.
        used = [column for column in range(inputs) if any(row[column] != "-" for row in rows)]
        cubes = map("".join, map(itemgetter(*used), rows)) if used else ("" for _ in rows)
        fanins = tuple(input_literal(inputs - 1 - column) for column in used)
        return Gate(fanins, tuple(cubes), inverted="f" not in self.type)
