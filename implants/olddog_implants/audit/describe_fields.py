"""Fields in words, and what differs between the fields of two implants."""

from collections.abc import Iterator, Sequence

from ..schema.fields import Field, Schema, Vocabulary
from ..schema.notation import name_key
from ..schema.terms import spell_value

_NAMES_SHOWN = 5


def describe_values(field: Field) -> str:
    if field.vocabulary:
        kind = "lists of results" if field.each else field.kind
        others = ", and any other name" * (field.unlisted is not None)
        return f"{len(field.vocabulary.codes):,} {kind} ({field.vocabulary.name}){others}"
    if field.scale and field.scale.prefix:
        return f"strings of digits, of which the first {field.scale.prefix} count"
    lowest = spell_value(field, 0) + " or less" * bool(field.scale and field.scale.open_below)
    top = spell_value(field, field.last_code) + " or more" * bool(
        field.scale and field.scale.open_above
    )
    return f"{field.kind} from {lowest} to {top}"


def list_some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _NAMES_SHOWN:,} more" if len(names) > _NAMES_SHOWN else ""
    return ", ".join(map(repr, names[:_NAMES_SHOWN])) + more


def schema_changes(old: Schema, new: Schema) -> list[str]:
    """One line for each difference. The list is empty exactly if the two are equal."""
    return [
        *_side_changes("input", old.inputs, new.inputs),
        *_side_changes("output", old.outputs, new.outputs),
    ]


def _side_changes(side: str, old: Sequence[Field], new: Sequence[Field]) -> Iterator[str]:
    old_names, new_names = (", ".join(field.name for field in each) for each in (old, new))
    if [field.name for field in old] != [field.name for field in new]:
        yield f"{side}s: {old_names} → {new_names}"
    counterparts = {name_key(field.name): field for field in new}
    for before in old:
        after = counterparts.get(name_key(before.name), before)
        if changes := list(_field_changes(before, after)):
            yield f"{side} {before.name}: {'; '.join(changes)}"


def _field_changes(old: Field, new: Field) -> Iterator[str]:
    if old.bits != new.bits:
        yield f"{old.bits} → {new.bits} bits"
    if old.unlisted != new.unlisted:
        before, after = (_unlisted_as(field) for field in (old, new))
        yield f"an unlisted name: {before} → {after}"
    if old.each != new.each:
        before, after = (
            f"a {f.each} for each result" if f.each else "one value" for f in (old, new)
        )
        yield f"{before} → {after}"
    if old.vocabulary and new.vocabulary and old.kind == new.kind:
        yield from _vocabulary_changes(old.vocabulary, new.vocabulary)
    elif old.bits != new.bits or old.scale != new.scale or old.kind != new.kind:
        yield f"{describe_values(old)} → {describe_values(new)}"


def _unlisted_as(field: Field) -> str:
    return "!name" if field.unlisted is None else f"code {field.unlisted}"


def _vocabulary_changes(old: Vocabulary, new: Vocabulary) -> Iterator[str]:
    if old.name != new.name:
        yield f"vocabulary {old.name!r} → {new.name!r}"
    if added := [name for name in new.codes if name not in old.codes]:
        yield f"adds {list_some(added)}"
    if dropped := [name for name in old.codes if name not in new.codes]:
        yield f"drops {list_some(dropped)}"
    if moved := [name for name, code in old.codes.items() if new.codes.get(name, code) != code]:
        yield f"renumbers {list_some(moved)}"
