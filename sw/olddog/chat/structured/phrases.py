"""Whether a string in a JSON document goes against a lookup."""

from olddog_implants.schema.notation import unescape
from olddog_implants.support.unit_names import WORDLIKE_CURRENCIES, Unit, units_named

from ...evidence.cues.utterance import Utterance
from ...evidence.recognisers.quantities.amounts import find_amounts
from ...evidence.recognisers.times import find_times
from ...evidence.retelling import contradicts, numbers_in
from ...evidence.slots import Slot
from .facts import Fact, mentions


def clashes(text: str, output: Slot) -> bool:
    """Whether it names another unit for the same kind of quantity, as `usd` does for euros."""
    own, units = output.unit, units_named(text.strip())
    alike = [each for each in units if own and each.kind == own.kind]
    is_a_word = text.upper() in map(str.upper, WORDLIKE_CURRENCIES) and not text.isupper()
    return bool(alike) and not is_a_word and not any(_may_be_one(own, each) for each in alike)


def _may_be_one(unit: Unit | None, other: Unit | None) -> bool:
    return not (unit and other and set(unit.meanings).isdisjoint(other.meanings))


def _misprices(fact: Fact, text: str) -> bool:
    """A sum of money must be the value of a field that may be in that currency."""
    values = [(slot.unit, own.text) for slot, own in fact.query.items()] + [
        (Slot(fact.table.implant, field).unit, str(fact.result.get(field.name)))
        for field in fact.table.implant.schema.outputs
    ]
    return any(
        not any(
            number in set(numbers_in(value)) and _may_be_one(own, unit)
            for number, unit in amount.readings
            for own, value in values
        )
        for amount in find_amounts(text)
        if amount.readings and all(unit and unit.is_money for _, unit in amount.readings)
    )


def _mistimes(fact: Fact, text: str) -> bool:
    """07:30 has only numbers that 07:00 and 20:30 have."""
    values = [*(own.text for own in fact.query.values()), *map(str, fact.result.values())]
    true = {at for value in values for each in _times_in(value) for at in each}
    return bool(true) and any(true.isdisjoint(each) for each in _times_in(text))


def _times_in(text: str) -> list[tuple[int, ...]]:
    return [each.seconds for each in find_times(unescape(text)) if not each.is_bare]


def goes_against(fact: Fact, text: str) -> bool:
    words = Utterance(text)
    for each, code in mentions(fact.table, words):
        if each.slot.unit and code in fact.query[each.slot].codes:
            text = text.replace(words.quote(each.place), fact.query[each.slot].text)
    is_misread = _misprices(fact, text) or _mistimes(fact, text)
    return is_misread or contradicts(fact.table, fact.query, fact.word, text)
