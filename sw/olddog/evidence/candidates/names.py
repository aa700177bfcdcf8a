"""Candidates for an input that takes names: the names themselves, aliases and countries."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ..cues.utterance import Utterance
from ..recognisers.countries import find_countries
from ..recognisers.names import Match, NameMention
from ..recognisers.words import FUNCTION_WORDS, is_english, is_everyday
from ..slots import Slot, Table
from ..values import of_name
from .candidate import BARE, LIKELY, POSSIBLE, SURE, UNLIKELY, Candidate, Grade

AS_AN_ADJECTIVE = -2.0  # the heading of "Italian", which says where someone is from
_FEW_NAMES = 60  # among more, one word of a name is a coincidence
_IS_A_VERB = re.compile(r"\b(?:i|we|you|they)$")
_IS_A_PERSON = re.compile(
    r"\b(?:name is|name's|called|mr|mrs|ms|dr|ask for|spoke to|regards ,|(?:hi|hello"
    r"|hey)(?: ,)? (?:it's|its|this is))(?: \.)?$"
)
_PERSON_DOES = re.compile(
    r"(?:told|said|says|asked|suggested|recommended|mentioned|sent me|question|query|enquiry)\b"
)


def name_candidates(utterance: Utterance, slot: Slot, table: Table) -> Iterator[Candidate]:
    countries = list(_countries(utterance, slot))
    yield from countries
    yield from _abbreviations(utterance, slot, table)
    known = set(slot.countries.values())
    for mention in slot.index.find(utterance.words, table.topic):
        candidate = _of_mention(utterance, slot, table, mention)
        if candidate and known.issuperset(mention.names):
            # The recogniser of countries knows better which words and near spellings are none.
            if mention.match != Match.EXACT or any(map(candidate.overlaps, countries)):
                continue
            name = mention.names[0]
            if len(name) < 4 and name.lower() == utterance.joined(candidate.place):
                candidate = replace(candidate, weight=UNLIKELY)
        if candidate:
            yield candidate


def is_another_word(utterance: Utterance, candidate: Candidate) -> bool:
    """The name may be a verb, a person, or a word such as "us" that only looks like a code."""
    place = candidate.place
    if len(place) > 1:
        return False
    word, lead = utterance.words[place.start], utterance.joined(range(place.start - 4, place.start))
    if word.key in FUNCTION_WORDS and len(word.key) > 1:
        return bool(candidate.slot.countries) and (word.text.islower() or utterance.text.isupper())
    is_a_verb = word.text.islower() and _IS_A_VERB.search(lead) and not word.key.endswith("ing")
    is_a_person = _IS_A_PERSON.search(lead) or _PERSON_DOES.match(
        utterance.joined(utterance.after(place))
    )
    return bool(is_a_verb or (is_a_person and word.text.istitle()))


def _countries(utterance: Utterance, slot: Slot) -> Iterator[Candidate]:
    for mention in find_countries(utterance.text) if slot.countries or slot.holds_demonyms else ():
        place = utterance.place(mention.start, mention.end)
        as_said = of_name(slot.field, utterance.quote(place))
        if slot.holds_demonyms:
            if mention.form == "demonym" and not as_said.codes:
                yield Candidate(slot, place, (as_said,), LIKELY, Grade.UNLISTED)
            continue
        listed = [slot.countries[code] for code in mention.codes if code in slot.countries]
        weight = POSSIBLE if mention.is_word else SURE if mention.form != "place" else LIKELY
        is_alone = not utterance.before(place) and not utterance.after(place)
        if mention.form == "code" and is_alone and not is_english(utterance.joined(place)):
            weight = max(weight, LIKELY)
        heading = AS_AN_ADJECTIVE if mention.form == "demonym" else 0.0
        if listed:
            values = tuple(of_name(slot.field, name) for name in listed)
            grade = Grade.QUOTED if len(listed) == len(mention.codes) else Grade.INFERRED
            yield Candidate(slot, place, values, weight, grade, heading)
        else:
            weight = UNLIKELY if mention.is_word else weight
            yield Candidate(slot, place, (as_said,), weight, Grade.UNLISTED, heading)


def _abbreviations(utterance: Utterance, slot: Slot, table: Table) -> Iterator[Candidate]:
    if len(slot.names) > _FEW_NAMES or slot.countries:
        return
    for at, word in enumerate(utterance.words):
        is_free = word.is_content and utterance.stems[at] not in table.topic
        if is_free and len(names := slot.index.abbreviated(word.key)) == 1:
            value = of_name(slot.field, names[0])
            yield Candidate(slot, range(at, at + 1), (value,), BARE - 0.3, is_loose=True)


def _of_mention(
    utterance: Utterance, slot: Slot, table: Table, mention: NameMention
) -> Candidate | None:
    place, keys = range(mention.first, mention.stop), utterance.keys[mention.first : mention.stop]
    values = tuple(of_name(slot.field, name) for name in mention.names)
    is_topic = all(utterance.stems[index] in table.topic for index in place)
    if mention.match == Match.NEAR:
        if is_topic or all(map(is_everyday, keys)):
            return None
        return Candidate(slot, place, values, POSSIBLE, Grade.INFERRED, is_loose=True)
    if mention.match == Match.PART:
        if is_topic or not any(utterance.words[index].is_content for index in place):
            return None
        if len(slot.names) > _FEW_NAMES and len(place) < 2:
            return Candidate(slot, place, values, -2.5, Grade.INFERRED, is_loose=True)
        is_last = all(_ends_with(name, utterance.stems[place[-1]]) for name in mention.names)
        is_telling = is_last or not all(map(is_everyday, keys))
        return Candidate(slot, place, values, BARE if is_telling else POSSIBLE, is_loose=True)
    if all(key in FUNCTION_WORDS or (len(key) == 1 and key.isalpha()) for key in keys):
        return Candidate(slot, place, values, _weight_of_a_small_word(utterance, place, mention))
    if re.fullmatch(r"[\d .]+", utterance.joined(place)) and mention.names[0] in slot.numbered:
        return None  # it is weighed as a number
    # A name that is also one of the table's own words may be just that word.
    is_header = any(utterance.stems[mention.first] in each.header for each in table.slots)
    return Candidate(
        slot, place, values, BARE if is_topic and is_header else SURE - mention.match / 2
    )


def _ends_with(name: str, last: str) -> bool:
    return re.split(r"[\s_-]", name.lower())[-1].startswith(last[:-1])


def _weight_of_a_small_word(utterance: Utterance, place: range, mention: NameMention) -> float:
    """`M` and `ON` are names where `m` and `on` are not, and `A` and `I` may be either."""
    said, first, last = (
        utterance.quote(place),
        utterance.words[place.start],
        utterance.words[place[-1]],
    )
    surroundings = utterance.text[max(first.start - 2, 0) : last.end + 2]
    if re.search(rf"\w[&.'-]{re.escape(said)}|{re.escape(said)}[&.'-]\w", surroundings):
        return UNLIKELY  # as in B&B
    is_marked = said in mention.names and not said.islower() and not utterance.text.isupper()
    is_word = said.lower() in FUNCTION_WORDS
    opens = is_word and said.istitle() and not utterance.before(place) and utterance.after(place)
    if is_marked and said != "I" and not opens:
        return LIKELY
    return -1.0 if not is_word or (is_marked and len(said) > 2) else UNLIKELY
