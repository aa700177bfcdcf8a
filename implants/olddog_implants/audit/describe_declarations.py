"""Declarations in words, and what differs between those of two implants."""

from ..schema.declarations import Declarations


def declared_items(declarations: Declarations) -> dict[str, str]:
    """Each thing that is declared, such as "unit of weight", and its value."""
    items = {
        f"aliases of {field}: {name}": ", ".join(sorted(others))
        for field, names in sorted(declarations.aliases.items())
        for name, others in sorted(names.items())
    }
    for kind, values in ("unit", declarations.units), ("default", declarations.defaults):
        items |= {f"{kind} of {field}": values[field] for field in sorted(values)}
    texts = {"locale": declarations.locale, "say": declarations.say}
    return items | {kind: text for kind, text in texts.items() if text}


def declaration_changes(old: Declarations, new: Declarations) -> list[str]:
    before, after = declared_items(old), declared_items(new)
    return [
        f"{item}: {_shown(before.get(item))} → {_shown(after.get(item))}"
        for item in before | after
        if before.get(item) != after.get(item)
    ]


def _shown(value: str | None) -> str:
    return "not declared" if value is None else repr(value)
