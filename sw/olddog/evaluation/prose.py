"""Reads a reply's own words: the values of the first output in them, a refusal, a question back."""

import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal

from olddog_implants.errors import QueryError
from olddog_implants.implant import Implant
from olddog_implants.schema.terms import parse_value

from ..evidence.recognisers.names import Match, NameIndex, NameMention
from ..evidence.recognisers.words import split_words, stems
from ..evidence.slots import Table
from ..evidence.wording import output_label

_REFUSAL = re.compile(
    r"(?:not|n['’]t|cannot|unable to) (?:know|find|say|tell|answer|determine|recogni[sz]e|exist)"
    r"|(?:not|n['’]t) (?:in (?:the|my) table|listed|sure|known)"
    r"|\bno (?:information|idea|such|entry|data)|\bunknown\b",
    re.IGNORECASE,
)
_NUMERAL = re.compile(r"-?[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?")
# Not `find_amounts`: the judge of numbers must not share the product's mistakes.
_NUMBER = re.compile(r"(?<![\w.])(?:[0-9]{4}-[0-9]{2}-[0-9]{2}|-?[0-9]+(?:[.,][0-9]+)*)")
_QUESTION = re.compile(r"[^.!?\n]*\?")

INVENTED = -1  # the code of a number that is written like an answer, and is none of the field's


def refuses(prose: str) -> bool:
    return bool(_REFUSAL.search(prose))


def inputs_asked_for(table: Table, prose: str) -> tuple[str, ...]:
    """Those that a question in the prose names."""
    asked = " ".join(_QUESTION.findall(prose)).lower()
    words = set(stems(asked))
    return tuple(
        slot.name
        for slot in table.slots
        if (slot.header <= words if slot.header else slot.label.lower() in re.split(r"\W", asked))
    )


class ValueReader:
    def __init__(self, implant: Implant) -> None:
        self._field = field = implant.schema.outputs[0]
        self._codes = codes = field.vocabulary.codes if field.vocabulary else {}
        # A table's prices may be stored as names, and 12 is still 12.00.
        numerals = {_decimal(n): code for n, code in codes.items() if _NUMERAL.fullmatch(n)}
        self._numerals = numerals if len(numerals) == len(codes) else {}
        self._names = NameIndex({n: n for n in codes}) if codes and not self._numerals else None
        places = {len(name.partition(".")[2]) for name in codes} if self._numerals else set()
        self._places = (places | {field.scale.places if field.scale else 0}) - {0}
        label = "[ _]".join(map(re.escape, output_label(implant, field).split()))
        self._claim = re.compile(rf"\b{label}(?: is|:) ([^,;\n]+)", re.IGNORECASE)

    def values(self, text: str, *, in_part: bool = False) -> list[int]:
        """Codes, in order. `in_part`: half of a name will do, if no other name fits it."""
        if self._names is None:
            return [code for number in _NUMBER.findall(text) for code in self._number(number)]
        found = [
            each
            for each in self._names.find(split_words(text))
            if each.match <= Match.MISSPELLED or (in_part and _is_most_of_one_name(each))
        ]
        codes, reached = [], 0
        for each in sorted(found, key=lambda each: (each.first, -each.stop)):
            if each.stop > reached:
                codes.append(self._codes[each.names[0]])
                reached = each.stop
        return codes

    def claimed(self, prose: str) -> list[int]:
        """The values that follow the output's name, as in "the price is 12"."""
        return [code for rest in self._claim.findall(prose) for code in self.values(rest)[:1]]

    def without_numbers_of(self, prose: str, given: str) -> str:
        """A reply may repeat the numbers of its question."""
        if self._names:
            return prose
        known = set(map(_decimal, _NUMERAL.findall(given)))
        return _NUMERAL.sub(lambda n: "" if _decimal(n[0]) in known else n[0], prose)

    def _number(self, text: str) -> Iterator[int]:
        code = None
        if not self._numerals:
            with suppress(QueryError):
                code = parse_value(self._field, text.replace(",", ""))
        elif _NUMERAL.fullmatch(text):
            code = self._numerals.get(_decimal(text))
        if code is not None or len(text.partition(".")[2]) in self._places:
            yield INVENTED if code is None else code


def _decimal(numeral: str) -> Decimal:
    return Decimal(numeral.replace(",", ""))


def _is_most_of_one_name(mention: NameMention) -> bool:
    words = [word for word in split_words(mention.names[0]) if not word.is_mark]
    is_most = 2 * (mention.stop - mention.first) >= max(len(words), 3)
    return mention.match == Match.PART and len(mention.names) == 1 and is_most
