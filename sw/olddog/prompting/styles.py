"""The forms in which a model can be taught to ask: named arrow, dotted arrow and microcode."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from olddog_hw.language.mounts import only_by_name
from olddog_hw.language.syntax import ASCII_SPELLING
from olddog_implants.errors import Fault, OlddogError
from olddog_implants.implant import Implant
from olddog_implants.schema.fields import Field, Vocabulary
from olddog_implants.schema.notation import dotted, escape, name_key
from olddog_implants.schema.terms import spell_names, spell_state, spell_terms

from ..evidence.headers import holds_addresses
from ..llm.interface import Message

_TO_ASCII = str.maketrans(ASCII_SPELLING)


@dataclass(frozen=True)
class Query:
    """Each input's names, or its number, as a person gave them. No address: a name is unlisted."""

    values: Mapping[Field, Sequence[str]]
    address: int | None


class Style(ABC):
    """Writes a lookup as a model should, together with what the socket would force."""

    def __init__(self, implant: Implant, *, ascii: bool = False) -> None:
        self.implant = implant
        self.ascii = ascii
        self._inputs, self._outputs = implant.schema.inputs, implant.schema.outputs

    @abstractmethod
    def instruction(self) -> str:
        """How to look an answer up, for the system text."""

    @abstractmethod
    def lookup(self, query: Query) -> str:
        """Ends with the blank or the line end after which prose goes on."""

    def lookup_of_state(self, query: Query) -> str:
        return f"{self.state(query)}\n{self.lookup(query)}"

    def state(self, query: Query) -> str:
        assert query.address is not None
        return f"{self.spelled('⟦state⟧ →')} {self.names(spell_state(self._inputs, query.address))}"

    def reply(self, before: str, query: Query, after: str) -> list[Message]:
        return [Message("assistant", before + self.lookup(query) + after)]

    def spelled(self, glyphs: str) -> str:
        return glyphs.translate(_TO_ASCII) if self.ascii else glyphs

    def escaped(self, text: str) -> str:
        """A text whose names are escaped for the glyphs, made fit for this notation."""
        return re.sub(r"[\[\]]", r"\\\g<0>", text) if self.ascii else text

    def names(self, text: str) -> str:
        return self.spelled("⟦") + self.escaped(text) + self.spelled("⟧")


class NamedArrow(Style):
    """With `says_implant`, each query starts with the implant's name."""

    def __init__(
        self, implant: Implant, *, ascii: bool = False, says_implant: bool = False
    ) -> None:
        super().__init__(implant, ascii=ascii)
        self.lead = implant_label(implant) if says_implant else ""

    def query(self, terms: str) -> str:
        return self.names(self.lead + terms)

    def shape(self) -> str:
        return self.query("; ".join(field_label(field) + kind_of(field) for field in self._inputs))

    def instruction(self) -> str:
        return (
            f"First look the answer up by writing {self.shape()} {self.spelled('→')} "
            "and then say what it is."
        )

    def lookup(self, query: Query) -> str:
        return self.query(terms_of(query)) + self._answer(query)

    def lookup_of_state(self, query: Query) -> str:
        return self.state(query) + self._answer(query)

    def _answer(self, query: Query) -> str:
        answer: str = Fault.NAME
        if query.address is not None:
            answer = spell_terms(self._outputs, self.implant.lookup(query.address))
        return f" {self.spelled('→')} {self.names(answer)} "


class _RawStyle(Style):
    """The model handles the words themselves."""

    def __init__(self, implant: Implant, *, ascii: bool = False) -> None:
        super().__init__(implant, ascii=ascii)
        if implant.schema.is_wide:
            raise OlddogError(f"only the named style can be used: {only_by_name(implant)}")
        for field in self._inputs + self._outputs:
            if field.scale and (
                field.scale.minimum or field.scale.places or field.kind != "numbers"
            ):
                raise OlddogError(
                    f"field {field.name!r} is on a scale, which only the named style converts"
                )

    def _layout(self) -> str:
        sides = (
            ", ".join(f"{field.name} {dotted(_mask(field))}" for field in fields)
            for fields in (self._inputs, self._outputs)
        )
        return "The masks of an address are: {}. Those of an answer are: {}.".format(*sides)


class DottedArrow(_RawStyle):
    def __init__(self, implant: Implant, *, ascii: bool = False) -> None:
        super().__init__(implant, ascii=ascii)
        lists = [field.vocabulary.codes for field in self._inputs if field.vocabulary]
        keys = [name_key(name) for names in lists for name in names]
        if len(set(keys)) < len(keys):
            raise OlddogError(
                "two inputs share a name, which the dotted style cannot tell apart; "
                "use the named or the microcode style"
            )

    def instruction(self) -> str:
        steps = "First get the code of each name by writing ⟦name⟧ ∈ and add the codes up. "
        steps += "Then look the answer up by writing ⟨sum⟩ → and say what it is. "
        return self.spelled(steps) + self._layout()

    def lookup(self, query: Query) -> str:
        text = ""
        for field, names in query.values.items():
            for name in names if field.vocabulary else ():
                code = field.vocabulary.code(name) if field.vocabulary else None
                text += f"{self.names(escape(name))} {self.spelled('∈')} "
                if code is None:
                    return text + self.spelled(f"⟨{Fault.NAME}⟩ ")
                text += self.spelled(f"⟨{dotted(code << field.shift)}⟩, ")
        assert query.address is not None
        word = self.implant.lookup(query.address)
        text += self.spelled(
            f"{'so ' if text else ''}⟨{dotted(query.address)}⟩ → ⟨{dotted(word)}⟩ "
        )
        for field in self._outputs:
            if field.vocabulary:
                answer = spell_names(field.vocabulary, field.extract(word)) or Fault.NAME
                return f"{text}{self.spelled('∋')} {self.names(answer)} "
        return text


class Microcode(_RawStyle):
    def instruction(self) -> str:
        return (
            "First look the answer up with one instruction a line: encode each name, insert the "
            f"codes into MAR, load, extract and decode. Then say what it is. {self._layout()}"
        )

    def reply(self, before: str, query: Query, after: str) -> list[Message]:
        return super().reply(before and f"{before.rstrip()}\n", query, after)

    def lookup(self, query: Query) -> str:
        mark, inserts = self.spelled("✨"), []
        lines: list[str] = []
        for field, names in query.values.items():
            code = names[0] if names else "none"
            if holds_addresses(field):
                code = f"#{code}"
            if field.vocabulary:
                encode = f'encode {_operand(field.vocabulary)} "{value_of(field, names)}" {mark}'
                if any(field.vocabulary.code(name) is None for name in names):
                    return "\n".join([*lines, encode + Fault.NAME, ""])
                code = f"#{dotted(sum(field.vocabulary.code(name) or 0 for name in names))}"
                lines.append(encode + code)
            inserts.append(f"insert {code} #{dotted(_mask(field))} MAR")
        assert query.address is not None
        word = self.implant.lookup(query.address)
        lines += [*inserts, "load MAR MDR"]
        for field in self._outputs:
            lines.append(f"extract MDR #{dotted(_mask(field))} r0")
            if field.vocabulary:
                name = spell_names(field.vocabulary, field.extract(word))
                answer = Fault.NAME if name is None else f'"{self.escaped(name)}"'
                lines.append(f"decode {_operand(field.vocabulary)} r0 {mark}{answer}")
            else:
                lines.append(f"get_decimal r0 {mark}{field.extract(word)}")
        return "\n".join([*lines, ""])


STYLES: dict[str, type[Style]] = {
    "named": NamedArrow,
    "dotted": DottedArrow,
    "microcode": Microcode,
}


def open_style(name: str, implant: Implant, *, ascii: bool = False) -> Style:
    if name not in STYLES:
        raise OlddogError(f"{name!r} is not a style: choose from {', '.join(STYLES)}")
    return STYLES[name](implant, ascii=ascii)


def field_label(field: Field) -> str:
    """How a term starts."""
    return _without_colons(field.name) + ": "


def implant_label(implant: Implant) -> str:
    """How a query starts that names its implant."""
    return _without_colons(implant.name) + "; "


def _without_colons(name: str) -> str:
    """A colon in a name must not pass for a term's."""
    return escape(name).replace(":", "\\:")


def kind_of(field: Field) -> str:
    if field.vocabulary:
        return "names, or none" if field.is_flags else "name"
    if holds_addresses(field):
        return "IP address"
    if field.scale and field.scale.time:
        return "HH:MM" if field.scale.time == 60 else "HH:MM:SS"
    return {"dates": "YYYY-MM-DD", "prefixes": "digits"}.get(field.kind, "number")


def terms_of(query: Query) -> str:
    return "; ".join(field_label(f) + value_of(f, names) for f, names in query.values.items())


def value_of(field: Field, names: Sequence[str]) -> str:
    return ", ".join(escape(name, flag=field.is_flags) for name in names) or "none"


def _mask(field: Field) -> int:
    return field.top << field.shift


def _operand(vocabulary: Vocabulary) -> str:
    return name_key(vocabulary.name)
