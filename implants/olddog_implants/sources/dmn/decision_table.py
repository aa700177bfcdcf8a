"""One decision table of a model: its columns of FEEL text, with their types."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from olddog_implants.errors import OlddogError
from olddog_implants.support.messages import shown, suggestion

from .elements import Element
from .feel import FeelError
from .item_types import ItemType, ItemTypes

MOST_RULES = 50_000
MOST_COLUMNS = 256
_NAMES_SHOWN = 12

_POLICIES = {
    "UNIQUE": "unique",
    "FIRST": "first",
    "ANY": "any",
    "PRIORITY": "priority",
    "COLLECT": "collect",
    "RULE ORDER": "collect",
    "OUTPUT ORDER": "collect",
    "COLLECT SUM": "sum",
    "COLLECT MIN": "min",
    "COLLECT MAX": "max",
    "COLLECT COUNT": "count",
}
_WORDS = r"[^\W\d](?:[\w' ?]|\b[-/]\b)*+"
_NAME = re.compile(rf"(?!(?:true|false|null)\Z){_WORDS}(?:\.{_WORDS})*+")

_Reading = TypeVar("_Reading")


class Cell(NamedTuple):
    """`role` says which text this is, such as `rule 3`."""

    element: Element
    column: str
    role: str

    @property
    def text(self) -> str:
        return self.element.text()

    def about(self, remark: object) -> str:
        where = f"{self.element.file}:{self.element.line}: {self.role}, column {shown(self.column)}"
        return f"{where}: {shown(self.text)} {remark}"

    def error(self, cause: object) -> OlddogError:
        return OlddogError(self.about(cause))

    def read(self, reader: Callable[[str], _Reading]) -> _Reading:
        try:
            return reader(self.text)
        except FeelError as cause:
            raise self.error(cause) from None


@dataclass(frozen=True)
class Column:
    """`cells` has one for each rule. `allowed` has the table's own list first."""

    element: Element
    name: str
    base_type: str
    allowed: list[Cell]
    cells: list[Cell]
    default: Cell | None = None


class DecisionTable:
    def __init__(self, definitions: Element, wanted: str | None) -> None:
        self.owner, self.element = _choose(definitions, wanted)
        self.name = _spaced(self.owner.get("name")) or self.owner.get("id") or "result"
        self.hit_policy = self.element.get("hitPolicy") or "UNIQUE"
        self.policy = self._policy()
        self.rules = self.element.all("rule")
        self._types = ItemTypes(definitions)
        self._variables = _variables(definitions, self.owner)
        inputs, outputs = self.element.all("input"), self.element.all("output")
        self._check_size(inputs, outputs)
        self.inputs = list(map(self._input, inputs, self._entries("inputEntry", len(inputs))))
        entries = self._entries("outputEntry", len(outputs))
        self.outputs = [
            self._output(output, cells, alone=len(outputs) == 1)
            for output, cells in zip(outputs, entries, strict=True)
        ]

    def _policy(self) -> str:
        written = f"{self.hit_policy} {self.element.get('aggregation')}".strip()
        if written not in _POLICIES:
            raise self.element.error(f"{shown(written)} is not a hit policy of DMN")
        return _POLICIES[written]

    def _check_size(self, inputs: list[Element], outputs: list[Element]) -> None:
        for what, found, most in (
            ("inputs", inputs, MOST_COLUMNS),
            ("outputs", outputs, MOST_COLUMNS),
            ("rules", self.rules, MOST_RULES),
        ):
            if not 1 <= len(found) <= most:
                raise self.element.error(
                    f"the table has {len(found):,} {what}, and a table may have 1 to {most:,}"
                )
        if len(outputs) > 1 and self.element.get("aggregation"):
            raise self.element.error("a table with an aggregation has only one output")

    def _entries(self, tag: str, columns: int) -> list[list[Element]]:
        rows = [rule.all(tag) for rule in self.rules]
        for number, (rule, entries) in enumerate(zip(self.rules, rows, strict=True), 1):
            if len(entries) != columns:
                raise rule.error(f"rule {number} has {len(entries)} of {tag}, and needs {columns}")
        return [list(column) for column in zip(*rows, strict=True)]

    def _input(self, element: Element, entries: list[Element]) -> Column:
        expression = element.first("inputExpression") or element
        name = _spaced(expression.text().replace("`", "")) or _spaced(element.get("label"))
        variable, *path = [name] if name in self._variables else map(str.strip, name.split("."))
        types = [
            self._types.resolve(expression.get("typeRef")),
            self._types.resolve(self._variables.get(variable, ""), path),
        ]
        if not name:
            raise expression.error("this input has no expression and no label")
        if expression.text() and not self._is_name(name):
            raise expression.error(
                f"the input {shown(name)} is not a name, and no other FEEL is read; "
                "give the table an input that holds its value"
            )
        if any(each.is_collection for each in types):
            raise expression.error(f"the input {shown(name)} is a list, and a field has one value")
        return _column(element, name, types, "inputValues", entries)

    def _is_name(self, text: str) -> bool:
        """A name may hold - and /, which between known names are operators."""
        first, *others = re.split("[-/]", text)
        is_arithmetic = others and any(part in self._variables for part in (first, *others))
        return text in self._variables or bool(_NAME.fullmatch(text) and not is_arithmetic)

    def _output(self, element: Element, entries: list[Element], *, alone: bool) -> Column:
        name = _spaced(element.get("name")) or (self.name if alone else element.get("label"))
        if not name:
            raise element.error("this output has no name")
        whole = self.element.get("typeRef") or _type_of(self.owner)
        types = [self._types.resolve(element.get("typeRef"))]
        # The type of a sum or a count is not that of its parts.
        if not self.element.get("aggregation"):
            types.append(self._types.resolve(whole, () if alone else [name]))
        return _column(element, name, types, "outputValues", entries)


def _column(
    element: Element, name: str, types: list[ItemType], list_tag: str, entries: list[Element]
) -> Column:
    lists = [*element.all(list_tag), *(found for each in types for found in each.constraints)]
    allowed = [Cell(found, name, "allowed values") for found in lists if found.text()]
    cells = [Cell(entry, name, f"rule {number}") for number, entry in enumerate(entries, 1)]
    entry = element.first("defaultOutputEntry")
    default = Cell(entry, name, "default") if entry and entry.text() else None
    for cell in cells:
        language = cell.element.get("expressionLanguage")
        # JUEL, which Camunda 7 uses for outputs, writes its literals as FEEL does.
        known = ("feel", "juel") if element.tag == "output" else ("feel",)
        if language and cell.text and not any(word in language.lower() for word in known):
            raise cell.error(f"is written in {shown(language)}, and only FEEL is read")
    base = next((each.base for each in types if each.base not in ("", "Any")), "")
    return Column(element, name, base, allowed, cells, default)


def _choose(definitions: Element, wanted: str | None) -> tuple[Element, Element]:
    """A decision or a business knowledge model, and the table that is all of its logic."""
    owners = definitions.all("decision") + definitions.all("businessKnowledgeModel")
    tables = [
        (owner, table)
        for owner in owners
        if (table := (owner.first("encapsulatedLogic") or owner).first("decisionTable"))
    ]
    names = [_spaced(owner.get("name")) or owner.get("id") for owner, _ in tables]
    if not tables:
        raise definitions.error("no decision here is a decision table, and no other logic is read")
    chosen = tables
    if wanted is not None:
        by_id = [pair for pair in tables if pair[0].get("id") == wanted]
        chosen = by_id or [
            pair for pair, name in zip(tables, names, strict=True) if name == _spaced(wanted)
        ]
    if len(chosen) == 1:
        return chosen[0]
    cause = f"it has {len(tables):,} decision tables"
    if wanted is not None and chosen:
        cause = f"several tables are called {shown(wanted)}"
        names = [owner.get("id") for owner, _ in chosen]
    elif wanted is not None:
        cause = f"no decision table is called {shown(wanted)}{suggestion(wanted, names)}"
    listed = ", ".join(map(shown, names[:_NAMES_SHOWN])) + ", …" * (len(names) > _NAMES_SHOWN)
    raise OlddogError(f"{definitions.file}: {cause}; choose one with --decision: {listed}")


def _variables(definitions: Element, owner: Element) -> dict[str, str]:
    """The type of each name that the table can use."""
    if logic := owner.first("encapsulatedLogic"):
        parameters = logic.all("formalParameter")
        return {_spaced(each.get("name")): each.get("typeRef") for each in parameters}
    holders = definitions.all("decision") + definitions.all("inputData")
    return {_spaced(each.get("name")): _type_of(each) for each in holders if each is not owner}


def _type_of(holder: Element) -> str:
    variable = holder.first("variable")
    return variable.get("typeRef") if variable else ""


def _spaced(name: str) -> str:
    return " ".join(name.split())
