"""Finds the several questions in one message, such as "2 kg to Spain and 3 kg to Italy"."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from ..candidates.candidate import Candidate
from ..cues.stance import preference
from ..cues.utterance import Utterance
from ..slots import Kind, Slot, Table

MOST_QUESTIONS = 6

_JOINT = re.compile(r"and|or|&|vs|versus|also|plus|then|\?|;|\n")
_WEAK_JOINT = re.compile(r"[,.]|with|to|against")
_LISTED = re.compile(
    r"(?:(?P<tail>\w+) )?(?:, )?(?:,|/|and|or|&|vs(?: \.)?|versus|as well as)(?: also)?"
    r"(?: (?:for|to|in|at|on|by|with|from))?(?: (?:the|an?))?(?: (?P<head>\w+))?"
)
_ASKS = re.compile(r"\b(?:what|what's|whats|how much|how many|how long|which)\b")
_UNSURE = re.compile(
    r"(?:not sure|n't (?:tell|know|remember)|forg[eo]t) (?:yet )?(?:which|whether|if)\b"
)
_EACH = re.compile(
    r"\b(?:each|both|the other|separate(?:ly)?|compare[ds]?|comparison|respectively|either"
    r"|difference|vs|versus|two (?:\w+ )?(?:questions|quotes|prices|options)|also"
    r"|and (?:what|how) (?:about|much|if)|and for)\b"
)


def split_questions(
    utterance: Utterance, table: Table, candidates: Sequence[Candidate]
) -> list[list[Candidate]]:
    """The candidates of each question. Those that are given once serve every question."""
    questions = [list(candidates)]
    if _UNSURE.search(utterance.joined(range(len(utterance.keys)))) and "or" in utterance.keys:
        return questions  # one of the values is meant, and the user is asked which
    while len(questions) <= MOST_QUESTIONS:
        halves = [_halves(utterance, table, each) for each in questions]
        if not any(halves):
            break
        questions = [
            part for whole, two in zip(questions, halves, strict=True) for part in two or [whole]
        ]
    return _paired(questions) if "respectively" in utterance.keys else questions


def _paired(questions: list[list[Candidate]]) -> list[list[Candidate]]:
    """Of every pairing of two lists of two, the first with the first and the last with the last."""
    places = [{each.place for each in question if each.is_firm} for question in questions]
    is_crossed = len(places) == 4 and len(set.union(*places) - set.intersection(*places)) == 4
    is_two_by_two = is_crossed and len(places[0] ^ places[3]) == 4
    return [questions[0], questions[3]] if is_two_by_two else questions


def _halves(
    utterance: Utterance, table: Table, candidates: list[Candidate]
) -> list[list[Candidate]]:
    firm = {slot: _firm(utterance, candidates, slot) for slot in table.slots}
    firm = {
        slot: own
        for slot, own in firm.items()
        if len({each.values for each in own}) > _takers(table, slot, own, firm)
        or _is_a_list(utterance, table, own, slot)
    }
    if not firm:
        return []
    joint, repeated = _best_joint(utterance, firm)
    groups = {frozenset([slot, *table.rivals[slot]] if slot.names else [slot]) for slot in repeated}
    is_marked = bool(_EACH.search(utterance.joined(range(len(utterance.keys))))) or _is_parallel(
        utterance, candidates, joint
    )
    is_whole = any(len(firm[slot]) >= 2 * (1 + len(table.rivals[slot])) > 2 for slot in repeated)
    is_strong = bool(_JOINT.fullmatch(utterance.key(joint)))
    if (len(groups) > 1 or is_whole) and (is_strong or is_marked):
        return _cut(candidates, joint, repeated)
    for own in firm.values():
        if items := _list_among(utterance, table, own):
            return _alternatives(candidates, items)
    if len(groups) == 1 and is_marked:
        slot = repeated[0]
        if not (slot.names and table.rivals[slot]):
            return _cut(candidates, joint, repeated)
        return _alternatives(candidates, _last_two_alike(firm[slot]))
    return []


def _takers(
    table: Table, slot: Slot, own: list[Candidate], firm: dict[Slot, list[Candidate]]
) -> int:
    """How many inputs these values could go to."""
    places = {each.place for each in own}
    return 1 + sum(any(e.place in places for e in firm[rival]) for rival in table.rivals[slot])


def _is_parallel(utterance: Utterance, candidates: list[Candidate], joint: int) -> bool:
    """Both sides ask in the same words, or say the same value again."""
    sides = range(joint), range(joint, len(utterance.keys))
    said = [
        {(e.slot, e.values) for e in candidates if e.is_firm and e.place.start in side}
        for side in sides
    ]
    both_ask = all(_ASKS.search(utterance.joined(side)) for side in sides)
    return bool(_JOINT.fullmatch(utterance.key(joint))) and (both_ask or bool(said[0] & said[1]))


def _firm(utterance: Utterance, candidates: list[Candidate], slot: Slot) -> list[Candidate]:
    own = [each for each in candidates if each.slot is slot and each.is_firm]
    if slot.kind == Kind.NUMBER:
        # A number is this input's only if no other input has a better claim to it.
        own = [e for e in own if all(o.weight <= e.weight for o in candidates if o.overlaps(e))]
    return [
        each for each in own if preference(utterance, each.place) >= 0 or _is_told(utterance, each)
    ]


def _is_told(utterance: Utterance, candidate: Candidate) -> bool:
    """A plain past tense does not give a value up."""
    return bool(re.search(r"\b(?:was|were)\b", utterance.joined(utterance.before(candidate.place))))


def _is_a_list(utterance: Utterance, table: Table, own: list[Candidate], slot: Slot) -> bool:
    """ "To A or B" leaves the origin out, but "between A and B" does not."""
    if len(own) != 2 or not table.rivals[slot] or own[0].heading < 2:
        return False
    return bool(_list_among(utterance, table, own)) and own[1].heading >= 0


def _best_joint(utterance: Utterance, firm: dict[Slot, list[Candidate]]) -> tuple[int, list[Slot]]:
    """The word that has the most inputs on both sides, in the most even numbers."""
    best: tuple[tuple[int, int, bool], int, list[Slot]] = (0, 0, False), 0, []
    for index, key in enumerate(utterance.keys):
        if _JOINT.fullmatch(key) or _WEAK_JOINT.fullmatch(key):
            if any(index in each.place for own in firm.values() for each in own):
                continue
            lefts = {slot: sum(e.place.start < index for e in own) for slot, own in firm.items()}
            repeated = [slot for slot, left in lefts.items() if 0 < left < len(firm[slot])]
            uneven = sum(abs(2 * lefts[slot] - len(firm[slot])) for slot in repeated)
            merit = len(repeated), -uneven, bool(_JOINT.fullmatch(key))
            if repeated and merit > best[0]:
                best = merit, index, repeated
    return best[1:]


def _list_among(utterance: Utterance, table: Table, own: list[Candidate]) -> list[Candidate]:
    """The first run such as "A, B and C". Commas alone make no list."""
    items: list[Candidate] = []
    run = own[:1]
    for first, second in pairwise(own):
        if not _are_listed(utterance, table, first, second):
            if items:
                break
            run = [second]
            continue
        run.append(second)
        if utterance.joined(range(first.place.stop, second.place.start)) not in (",", "/"):
            items = list(run)
    return items


def _are_listed(utterance: Utterance, table: Table, first: Candidate, second: Candidate) -> bool:
    if first.values == second.values:
        return False
    gap = _LISTED.fullmatch(utterance.joined(range(first.place.stop, second.place.start)))
    if not gap or (gap["tail"] and utterance.stems[first.place.stop] not in table.topic):
        return False
    if gap["head"] and utterance.stems[second.place.start - 1] not in second.slot.header:
        return False
    # "A gallon and two quarts" is one amount.
    units = {
        utterance.keys[each.place[-1]].rstrip("s")
        for each in (first, second)
        if len(each.place) > 1
    }
    if first.slot.unit and len(units) > 1 and gap[0] == "and":
        return False
    return utterance.key(first.place.start - 1) != "between" or bool(first.slot.names)


def _cut(candidates: list[Candidate], joint: int, repeated: list[Slot]) -> list[list[Candidate]]:
    """Words that one question has to itself are no candidates in the other, for any input."""
    own = [each for each in candidates if each.slot in repeated]
    halves = []
    for is_left in (True, False):
        others = [each for each in own if (each.place.start < joint) != is_left]
        halves.append([each for each in candidates if not any(map(each.overlaps, others))])
    return halves


def _alternatives(candidates: list[Candidate], items: Sequence[Candidate]) -> list[list[Candidate]]:
    """What is said of the first item in a list holds for the others."""
    lead = {each.slot: each.weight for each in candidates if each.place == items[0].place}
    return [
        [
            replace(each, weight=lead.get(each.slot, each.weight))
            if each.place == item.place and not each.heading
            else each
            for each in candidates
            if not any(each.overlaps(other) for other in items if other is not item)
        ]
        for item in items[: MOST_QUESTIONS + 1]
    ]


def _last_two_alike(own: list[Candidate]) -> tuple[Candidate, Candidate]:
    """The two that head the same way."""
    pairs = [(a, b) for at, a in enumerate(own) for b in own[at + 1 :]]
    return min(reversed(pairs), key=lambda pair: abs(pair[0].heading - pair[1].heading))


def flags_of_question(
    flags: list[Candidate], question: Sequence[Candidate], others: Sequence[Candidate]
) -> list[Candidate]:
    """Where several questions each have their own flags, those nearest to this one's values.

    `others` are the whole message's candidates for the inputs that are no flags.
    """
    firm = [each for each in others if each.is_firm]
    own = {each.place for each in question}
    slots = {each.slot for each in firm if each.place not in own}
    marks = [each.place for each in firm if each.slot in slots]
    if not _parts(flags, marks):
        return flags
    # Each list follows its question's value, or each leads up to it.
    follows = marks[0].start < flags[0].place.start

    def owner(flag: Candidate) -> range:
        before = [mark for mark in marks if mark.start < flag.place.start]
        return (before or marks)[-1] if follows else marks[min(len(before), len(marks) - 1)]

    return [each for each in flags if owner(each) in own]


def has_flags_for_each(
    slot: Slot, question: Sequence[Candidate], flags: Sequence[Candidate]
) -> bool:
    """Whether an input has several values, with flags on both sides of one of them."""
    places = [each.place for each in question if each.slot is slot and each.is_firm]
    return len(places) > 1 and _parts(flags, places)


def _parts(flags: Sequence[Candidate], marks: Sequence[range]) -> bool:
    """Whether one of the marks stands between two flags."""
    starts = [each.place.start for each in flags if each.is_firm]
    return any(min(starts, default=0) < mark.start < max(starts, default=0) for mark in marks)
