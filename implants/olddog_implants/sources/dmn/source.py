"""A DMN decision table, as the compiler's `Source`."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

from olddog_implants.errors import OlddogError
from olddog_implants.schema.fields import Schema
from olddog_implants.schema.notation import MAX_SIDE_BITS

from ..tables.hits.source import DEFAULT_ROW, RuleSource, ranked
from ..tables.read.cell_text import composed
from ..tables.rules.cells import Condition
from ..tables.rules.rules import Rule
from .decision_table import Column, DecisionTable
from .elements import read_definitions
from .inputs import Input, Layout
from .outputs import Output

# How many more decimal places a number takes than its tests have, as the room allows.
_SPARE_PLACES = (4, 3, 2, 1)


def open_dmn(path: Path, *, decision: str | None = None) -> "DmnSource":
    """`decision` is a table's name or id. A file with one table needs none."""
    if not isinstance(decision, str | None):
        raise OlddogError(f"decision cannot be {decision!r}")
    source = DmnSource(path, DecisionTable(read_definitions(path), decision))
    if decision is not None:
        source.provenance["options"] = {"decision": decision}
    return source


class DmnSource(RuleSource):
    def __init__(self, path: Path, table: DecisionTable) -> None:
        self._table = table
        self.name = composed(path.stem)
        self.description = ""
        self.provenance = {"source": path.name, "sha256": _digest(table)}
        by_name: dict[str, list[Column]] = {}
        for column in table.inputs:
            by_name.setdefault(column.name, []).append(column)
        inputs = list(map(Input, by_name.values()))
        layouts = _layouts(inputs)
        with_default = any(column.default for column in table.outputs)
        outputs = [Output(c, table.policy, with_default=with_default) for c in table.outputs]
        try:
            schema = Schema([each.field for each in layouts], [each.field for each in outputs])
        except OlddogError as error:
            raise table.element.error(error) from None
        pairs = list(zip(inputs, layouts, strict=True))
        allowed = tuple(each.allowed(layout) for each, layout in pairs)
        if not all(allowed):
            raise table.element.error("one of the inputs has no allowed value")
        rows = list(zip(*(each.conditions(layout) for each, layout in pairs), strict=True))
        self._doubts = [remark for each, layout in pairs for remark in each.warnings(layout)]
        if table.policy == "count" and outputs[0].repeats:
            self._doubts.append(
                f"{table.element.file}:{table.element.line}: rules with equal outputs are each "
                "counted, as Camunda counts them; Drools counts them once"
            )
        rules = self._rules(schema, rows, outputs, allowed if with_default else None)
        super().__init__(schema, rules, table.policy, allowed=allowed)

    def _rules(
        self,
        schema: Schema,
        rows: Sequence[tuple[Condition, ...]],
        outputs: Sequence[Output],
        default: tuple[Condition, ...] | None,
    ) -> list[Rule]:
        def word(row: int) -> int:
            pairs = zip(schema.outputs, outputs, strict=True)
            return sum(output.codes[row] << field.shift for field, output in pairs)

        rules = [Rule(row, conditions, word(row)) for row, conditions in enumerate(rows)]
        table = self._table
        if table.policy in ("min", "max"):
            rules = ranked(rules, lambda rule: rule.word if table.policy == "min" else -rule.word)
        elif table.hit_policy in ("PRIORITY", "OUTPUT ORDER"):
            lists = [found for output in outputs if (found := output.priorities())]
            if not lists:
                raise table.element.error(
                    f"the hit policy {table.hit_policy} ranks outputs by their allowed values, "
                    "and no output lists any"
                )
            rules = ranked(rules, lambda rule: tuple(found[rule.row] for found in lists))
            if table.policy == "collect":
                rules = [rule._replace(rank=0) for rule in rules]
        if default:
            rules.append(Rule(DEFAULT_ROW, default, word(DEFAULT_ROW), rules[-1].rank + 1))
        return rules

    @property
    def file_name(self) -> str:
        return self._table.element.file

    def place(self, row: int) -> str:
        if row != DEFAULT_ROW:
            return f"{self.file_name}:{self._table.rules[row].line} (rule {row + 1})"
        line = next(each.default.element.line for each in self._table.outputs if each.default)
        return f"{self.file_name}:{line} (default)"

    def cells(self, row: int) -> str:
        table = self._table
        if row == DEFAULT_ROW:
            defaults = (
                f"{c.name}: {c.default.text if c.default else 'null'}" for c in table.outputs
            )
            return " ".join(f"no rule matches → {'; '.join(defaults)}".split())
        inputs = "; ".join(f"{c.name}: {c.cells[row].text or '-'}" for c in table.inputs)
        outputs = "; ".join(f"{c.name}: {c.cells[row].text or 'null'}" for c in table.outputs)
        return " ".join(f"{inputs} → {outputs}".split())

    def warnings(self) -> list[str]:
        return [*self._doubts, *super().warnings()]


def _layouts(inputs: Sequence[Input]) -> list[Layout]:
    for spare in _SPARE_PLACES:
        layouts = [each.layout(spare) for each in inputs]
        if sum(layout.field.bits for layout in layouts) <= MAX_SIDE_BITS:
            break
    return layouts


def _digest(table: DecisionTable) -> str:
    """Of what the table says, so that moving a box in the diagram does not count."""
    content = [table.hit_policy, table.policy] + [
        [
            [column.name, column.base_type, column.default.text if column.default else ""],
            [cell.text for cell in column.allowed],
            [cell.text for cell in column.cells],
        ]
        for column in table.inputs + table.outputs
    ]
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()
