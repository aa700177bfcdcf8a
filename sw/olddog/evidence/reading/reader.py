"""Reads a message about one table, in the light of the questions before it."""

import datetime
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product

from ..candidates.candidate import Candidate
from ..candidates.search import find_candidates
from ..cues.answers import answer_at
from ..cues.utterance import Utterance
from ..opinion import Opinion
from ..request import Evidence, Fill, Request
from ..slots import Kind, Slot, Table
from ..values import written
from .assignment import assign
from .carrying import carried, changed, narrowed, without_twins
from .flags import Polarity, read_flags
from .leftovers import Leftovers
from .splitting import split_questions

_TRUST = 0.5  # in the model's odds, beside the cues'
_MOST_SWAY = 2.5


class Reading:
    """`earlier` are the last turn's requests of this table, or the live state as one."""

    def __init__(
        self, utterance: Utterance, table: Table, earlier: Sequence[Request], today: datetime.date
    ) -> None:
        self.utterance, self.table = utterance, table
        self._earlier = list(earlier) or [Request(table, {})]
        self._asked = {name for request in earlier for name in request.asked}
        known = {
            s.name for request in earlier for s, fill in request.fills.items() if fill.is_given
        }
        self.candidates = find_candidates(utterance, table, today, self._asked, known)
        self._single = [
            each for each in self.candidates if each.slot.kind != Kind.FLAGS and not each.is_denied
        ]
        self._taken = {index for each in self.candidates if each.weight > 0 for index in each.place}
        self.leftovers = Leftovers(utterance, table, self._taken)

    @cached_property
    def firm(self) -> list[Candidate]:
        """The firm candidates that the cues alone choose."""
        chosen = assign(self.utterance, self.table, self._single)[1].values()
        flags = (each for each in self.candidates if each.slot.kind == Kind.FLAGS)
        return [each for each in (*chosen, *flags) if each.is_firm]

    @property
    def given(self) -> int:
        return len({each.slot for each in self.firm})

    @property
    def is_complete(self) -> bool:
        return self.given >= max(sum(slot.default is None for slot in self.table.slots), 1)

    @property
    def topic_words(self) -> int:
        stems = enumerate(self.utterance.stems)
        return len(self.table.topic & {stem for at, stem in stems if at not in self._taken})

    def own_words(self, tables: Sequence[Table]) -> int:
        """How many words of the message are this table's, and no other's."""
        others = (table.topic for table in tables if table is not self.table)
        return len(self.table.topic.difference(*others).intersection(self.utterance.stems))

    def shares_words_with(self, other: "Reading") -> bool:
        return any(each.overlaps(rival) for each in self.firm for rival in other.firm)

    def requests(self, opinion: Opinion | None, beside: Sequence["Reading"] = ()) -> list[Request]:
        """`beside` are the readings of the message's questions to other tables."""
        elsewhere = {index for other in beside for each in other.firm for index in each.place}
        leftovers = Leftovers(self.utterance, self.table, self._taken | elsewhere)
        questions = split_questions(self.utterance, self.table, self._single)
        if len(questions) == 1 and opinion:
            questions = [self._ranked(questions[0], opinion)]
        # New questions follow the last of the earlier ones, and one change goes to them all.
        earlier = self._earlier if len(questions) == 1 else self._earlier[-1:]
        pairs = self._replies() or list(product(questions, earlier))
        drafts = [self._fills(own, base, leftovers, opinion) for own, base in pairs]
        unspoken = [slot for slot in self.table.slots if not any(f[slot].is_new for f in drafts)]
        guesses = leftovers.guesses(unspoken, opinion, _texts(drafts[0]), self._asked)
        requests = [Request(self.table, without_twins(self.table, f | guesses)) for f in drafts]
        distinct = {tuple(fill.values for fill in each.fills.values()): each for each in requests}
        return list(distinct.values())

    def _replies(self) -> list[tuple[list[Candidate], Request]]:
        """Where several questions lacked the same input, one value for each of them, in order."""
        firm = [each for each in self._single if each.is_firm and each.slot.name in self._asked]
        if len(self._asked) == 1 and len(firm) == len(self._earlier) > 1:
            return [([each], request) for each, request in zip(firm, self._earlier, strict=True)]
        return []

    def _fills(
        self,
        candidates: list[Candidate],
        base: Request,
        leftovers: Leftovers,
        opinion: Opinion | None,
    ) -> dict[Slot, Fill]:
        fills = {slot: _stand_in(slot) for slot in self.table.slots} | carried(self.utterance, base)
        new, chosen = assign(self.utterance, self.table, candidates)
        for slot in self.table.slots:
            own = [each for each in self.candidates if each.slot is slot]
            fill, pick = new.get(slot), chosen.get(slot)
            if slot.kind == Kind.FLAGS:
                own = self._own_flags(own, candidates)
                if any(
                    _parts(own, self._firm_of(other, candidates))
                    for other, f in new.items()
                    if not f.is_given
                ):
                    fills[slot] = Fill(Evidence.UNCLEAR)  # each value in doubt has flags of its own
                    continue
                fill = leftovers.listed_with(
                    own, opinion, shunned=bool(opinion and opinion.are_shunned(self.table, slot))
                ) or self._flags(slot, own, fills[slot], opinion)
            elif fill and pick and pick.change and fill.evidence == Evidence.UNCLEAR and fill.said:
                said = self.utterance.quote(pick.place)
                fill = changed(slot, pick.change, fills[slot], said) or fill
            elif fill and pick and fill.is_given and slot.kind == Kind.NAME:
                if leftovers.listed_with([pick], None):
                    fill = Fill(Evidence.INFERRED, fill.values)
                elif opinion:
                    fill = leftovers.goes_on(pick, opinion, _texts(fills)) or fill
            if (
                fill
                and fills[slot].evidence == Evidence.DEFAULT
                and fill.values == fills[slot].values
            ):
                fill = fill if fill.is_given else None  # it makes no difference
            if fill:
                fills[slot] = narrowed(self.utterance, slot, fill, base.fills.get(slot))
            elif any(
                each.is_denied and each.is_firm and not self._serves(each, chosen) for each in own
            ):
                fills[slot] = Fill(Evidence.UNCLEAR)
        return fills

    def _own_flags(self, flags: list[Candidate], question: list[Candidate]) -> list[Candidate]:
        """Where several questions each have their own flags, those nearest to this one's values."""
        firm = [each for each in self._single if each.is_firm]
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

    @staticmethod
    def _firm_of(slot: Slot, candidates: list[Candidate]) -> list[range]:
        places = [each.place for each in candidates if each.slot is slot and each.is_firm]
        return places if len(places) > 1 else []

    def _serves(self, denied: Candidate, chosen: Mapping[Slot, Candidate]) -> bool:
        """In "to A, not B", the denial is about the input that A went to."""
        return any(rival in chosen for rival in self.table.rivals[denied.slot])

    def _flags(
        self, slot: Slot, own: list[Candidate], kept: Fill, opinion: Opinion | None
    ) -> Fill | None:
        is_asked = slot.name in self._asked
        if (
            is_asked
            and not own
            and not kept.values
            and not kept.is_new
            and answer_at(self.utterance, 0) is False
        ):
            return Fill(Evidence.QUOTED, (written(slot.field, "none"),))
        is_held = kept.evidence == Evidence.CARRIED and len(kept.values) == 1 and not is_asked

        earlier = kept.values[0].codes[0] if is_held else None
        return read_flags(self.utterance, slot, own, earlier, Polarity(self.table, slot, opinion))

    def _ranked(self, candidates: list[Candidate], opinion: Opinion) -> list[Candidate]:
        """Where the cues leave an input open, the model's odds are added to theirs."""
        for slot in self.table.slots:
            fills, chosen = assign(self.utterance, self.table, candidates)
            own = [
                each for each in candidates if each.slot is slot and each.weight > 0 and each.values
            ]
            if len(own) < 2 or slot not in fills or fills[slot].is_given:
                continue
            spellings = [{each.values[0].text, self.utterance.quote(each.place)} for each in own]
            options = sorted(set().union(*spellings))
            others = {other: each.values[0].text for other, each in chosen.items() if each.values}
            if (shares := opinion.rank(self.table, slot, options, others)) is None:
                continue
            odds = [sum(shares[options.index(text)] for text in some) + 1e-9 for some in spellings]
            sway = {
                each: max(_TRUST * math.log(share / max(odds)), -_MOST_SWAY)
                for each, share in zip(own, odds, strict=True)
            }
            first = min(own, key=lambda each: each.place.start)
            if self.table.rivals[slot] and (
                not sway[first]
                or self.table.slots.index(slot) > self.table.slots.index(self.table.rivals[slot][0])
            ):
                continue  # a model tends to fill like inputs in the order of the text
            candidates = [replace(e, weight=e.weight + sway.get(e, 0)) for e in candidates]
        return candidates


def _parts(flags: Sequence[Candidate], marks: Sequence[range]) -> bool:
    """Whether one of the marks stands between two flags."""
    starts = [each.place.start for each in flags if each.is_firm]
    return any(min(starts, default=0) < mark.start < max(starts, default=0) for mark in marks)


def _stand_in(slot: Slot) -> Fill:
    if slot.default is None:
        return Fill(Evidence.MISSING, is_new=False)
    return Fill(Evidence.DEFAULT, (slot.default,), is_new=False)


def _texts(fills: Mapping[Slot, Fill]) -> dict[Slot, str]:
    return {slot: fill.values[0].text for slot, fill in fills.items() if fill.values}
