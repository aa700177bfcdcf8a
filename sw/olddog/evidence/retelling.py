"""Checks a model's own sentence against the answer that was forced."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache

from olddog_implants.schema.fields import Field, Vocabulary
from olddog_implants.schema.notation import unescape

from .cues.stance import is_denied
from .cues.utterance import Utterance
from .decision import Query
from .recognisers.countries import find_countries
from .recognisers.names import Match, NameIndex
from .recognisers.quantities.amounts import find_amounts
from .recognisers.words import FUNCTION_WORDS, is_english, stems
from .slots import Table
from .wording import in_words

_REFUSAL = re.compile(r"\b(?:not|no|never|cannot|\w+n't|unknown|unable|neither|nor)\b")
_STATED = re.compile(r"(?:\w+ )?(?:is|are|:|=|will be|would be) (.*)")


def tells(table: Table, query: Query, word: int, prose: str) -> bool:
    """Whether it gives the first output, and nothing against the answer."""
    if table.implant.schema.has_several_results:
        return False  # nothing checks that a sentence keeps each result's values together
    first = table.implant.schema.outputs[0]
    value = in_words(first, first.extract(word))
    is_told = set(numbers_in(value)) <= set(numbers_in(prose))
    if first.vocabulary and not _is_numeral(value):
        wanted = set(first.vocabulary.names(first.extract(word)) or ())
        is_told = wanted <= names_in(prose, first.vocabulary)
    return is_told and bool(prose.strip()) and not contradicts(table, query, word, prose)


def contradicts(table: Table, query: Query, word: int, prose: str) -> bool:
    """It has a number or a name that neither the query nor the answer has, or misplaces one."""
    outputs = {
        field: in_words(field, field.extract(word)) for field in table.implant.schema.outputs
    }
    true = " ".join([*outputs.values(), *(value.text for value in query.values())])
    own = " ".join(field.name for field in (*outputs, *(slot.field for slot in query)))
    if any(number not in numbers_in(f"{true} ; {own}") for number in set(numbers_in(prose))):
        return True
    utterance, truth = Utterance(prose), Utterance(true)
    refusals = set(_REFUSAL.findall(" ".join(utterance.keys)))
    return (
        bool(refusals - set(truth.keys) - _allowed_denials(outputs, query))
        or _has_a_false_name(utterance, truth, table)
        or _has_a_stranger(utterance, truth, table, _countries(table, query))
        or any(_misplaces(utterance, field, value, query) for field, value in outputs.items())
    )


def names_in(text: str, vocabulary: Vocabulary) -> set[str]:
    return {name for _, name in _names(Utterance(text), vocabulary)}


def _has_a_false_name(utterance: Utterance, truth: Utterance, table: Table) -> bool:
    """One of the table's names that is not among the true ones, or a true one that is denied."""
    true = " ".join(truth.keys)
    for vocabulary in table.implant.schema.vocabularies:
        said = list(_names(utterance, vocabulary))
        allowed = {name for _, name in _names(truth, vocabulary)} if said else set()
        for place, name in said:
            if name in allowed:
                with_its_lead = utterance.joined(range(place.start - 1, place.stop))
                if is_denied(utterance, place) and with_its_lead not in true:
                    return True
            elif utterance.joined(place) not in true and not all(
                utterance.stems[index] in table.topic for index in place
            ):
                return True
    return False


def _countries(table: Table, query: Query) -> set[str] | None:
    """The query's alpha-2 codes, or None if no input holds countries."""
    if not any(slot.countries for slot in table.slots):
        return None
    return {
        code
        for slot, value in query.items()
        for code, name in slot.countries.items()
        if name == unescape(value.text)
    }


def _has_a_stranger(
    utterance: Utterance, truth: Utterance, table: Table, countries: set[str] | None
) -> bool:
    """A proper name that is no true value, nor another name for one of the query's `countries`."""
    known = {*truth.stems, *table.topic}
    others = {at for at, own in enumerate(utterance.stems) if own not in known}
    for mention in find_countries(utterance.text) if countries is not None else ():
        place = utterance.place(mention.start, mention.end)
        if countries and countries.intersection(mention.codes):
            others -= set(place)
        elif not mention.is_word and others.intersection(place):
            return True
    return any(
        word.is_content
        and (utterance.is_proper(at) or (word.text.istitle() and not _is_a_word(word.key)))
        for at, word in enumerate(utterance.words)
        if at in others
    )


def _is_a_word(key: str) -> bool:
    return is_english(key.partition("'")[0])


def _misplaces(utterance: Utterance, field: Field, value: str, query: Query) -> bool:
    """A label such as "the price is" must go on with the price, and not with another true value."""
    label = set(stems(field.name))
    for at, own in enumerate(utterance.stems):
        if own in label:
            said = _STATED.match(utterance.joined(range(at + 1, at + 40)))
            if said and not _starts_with(said[1], value):
                return True
    if field.vocabulary and not _is_numeral(value):
        return False
    # A number with an input's unit is that input, and "more than 5" is not 5.
    units = {slot.unit for slot in query if slot.unit and not slot.unit.is_money}
    is_misused = any(
        (each.is_bound or any(unit in units for _, unit in each.readings))
        and set(each.values) & set(numbers_in(value))
        for each in find_amounts(utterance.text)
    )
    return is_misused and not any(
        set(numbers_in(value)) & set(numbers_in(each.text)) for each in query.values()
    )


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


def numbers_in(text: str) -> Iterator[Decimal]:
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
