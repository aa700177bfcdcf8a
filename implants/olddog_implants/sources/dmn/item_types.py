"""What a model's item definitions say about a value: its type, and the values that it allows."""

from collections.abc import Sequence
from typing import NamedTuple

from .elements import Element

_CONSTRAINTS = ("allowedValues", "typeConstraint")
_MOST_STEPS = 100


class ItemType(NamedTuple):
    """`base` is the name that the definitions lead to, such as `number`. It may be empty."""

    base: str = ""
    constraints: tuple[Element, ...] = ()
    is_collection: bool = False


class ItemTypes:
    def __init__(self, definitions: Element) -> None:
        self._items = {item.get("name"): item for item in definitions.all("itemDefinition")}

    def resolve(self, type_ref: str, path: Sequence[str] = ()) -> ItemType:
        """The type, or that of the component that `path` leads to."""
        constraints: list[Element] = []
        is_collection = False
        base, item = self._find(type_ref)
        steps = 0
        while item:
            if (steps := steps + 1) > _MOST_STEPS:
                raise item.error(f"a type leads back to itself, or through {_MOST_STEPS} others")
            is_collection |= item.get("isCollection") in ("true", "1")
            if not path:
                constraints += [found for tag in _CONSTRAINTS for found in item.all(tag)]
            components = {part.get("name"): part for part in item.all("itemComponent")}
            if path and components:
                item, path = components.get(path[0]), path[1:]
                base = ""
            else:
                base, item = self._find(item.text("typeRef"))
        return ItemType() if path else ItemType(base, tuple(constraints), is_collection)

    def _find(self, type_ref: str) -> tuple[str, Element | None]:
        """DMN 1.1 puts a namespace before a type's name."""
        name = type_ref if type_ref in self._items else type_ref.rpartition(":")[2]
        name = name.rpartition("}")[2]
        return name, None if type_ref.startswith("feel:") else self._items.get(name)
