"""What a user would reply to a question back: the inputs that were asked for, and no more."""

from collections.abc import Collection

from ...evidence.slots import Kind, Slot, Table
from ...evidence.wording import listed
from .question import SetQuestion

_ORDINALS = ("first", "second", "third", "fourth")


def simulated_reply(table: Table, question: SetQuestion, asked: Collection[str]) -> str:
    """Empty if the question's queries hold none of those inputs."""
    sentences = []
    for slot in (slot for slot in table.slots if slot.name in asked):
        values = {
            at: _in_words(slot, query[slot.name])
            for at, query in enumerate(question.queries)
            if slot.name in query
        }
        if len(set(values.values())) == 1:
            sentences.append(_sentence(slot, next(iter(values.values()))))
        elif values:
            each = [f"{value} for the {_ordinal(at)}" for at, value in values.items()]
            sentences.append(_sentence(slot, listed(each)))
    return " ".join(sentences)


def _ordinal(index: int) -> str:
    return _ORDINALS[index] if index < len(_ORDINALS) else "next"


def _in_words(slot: Slot, value: str | list[str]) -> str:
    if isinstance(value, list):
        return listed(value) or "none"
    return f"{value} {slot.unit.symbol}" if slot.unit else value


def _sentence(slot: Slot, value: str) -> str:
    label = slot.label
    if not slot.header:  # such as `from`
        return f"{label.capitalize()} {value}."
    if slot.kind in (Kind.YES_OR_NO, Kind.FLAGS):
        return f"{label[0].upper()}{label[1:]}: {value}."
    return f"The {label} is {value}."
