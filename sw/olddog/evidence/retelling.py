"""Checks a model's own sentence against the answer that was forced."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache

from olddog_implants.schema.fields import Field, Vocabulary

from .cues.stance import is_denied
from .cues.utterance import Utterance
from .decision import Query
from .recognisers.amounts import find_amounts
from .recognisers.names import Match, NameIndex
from .recognisers.words import FUNCTION_WORDS
from .slots import Table, stems
from .wording import in_words

_REFUSAL = re.compile(r"\b(?:not|no|never|cannot|\w+n't|unknown|unable|neither|nor)\b")


def tells(table: Table, query: Query, word: int, prose: str) -> bool:
    """Whether it gives the first output, and nothing against the answer."""
    first = table.implant.schema.outputs[0]
    value = in_words(first, first.extract(word))
    is_told = set(_numbers(value)) <= set(_numbers(prose))
    if first.vocabulary and not _is_numeral(value):
        wanted = set(first.vocabulary.names(first.extract(word)) or ())
        is_told = wanted <= {name for _, name in _names(Utterance(prose), first.vocabulary)}
    return is_told and bool(prose.strip()) and not contradicts(table, query, word, prose)


def contradicts(table: Table, query: Query, word: int, prose: str) -> bool:
    """It has a number or a name that neither the query nor the answer has, or misplaces one."""
    outputs = {
        field: in_words(field, field.extract(word)) for field in table.implant.schema.outputs
    }
    true = " ".join([*outputs.values(), *(value.text for value in query.values())])
    own = " ".join(field.name for field in (*outputs, *(slot.field for slot in query)))
    if not set(_numbers(prose)) <= set(_numbers(f"{true} ; {own}")):
        return True
    utterance, truth = Utterance(prose), Utterance(true)
    if (
        set(_REFUSAL.findall(" ".join(utterance.keys)))
        - set(truth.keys)
        - _allowed_denials(outputs, query)
    ):
        return True
    for vocabulary in table.implant.schema.vocabularies:
        allowed = {name for _, name in _names(truth, vocabulary)}
        for place, name in _names(utterance, vocabulary):
            is_own = all(utterance.stems[index] in table.topic for index in place)
            is_inside = utterance.joined(place) in " ".join(truth.keys)
            if name not in allowed and not is_own and not is_inside:
                return True
            if name in allowed and is_denied(utterance, place) and not is_inside:
                return True
    known = {*truth.stems, *table.topic}
    if any(
        utterance.is_proper(at) and utterance.words[at].is_content and own not in known
        for at, own in enumerate(utterance.stems)
    ):
        return True
    return any(_misplaces(utterance, field, value, query) for field, value in outputs.items())


def _misplaces(utterance: Utterance, field: Field, value: str, query: Query) -> bool:
    """ "The price is" must go on with the price, and not with some other true value."""
    label = set(stems(field.name))
    for at, own in enumerate(utterance.stems):
        if own in label:
            said = re.match(
                r"(?:\w+ )?(?:is|are|of|:|=|will be|would be) (.*)",
                utterance.joined(range(at + 1, at + 40)),
            )
            if said and not _starts_with(said[1], value):
                return True
    if field.vocabulary and not _is_numeral(value):
        return False
    # A number with an input's unit is that input.
    units = {slot.unit for slot in query if slot.unit and not slot.unit.is_money}
    amounts = [
        each for each in find_amounts(utterance.text) if set(each.values) & set(_numbers(value))
    ]
    is_input = set(_numbers(value)) & {n for v in query.values() for n in _numbers(v.text)}
    return not is_input and any(unit in units for each in amounts for _, unit in each.readings)


def _starts_with(said: str, value: str) -> bool:
    keys = [key for key in said.split() if key.isalnum() and key not in ("the", "a", "an")]
    own = [key for key in Utterance(value).keys if key.isalnum() and key not in ("the", "a", "an")]
    return (
        not keys
        or not own
        or keys[0] in (own[0], *(own if "," in value or " and " in value else ()))
    )


def _allowed_denials(outputs: dict[Field, str], query: Query) -> set[str]:
    values = [*outputs.values(), *(value.text for value in query.values())]
    return {"no"} if "none" in values else set()


def _names(utterance: Utterance, vocabulary: Vocabulary) -> Iterator[tuple[range, str]]:
    reached = 0
    found = (
        each for each in _index(vocabulary).find(utterance.words) if each.match <= Match.INFLECTED
    )
    for each in sorted(found, key=lambda each: (each.first, -each.stop)):
        name = each.names[0]
        is_word = name.lower() in FUNCTION_WORDS and utterance.words[each.first].text != name
        if each.stop > reached and not is_word and not _is_numeral(name):
            reached = each.stop
            yield range(each.first, each.stop), name


@lru_cache(maxsize=32)
def _index(vocabulary: Vocabulary) -> NameIndex:
    return NameIndex({name: name for name in vocabulary.codes})


def _numbers(text: str) -> Iterator[Decimal]:
    """Digits are read as a table writes them, and words as people do."""
    yield from (
        Decimal(n.replace(",", ""))
        for n in re.findall(r"(?:(?<![\w-])-)?[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?", text)
    )
    for amount in find_amounts(text):
        if not amount.is_word and not re.fullmatch(
            r"\D{0,4}[\d,.]+(?:\W\D*)?", text[amount.start : amount.end]
        ):
            yield from amount.values


def _is_numeral(name: str) -> bool:
    return bool(re.fullmatch(r"-?[\d,.]+", name))
