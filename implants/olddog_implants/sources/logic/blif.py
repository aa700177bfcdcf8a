"""Reads the Berkeley Logic Interchange Format: one flat, combinational model."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain

from olddog_implants.support.encodings import decode_text
from olddog_implants.support.messages import shown

from .circuit import Circuit, CycleError, Gate, UndrivenError, connect
from .position import NO_LATCHES, Place

# Timing, and the notes that Yosys adds. None changes the function.
_IGNORED = {
    *(".area", ".delay", ".wire_load_slope", ".wire", ".clock", ".cycle", ".clock_event"),
    *(".input_arrival", ".output_required", ".input_drive", ".output_load", ".max_input_load"),
    *(".default_input_arrival", ".default_output_required", ".default_input_drive"),
    *(".default_output_load", ".default_max_input_load", ".attr", ".param", ".cname"),
}
_NOT_FLAT = "is not read: flatten the design to .names tables (Yosys: synth -flatten; ABC: strash)"
_REFUSED = {
    ".latch": NO_LATCHES,
    ".mlatch": NO_LATCHES,
    ".start_kiss": NO_LATCHES,
    ".subckt": f".subckt {_NOT_FLAT}",
    ".search": f".search {_NOT_FLAT}",
    ".gate": f".gate {_NOT_FLAT}",
}


def read_blif(data: bytes, name: str) -> Circuit:
    reader = _Reader(Place(name))
    statements = _statements(decode_text(data, name), reader.place)
    for words in statements:
        # The first model is the design. Don't-cares (.exdc) take the values that it gives them.
        if words[0] in (".end", ".exdc") or (words[0] == ".model" and reader.signals):
            circuit = reader.finish(ended=True)
            others = _about_other_models(reader, chain([words], statements))
            return replace(circuit, warnings=others)
        if words[0].startswith("."):
            reader.directive(words[0], words[1:])
        else:
            reader.row(words)
    return reader.finish(ended=False)


def _about_other_models(first: "_Reader", statements: Iterator[list[str]]) -> list[str]:
    """Unless it is told which module is the top one, Yosys may write a helper before it."""
    others: list[str] = []
    advice = "write the top model alone (Yosys: synth -flatten -top NAME)"
    for keyword, *names in statements:
        if keyword == ".model":
            others.append(" ".join(names))
        elif keyword == ".blackbox":
            del others[-1:]
        elif keyword == ".subckt" and others and names[:1] == [first.model]:
            raise first.place.error(
                f"the first model, {shown(first.model)}, is only a part of {shown(others[-1])}; "
                + advice
            )
    if not others:
        return []
    return [
        f"{first.place.file}: only its first model, {shown(first.model)}, is read, and not "
        f"{', '.join(map(shown, others[:5]))}; if the design is another one, {advice}"
    ]


def _statements(text: str, place: Place) -> Iterator[list[str]]:
    words: list[str] = []
    for number, line in enumerate(text.split("\n"), 1):
        if not words:
            place.line = number
        line = line.partition("#")[0].rstrip()
        words += line.removesuffix("\\").split()
        if words and not line.endswith("\\"):
            yield words
            words = []
    if words:
        raise place.error("the file is cut off after a backslash")


@dataclass
class _Table:
    fanins: tuple[int, ...]
    line: int | None
    cubes: list[str] = field(default_factory=list)
    value: str = "1"  # the rows list the on-set, or with "0" the off-set


class _Reader:
    def __init__(self, place: Place) -> None:
        self.place = place
        self.model = ""
        self.signals: dict[str, int] = {}
        self.first_lines: dict[int, int | None] = {}
        self.inputs: list[int] = []
        self.outputs: list[int] = []
        self.tables: dict[int, _Table] = {}
        self.open_table: _Table | None = None

    def directive(self, keyword: str, names: list[str]) -> None:
        self.open_table = None
        if keyword == ".inputs":
            self.place.check_inputs(len(self.inputs) + len(names))
            for name in names:
                self.inputs.append(self._newly_driven(name))
        elif keyword == ".outputs":
            self.outputs += [2 * self._signal(name) for name in names]
        elif keyword == ".names" and names:
            self.open_table = self._add_table(names)
        elif keyword in (".conn", ".barbuf") and len(names) == 2:
            self._add_table(names).cubes.append("1")
        elif keyword == ".model":
            self.model = " ".join(names)
        elif keyword not in _IGNORED:
            statement = shown(" ".join([keyword, *names]))
            raise self.place.error(_REFUSED.get(keyword, f"{statement} is not BLIF, or is cut off"))

    def _signal(self, name: str) -> int:
        signal = self.signals.setdefault(name, len(self.signals) + 1)
        self.first_lines.setdefault(signal, self.place.line)
        return signal

    def _newly_driven(self, name: str) -> int:
        signal = self._signal(name)
        if signal in self.tables or signal in self.inputs:
            raise self.place.error(f"signal {shown(name)} is defined twice")
        return signal

    def _add_table(self, names: list[str]) -> _Table:
        table = _Table(tuple(2 * self._signal(name) for name in names[:-1]), self.place.line)
        self.tables[self._newly_driven(names[-1])] = table
        return table

    def row(self, words: list[str]) -> None:
        table, row = self.open_table, "".join(words)
        if table is None:
            raise self.place.error(f"{shown(' '.join(words))} stands outside any .names table")
        cube, value = row[:-1], row[-1]
        if len(cube) != len(table.fanins) or cube.strip("01-") or value not in "01":
            raise self.place.error(
                f"expected {len(table.fanins)} of 0, 1 or - and then 0 or 1, "
                f"not {shown(' '.join(words))}; the row is mistyped or cut off"
            )
        if table.cubes and value != table.value:
            raise self.place.error("one table cannot have rows for both 0 and 1")
        table.cubes.append(cube)
        table.value = value

    def finish(self, *, ended: bool) -> Circuit:
        if not ended and self.open_table and self.open_table.fanins and not self.open_table.cubes:
            raise self.place.error("the file is cut off: its last table has no rows")
        Place(self.place.file).check_outputs(len(self.outputs))
        gates = {
            signal: Gate(table.fanins, tuple(table.cubes), inverted=table.value == "0")
            for signal, table in self.tables.items()
        }
        try:
            circuit = connect(self.inputs, gates, self.outputs)
        except CycleError as error:
            self.place.line = self.tables[error.signal].line
            raise self.place.error(f"a cycle: {self._name(error.signal)} feeds itself") from None
        except UndrivenError as error:
            self.place.line = self.first_lines[error.signal]
            hint = "" if ended else "; with no .end, the file seems cut off"
            raise self.place.error(f"nothing drives {self._name(error.signal)}{hint}") from None
        names = ["", *self.signals]
        circuit = replace(
            circuit,
            input_labels=[names[signal] for signal in self.inputs],
            output_labels=[names[literal >> 1] for literal in self.outputs],
        )
        warning = f"{self.place.file} has no .end: check that its last table is whole"
        return circuit if ended else replace(circuit, warnings=[warning])

    def _name(self, signal: int) -> str:
        return f"signal {shown(list(self.signals)[signal - 1])}"
