"""Teaches a model to ask an implant: a system text and worked examples, made from the implant."""

import random
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from itertools import count

from olddog_implants.schema.fields import Field
from olddog_implants.schema.terms import spell_value

from ..evidence.headers import holds_addresses, spell_address
from ..evidence.wording import in_words, listed, output_label
from ..llm.interface import Message
from .example_addresses import example_addresses
from .styles import NamedArrow, Query, Style

_DESCRIPTION_LENGTH = 300
_CHOICE = 200  # addresses, among which each example picks
# Made up, so that they suggest no kind of thing.
_UNLISTED_NAME, _UNLISTED_FLAG = "Zorvane", "Quel Tarn"

Exchange = tuple[str, list[Message]]


def examples(style: Style, state: int | None) -> list[list[Exchange]]:
    return _Examples(style, state).conversations()


def system_text(style: Style, has_state: bool, others: Sequence[NamedArrow] = ()) -> str:
    implant = style.implant
    lines = [
        f"You answer from a table. {_description(style)}".strip(),
        f"Never guess. {style.instruction()}",
        "Copy the user's names and numbers exactly. An answer with ! means that you do not know.",
        *(f"There is another table. {how_to_ask(other)}" for other in others),
    ]
    if has_state:
        fields = listed([field.name for field in implant.schema.inputs])
        lines.append(f"To learn the current {fields}, write {style.spelled('⟦state⟧ →')}")
    return "\n".join(lines)


def how_to_ask(style: NamedArrow) -> str:
    return f"{_description(style)} Look it up with {style.shape()}".strip()


def _description(style: Style) -> str:
    return textwrap.shorten(style.implant.description, _DESCRIPTION_LENGTH, placeholder=" …")


class _Examples:
    """Every answer in them is the implant's true answer.

    A small model repeats its last reply unless it first says in words what it is about to do.
    """

    def __init__(self, style: Style, state: int | None) -> None:
        self._style = style
        self._implant = implant = style.implant
        self._inputs, self._outputs = implant.schema.inputs, implant.schema.outputs
        self._flags = next((field for field in self._inputs if field.is_flags), None)
        self._named = next((f for f in self._inputs if f.vocabulary and not f.is_flags), None)
        self._unused = example_addresses(implant, state)
        self._has_state = state is not None
        self._wanted = listed([self._label(field) for field in self._outputs])

    def conversations(self) -> list[list[Exchange]]:
        if not self._unused:
            return []
        return list(self._with_a_state() if self._has_state else self._with_no_state())

    def _with_a_state(self) -> Iterator[list[Exchange]]:
        yield [self._asked_by_field(self._take(flags=2, rich=True))]
        address = self._take(flags=0)
        yield [
            ("What do you suggest from here?", self._advise(address)),
            *self._with_another_flag(address, "Suppose I also had {}?"),
        ]
        yield list(self._about_an_unlisted_name(self._take(flags=0)))
        address = self._take(flags=1)
        yield [
            (f"What is my {self._inputs[0].name} now?", self._read_state(address)),
            (f"So what is my {self._wanted}?", self._advise(address)),
            *self._with_another_flag(address, "And with {} too?"),
        ]
        yield [self._introduced(self._take(flags=1))]
        address = self._take(flags=0)
        yield [
            ("What is my situation?", self._read_state(address)),
            ("What would you choose next?", self._advise(address)),
            *self._with_another_flag(address, "Would that be different if I had {}?"),
        ]

    def _with_no_state(self) -> Iterator[list[Exchange]]:
        needed = listed([field.name for field in self._inputs])
        greeting = (
            "Good morning.",
            _said(f"Good morning. Tell me the {needed}, and I will look it up."),
        )
        yield [greeting, self._asked_by_field(self._take(flags=0))]
        yield list(self._denying(self._take(flags=0), "What about {place} without {lacking}?"))
        address = self._take(flags=1)
        yield [self._introduced(address), *self._with_another_flag(address, "And with {} too?")]
        yield list(self._about_an_unlisted_name(self._take(flags=1)))
        yield list(self._instead(self._take(flags=2)))
        yield list(self._with_an_unlisted_flag(self._take(flags=0)))
        yield list(
            self._denying(self._take(flags=0), "For {place}, there is not yet any {lacking}.")
        )
        yield list(
            self._denying(
                self._take(flags=2), "Without {lacking}, but with {held}: tell me about {place}."
            )
        )
        address = self._take(flags=3, rich=True)
        question = f"I need to know about {self._describe(address, labels=False)}."
        yield [(question, self._reply(address))]

    def _place(self, address: int) -> str:
        fields = [field for field in self._inputs if field is not self._flags]
        return self._describe(address, fields, labels=False) or "me"

    def _denying(self, address: int, question: str) -> Iterator[Exchange]:
        lacking, field = self._lacking_flag(address), self._flags
        if lacking and field and bool(field.extract(address)) == ("{held}" in question):
            held, place = _in_words(field, address), self._place(address)
            yield question.format(lacking=lacking[0], held=held, place=place), self._reply(address)

    def _instead(self, address: int) -> Iterator[Exchange]:
        field, other = self._named, self._take(flags=0)
        if field and field.extract(other) != field.extract(address):
            moved = address ^ (field.extract(address) ^ field.extract(other)) << field.shift
            old, new = self._describe(moved, labels=False), _in_words(field, address)
            yield f"It is {old}. But what if it were {new}?", self._reply(address)

    def _with_an_unlisted_flag(self, address: int) -> Iterator[Exchange]:
        field = self._flags
        if field and field.vocabulary and field.vocabulary.code(_UNLISTED_FLAG) is None:
            query = Query(self._query(address, {field: [_UNLISTED_FLAG]}).values, None)
            text = f"It comes with {_UNLISTED_FLAG}. Tell me about {self._place(address)}."
            yield text, self._style.reply("", query, "I do not know: that is not in the table.")

    def _asked_by_field(self, address: int) -> Exchange:
        return f"What is the {self._wanted} for {self._describe(address)}?", self._reply(address)

    def _advise(self, state: int) -> list[Message]:
        label, lookup = (
            self._label(self._outputs[0]),
            self._style.lookup_of_state(self._query(state)),
        )
        return _said(f"I will look up the {label}. {lookup}{self._answer(state)}")

    def _take(self, flags: int, *, rich: bool = False) -> int:
        """The next address: if possible with that many flags, and if rich with flags to answer."""

        def misfit(address: int) -> tuple[bool, bool]:
            word = self._implant.lookup(address)
            return (
                rich and not any(field.is_flags and field.extract(word) for field in self._outputs),
                self._flags is not None and self._flags.extract(address).bit_count() != flags,
            )

        address = min(self._unused[:_CHOICE], key=misfit)
        if len(self._unused) > 1:
            self._unused.remove(address)
        return address

    def _read_state(self, state: int) -> list[Message]:
        asked, told = self._style.state(self._query(state)), self._tell(self._inputs, state, "your")
        return _said(f"I will check your {self._inputs[0].name}. {asked} {told}")

    def _about_an_unlisted_name(self, address: int) -> Iterator[Exchange]:
        field = self._named
        if field is None or field.vocabulary is None or field.unlisted is not None:
            return
        candidates = (f"{_UNLISTED_NAME} {number or ''}".strip() for number in count())
        name = next(name for name in candidates if field.vocabulary.code(name) is None)
        rest = self._describe(address, [other for other in self._inputs if other is not field])
        query = Query(self._query(address, {field: [name]}).values, None)
        yield (
            f"Tell me about {name}{f', with {rest}' if rest else ''}.",
            self._style.reply("", query, "I do not know: that is not in the table."),
        )

    def _with_another_flag(self, address: int, question: str) -> Iterator[Exchange]:
        flag, field = self._lacking_flag(address), self._flags
        if not flag or not field:
            return
        name, wider = flag
        # The new flag goes last, where a model finds it easiest to put.
        flags = [*values_in(field, address), name]
        others = listed([other.name for other in self._inputs if other is not field])
        plan = f"keep the {others} and add" if others else "add"
        yield (
            question.format(name),
            self._reply(wider, {field: flags}, f"I will {plan} {name} to your {field.name}. "),
        )

    def _lacking_flag(self, address: int) -> tuple[str, int] | None:
        """A flag that is not held, and the address with it, which a rule covers."""
        if self._flags is None or self._flags.vocabulary is None:
            return None
        flags = list(self._flags.vocabulary.codes.items())
        for name, mask in random.Random(address).sample(flags, len(flags)):
            wider = address | mask << self._flags.shift
            if wider != address and self._implant.diagram.read(wider).covered:
                return name, wider
        return None

    def _query(self, address: int, given: Mapping[Field, list[str]] | None = None) -> Query:
        values = {field: values_in(field, address) for field in self._inputs}
        return Query(values | dict(given or {}), address)

    def _reply(
        self, address: int, given: Mapping[Field, list[str]] | None = None, plan: str = ""
    ) -> list[Message]:
        return self._style.reply(plan, self._query(address, given), self._answer(address))

    def _answer(self, address: int) -> str:
        return self._tell(self._outputs, self._implant.lookup(address), "the")

    def _tell(self, fields: Sequence[Field], word: int, article: str) -> str:
        clauses = [
            f"{article} {self._label(field)} {_verb(field)} {_in_words(field, word) or 'none'}"
            for field in fields
        ]
        sentence = ", and ".join(clauses) if len(clauses) == 2 else listed(clauses)
        return f"{sentence[0].upper()}{sentence[1:].removesuffix('.')}."

    def _describe(
        self, address: int, fields: Sequence[Field] | None = None, *, labels: bool = True
    ) -> str:
        plain, flags = [], []
        for field in self._inputs if fields is None else fields:
            value = _in_words(field, address) if field.vocabulary else _as_asked(field, address)
            if field.is_flags:
                flags.append(value)
            else:
                plain.append(f"{field.name} {value}" if labels or not field.vocabulary else value)
        return " with ".join(filter(None, [", ".join(plain), *flags]))

    def _introduced(self, address: int) -> Exchange:
        sentences = []
        for field in reversed(self._inputs):
            value = _in_words(field, address) if field.vocabulary else _as_asked(field, address)
            if not field.is_flags:
                sentences.append(f"My {field.name} is {value}.")
                continue
            lacking = self._lacking_flag(address) if field is self._flags and value else None
            denial = f" but not {lacking[0]}" if lacking else ""
            sentences.append(f"My {field.name} {_verb(field)} {value or 'none'}{denial}.")
        return " ".join([*sentences, "What do you say?"]), self._reply(address)

    def _label(self, field: Field) -> str:
        return output_label(self._implant, field)


def values_in(field: Field, address: int) -> list[str]:
    """A field's names, or its one number."""
    names = field.vocabulary.names(field.extract(address)) if field.vocabulary else None
    return [_as_asked(field, address)] if names is None else names


def _said(reply: str) -> list[Message]:
    return [Message("assistant", reply)]


def _verb(field: Field) -> str:
    return "are" if field.is_flags and field.name.endswith("s") else "is"


def _as_asked(field: Field, address: int) -> str:
    """A model that sees only decimals makes them up for a whole number."""
    if holds_addresses(field):
        return spell_address(field, field.extract(address))
    value = spell_value(field, field.extract(address))
    return value.rstrip("0").rstrip(".") if field.scale and field.scale.places else value


def _in_words(field: Field, word: int) -> str:
    """A field's value as a person would write it. No flags is no words."""
    code = field.extract(word)
    return "" if field.is_flags and not code else in_words(field, code)
