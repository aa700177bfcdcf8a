"""A query as a model wrote it, read again on the host just as the device reads it."""

from collections.abc import Sequence

from olddog_implants.schema.notation import name_key
from olddog_implants.schema.terms import split_implant, written_values
from olddog_sim.reference.trigger import Kind, Trigger

from ..evidence.slots import Slot, Table


def implant_named(trigger: Trigger) -> str | None:
    is_written = trigger.kind == Kind.NAMED_ARROW and trigger.written
    return split_implant(trigger.written or "")[0] if is_written else None


def table_of(tables: Sequence[Table], trigger: Trigger) -> Table | None:
    """A query at fault read no implant. It was for the one that it names, or else the first."""
    if trigger.implant:
        return next((table for table in tables if table.implant is trigger.implant), None)
    if (name := implant_named(trigger)) is None:
        return tables[0]
    return next((t for t in tables if name_key(t.implant.name) == name_key(name)), None)


def values_in(table: Table, trigger: Trigger) -> list[tuple[Slot, str]]:
    """Each number and each name, valid or not. An alias gives way to its name."""
    slots, declared = {slot.field: slot for slot in table.slots}, table.implant.declarations
    return [
        (slots[field], declared.name_for(field.name, text))
        for field, text in written_values(list(slots), trigger.written or "")
    ]


def defaults_used(table: Table, trigger: Trigger) -> list[tuple[Slot, str]]:
    """For the inputs that a named query left out."""
    if trigger.kind != Kind.NAMED_ARROW or not trigger.written:
        return []
    given = dict(values_in(table, trigger))
    return [(s, s.default.text) for s in table.slots if s.default and s not in given]
