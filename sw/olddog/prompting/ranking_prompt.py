"""Teaches a model to copy a message's values into a query, with `?` for those that it lacks.

The examples are made from the implants, and every answer in them is true.
"""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle, islice, zip_longest

from olddog_implants.schema.terms import NOT_GIVEN

from ..evidence.decision import asking_anew
from ..evidence.slots import Kind, Slot, Table
from ..evidence.values import Value, of_code, of_name
from ..evidence.wording import answer_sentence, in_words, listed, output_label, question
from ..llm.interface import Message
from .example_addresses import example_addresses
from .few_shot import how_to_ask, values_in
from .styles import NamedArrow, Query, field_label

_MOST_NAMES_SHOWN = 25
_FEWEST_EXAMPLES, _MOST_EXAMPLES = 4, 16  # of each table, and of all
_STRANGERS = ("Atlantis", "velvet", "Orion")
_SMALL_TALK = (
    (
        "Thanks, you were a great help. How do I leave a review?",
        "You are welcome. I cannot help with reviews.",
    ),
    ("who wrote the longest novel in 1913", "I do not know. I can only answer from the table."),
    ("Tell me a joke about {value}.", "I am sorry, I only look things up."),
    (
        "Good morning, are you open on holidays?",
        "Good morning. That is not something I can look up.",
    ),
)

Example = list[Message]


def system_text(tables: Sequence[Table], styles: Mapping[Table, NamedArrow]) -> str:
    lines = [f"You answer from {'these tables' if tables[1:] else 'a table'}."]
    for table in tables:
        lines.append(how_to_ask(styles[table]))
        shown = (slot for slot in table.slots if 0 < len(slot.names) <= _MOST_NAMES_SHOWN)
        lines += [f"{slot.label}: {textwrap.shorten(', '.join(slot.names), 400)}" for slot in shown]
    lines.append(
        f"Use the user's own values, even if they are not listed. "
        f"Write {NOT_GIVEN} for what the user has not said."
    )
    return "\n".join(lines)


def examples(
    tables: Sequence[Table], styles: Mapping[Table, NamedArrow], state: int | None
) -> list[Example]:
    """The more tables there are, the fewer each has."""
    most = max(_FEWEST_EXAMPLES, _MOST_EXAMPLES // len(tables))
    each = [
        islice(_Examples(table, styles[table], None if at else state), most)
        for at, table in enumerate(tables)
    ]
    return [example for row in zip_longest(*each) for example in row if example][::-1]


class _Examples:
    def __init__(self, table: Table, style: NamedArrow, state: int | None) -> None:
        self._table, self._style, self._state = table, style, state
        self._addresses = example_addresses(table.implant, state)
        self._slots = table.slots
        self._named = [slot for slot in table.slots if slot.kind in (Kind.NAME, Kind.FLAGS)]
        self._wanted = output_label(table.implant, table.implant.schema.outputs[0])

    def __iter__(self) -> Iterator[Example]:
        if not self._addresses:
            return
        addresses, slots = cycle(self._addresses), cycle(self._slots)
        named, strangers = cycle(self._named), iter(_STRANGERS)
        yield self._whole(next(addresses), "Hi, I need to know about {values}, please.")
        yield self._partial(
            next(addresses),
            [next(slots)],
            "My colleague asked me to check {values}. Could you send me the details soon?",
        )
        yield self._small_talk(0, next(addresses))
        if self._state is not None:
            yield self._of_state(next(addresses), "What is my situation?")
            yield self._of_state(next(addresses), "So what should I do now?")
        if self._named:
            yield self._unlisted(
                next(addresses), next(named), next(strangers), "What about {values}?"
            )
        yield self._partial(
            next(addresses),
            [next(slots)],
            "{values} - what is the {wanted}, roughly? Quick answer appreciated",
        )
        yield self._small_talk(1, next(addresses))
        yield self._changed(next(addresses), next(addresses))
        if self._named:
            yield self._unlisted(
                next(addresses),
                next(named),
                next(strangers),
                "I would like {values}. Is that possible?",
            )
        yield self._partial(
            next(addresses),
            self._slots[1:] or self._slots,
            "Sorry to bother you at lunch. Can you find me something for {values}?",
        )
        yield self._small_talk(2, next(addresses))
        yield self._partial(
            next(addresses),
            [next(slots)],
            "We are in a hurry and my notes are at home. All I have is {values}.",
        )
        if self._named[1:]:
            yield self._unlisted(next(addresses), next(named), next(strangers), "{values}, thanks")
        yield self._small_talk(3, next(addresses))
        yield self._whole(next(addresses), "What is the {wanted} for {labelled}?")

    def _whole(self, address: int, phrasing: str) -> Example:
        return [self._asked(phrasing, self._values(address)), self._answer(address)]

    def _partial(self, address: int, lacking: Sequence[Slot], phrasing: str) -> Example:
        given = {
            slot: value for slot, value in self._values(address).items() if slot not in lacking
        }
        texts = {slot: value.text for slot, value in given.items()}
        query = sketch(self._style, self._table, texts)
        reply = f"{query} {question(asking_anew(self._table, lacking))}"
        return [self._asked(phrasing, given), Message("assistant", reply)]

    def _unlisted(self, address: int, slot: Slot, name: str, phrasing: str) -> Example:
        values = self._values(address) | {slot: Value(name, range(0))}
        if of_name(slot.field, name).codes:
            return []
        query = Query({**self._query(address).values, slot.field: [name]}, None)
        refusal = f"The table has no “{name}” under {slot.label}."
        reply = self._style.lookup(query) + refusal
        return [self._asked(phrasing, values), Message("assistant", reply)]

    def _changed(self, address: int, other: int) -> Example:
        values, others = self._values(address), self._values(other)
        slot = next(
            (s for s in self._slots if values[s] != others[s] and s.kind != Kind.FLAGS), None
        )
        if slot is None:
            return []
        earlier = _said(slot, others[slot], label=False).replace("{", "{{").replace("}", "}}")
        return self._whole(address, f"Last time it was {earlier}. Now it is {{values}}.")

    def _small_talk(self, number: int, address: int) -> Example:
        said, reply = _SMALL_TALK[number]
        slot = (self._named or self._slots)[0]
        value = _said(slot, self._values(address)[slot], label=False)
        return [Message("user", said.format(value=value)), Message("assistant", reply)]

    def _of_state(self, address: int, said: str) -> Example:
        lookup = self._style.lookup_of_state(self._query(address))
        return [
            Message("user", said),
            Message("assistant", lookup + self._sentence(address)),
        ]

    def _answer(self, address: int) -> Message:
        lookup = self._style.lookup(self._query(address))
        return Message("assistant", lookup + self._sentence(address))

    def _sentence(self, address: int) -> str:
        return answer_sentence(
            self._table, self._values(address), self._table.implant.lookup(address)
        )

    def _asked(self, phrasing: str, values: Mapping[Slot, Value]) -> Message:
        plain = [_said(slot, value, label=False) for slot, value in reversed(list(values.items()))]
        labelled = [_said(slot, value, label=True) for slot, value in values.items()]
        text = phrasing.format(
            values=", ".join(plain) or "it", labelled=listed(labelled), wanted=self._wanted
        )
        return Message("user", text)

    def _values(self, address: int) -> dict[Slot, Value]:
        values = {slot: of_code(slot.field, slot.field.extract(address)) for slot in self._slots}
        return {
            s: v if s.names else v._replace(text=values_in(s.field, address)[0])
            for s, v in values.items()
        }

    def _query(self, address: int) -> Query:
        return Query({slot.field: values_in(slot.field, address) for slot in self._slots}, address)


def sketch(style: NamedArrow, table: Table, texts: Mapping[Slot, str]) -> str:
    return style.query(
        "; ".join(field_label(s.field) + texts.get(s, NOT_GIVEN) for s in table.slots)
    )


def _said(slot: Slot, value: Value, *, label: bool) -> str:
    text = in_words(slot.field, value.codes[0]) if slot.names and value.codes else value.text
    if slot.kind == Kind.FLAGS and value.text == "none":
        return f"no {slot.label}"
    if slot.unit and not label:
        return f"{text} {slot.unit.symbol}"
    is_plain = slot.kind in (Kind.NAME, Kind.DATE) and slot.direction is None
    return text if is_plain and not label else f"{slot.label} {text}"
