"""Candidates for an input that takes names: the names themselves, aliases and countries."""

import re
from collections.abc import Iterator

from ..cues.utterance import Utterance
from ..recognisers.countries import find_countries
from ..recognisers.names import Match, NameMention
from ..recognisers.words import FUNCTION_WORDS, is_everyday
from ..slots import Slot, Table
from ..values import of_name
from .candidate import LIKELY, POSSIBLE, SURE, UNLIKELY, Candidate, Grade

_FEW_NAMES = 60  # among more, one word of a name is a coincidence


def name_candidates(utterance: Utterance, slot: Slot, table: Table) -> Iterator[Candidate]:
    countries = list(_countries(utterance, slot)) if slot.countries else []
    yield from countries
    for each in find_countries(utterance.text) if slot.holds_demonyms else ():
        place = utterance.place(each.start, each.end)
        value = of_name(slot.field, utterance.quote(place))
        if each.form == "demonym" and not value.codes:
            yield Candidate(slot, place, (value,), LIKELY, Grade.UNLISTED)
    for at, word in (
        enumerate(utterance.words) if len(slot.names) <= _FEW_NAMES and not slot.countries else ()
    ):
        names = (
            slot.index.abbreviated(word.key)
            if word.is_content and utterance.stems[at] not in table.topic
            else []
        )
        if len(names) == 1:
            yield Candidate(
                slot, range(at, at + 1), (of_name(slot.field, names[0]),), 2.2, is_loose=True
            )
    for mention in slot.index.find(utterance.words, table.topic):
        candidate = _of_mention(utterance, slot, table, mention)
        if candidate is None:
            continue
        if slot.countries and set(mention.names) <= set(slot.countries.values()):
            # The recogniser of countries knows better which words and near spellings are none.
            if mention.match != Match.EXACT or any(map(candidate.overlaps, countries)):
                continue
            if (
                mention.names[0].lower() == utterance.joined(candidate.place)
                and len(mention.names[0]) < 4
            ):
                candidate = Candidate(slot, candidate.place, candidate.values, UNLIKELY)
        yield candidate


def _countries(utterance: Utterance, slot: Slot) -> Iterator[Candidate]:
    for mention in find_countries(utterance.text):
        place = utterance.place(mention.start, mention.end)
        listed = [slot.countries[code] for code in mention.codes if code in slot.countries]
        values = tuple(of_name(slot.field, name) for name in listed)
        weight = POSSIBLE if mention.is_word else SURE if mention.form != "place" else LIKELY
        # A demonym says where someone is from.
        heading = -2.0 if mention.form == "demonym" else 0.0
        if listed:
            grade = Grade.QUOTED if len(listed) == len(mention.codes) else Grade.INFERRED
            yield Candidate(slot, place, values, weight, grade, heading)
        else:
            values = (of_name(slot.field, utterance.quote(place)),)
            weight = UNLIKELY if mention.is_word else weight
            yield Candidate(slot, place, values, weight, Grade.UNLISTED, heading)


def _of_mention(
    utterance: Utterance, slot: Slot, table: Table, mention: NameMention
) -> Candidate | None:
    place = range(mention.first, mention.stop)
    values = tuple(of_name(slot.field, name) for name in mention.names)
    keys = utterance.keys[mention.first : mention.stop]
    is_topic = all(utterance.stems[index] in table.topic for index in place)
    if mention.match == Match.NEAR:
        is_plain = is_topic or all(map(is_everyday, keys))
        return (
            None
            if is_plain
            else Candidate(slot, place, values, POSSIBLE, Grade.INFERRED, is_loose=True)
        )
    if mention.match == Match.PART:
        if is_topic or not any(utterance.words[index].is_content for index in place):
            return None
        is_last = all(_ends_with(name, utterance.stems[mention.stop - 1]) for name in mention.names)
        if len(slot.names) > _FEW_NAMES and len(place) < 2:
            return Candidate(slot, place, values, -2.5, Grade.INFERRED, is_loose=True)
        is_telling = is_last or not all(map(is_everyday, keys))
        return Candidate(slot, place, values, 2.5 if is_telling else POSSIBLE, is_loose=True)
    if all(key in FUNCTION_WORDS or len(key) == 1 and key.isalpha() for key in keys):
        return Candidate(slot, place, values, _weight_of_a_small_word(utterance, place, mention))
    if re.fullmatch(r"[\d .]+", utterance.joined(place)) and slot.numbered:
        return None  # it is weighed as a number
    weight = SURE - mention.match / 2
    # A name that is also one of the table's own words may be just that word.
    is_header = any(utterance.stems[mention.first] in each.header for each in table.slots)
    return Candidate(slot, place, values, 2.5 if is_topic and is_header else weight)


def _ends_with(name: str, last: str) -> bool:
    return re.split(r"[\s_-]", name.lower())[-1].startswith(last[:-1])


def _weight_of_a_small_word(utterance: Utterance, place: range, mention: NameMention) -> float:
    """`M` and `ON` are names where `m` and `on` are not, and `A` and `I` may be either."""
    said = utterance.quote(place)
    is_marked = said in mention.names and not said.islower() and not utterance.text.isupper()
    is_first = not utterance.before(place)
    if (
        is_marked
        and said != "I"
        and not (is_first and said.istitle() and said.lower() in FUNCTION_WORDS)
    ):
        return LIKELY
    return UNLIKELY if said.lower() in FUNCTION_WORDS else -1.0
