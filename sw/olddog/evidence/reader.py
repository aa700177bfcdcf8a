"""Reads a message about one table, in the light of the questions before it."""

import datetime
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from .assignment import ENOUGH, Choice, assign
from .candidates.candidate import Candidate, Grade
from .candidates.search import find_candidates
from .candidates.switches import NO, YES
from .cues.utterance import Utterance
from .flags import read_flags
from .leftovers import guess, unlisted_flag
from .opinion import NOT_GIVEN, Opinion
from .request import Evidence, Fill, Request
from .slots import Kind, Slot, Table
from .splitting import MOST_QUESTIONS, split_questions
from .values import written

_REVERSED = re.compile(
    r"\b(?:(?:way|going|coming|come|go|and|trip|journey) back|return (?:trip|journey|leg)|the return"
    r"|other way|other direction|opposite direction|reverse[d]?|vice versa|back again)\b"
)
_TRUST = 0.7  # in the model's odds, beside the cues'
_MOST_SWAY = 2.5


class Reading:
    """`earlier` are the last turn's requests of this table, or the live state as one."""

    def __init__(
        self, utterance: Utterance, table: Table, earlier: Sequence[Request], today: datetime.date
    ) -> None:
        self._utterance, self.table = utterance, table
        self._earlier = list(earlier) or [Request(table, {})]
        self._asked = {name for request in earlier for name in request.asked}
        self.candidates = find_candidates(utterance, table, today, self._asked)
        self._taken = {index for each in self.candidates if each.weight > 0 for index in each.place}
        self._single = [
            each for each in self.candidates if each.slot.kind != Kind.FLAGS and not each.is_denied
        ]

    @property
    def given(self) -> int:
        """How many inputs the message has firm values for."""
        chosen = assign(self._utterance, self.table, self._single)[1].values()
        flags = {
            each.slot for each in self.candidates if each.slot.kind == Kind.FLAGS and each.is_firm
        }
        return sum(each.is_firm for each in chosen) + len(flags)

    @property
    def topic_words(self) -> int:
        stems = self._utterance.stems
        return len(self.table.topic & {s for at, s in enumerate(stems) if at not in self._taken})

    @property
    def is_complete(self) -> bool:
        return self.given >= max(sum(slot.default is None for slot in self.table.slots), 1)

    def own_words(self, tables: Sequence[Table]) -> int:
        """How many words of the message are this table's, and no other's."""
        others = (table.topic for table in tables if table is not self.table)
        return len(self.table.topic.difference(*others).intersection(self._utterance.stems))

    def shares_words_with(self, other: "Reading") -> bool:
        return not self._firm_words.isdisjoint(other._firm_words)

    @property
    def _firm_words(self) -> set[int]:
        chosen = assign(self._utterance, self.table, self._single)[1].values()
        flags = (each for each in self.candidates if each.slot.kind == Kind.FLAGS)
        return {index for each in (*chosen, *flags) if each.is_firm for index in each.place}

    def requests(self, opinion: Opinion | None, beside: Sequence["Reading"] = ()) -> list[Request]:
        """`beside` are the readings of the message's questions to other tables."""
        self._taken = self._taken.union(*(other._firm_words for other in beside))
        questions = split_questions(self._utterance, self.table, self._single)
        if len(questions) == 1 and opinion:
            questions = [self._ranked(questions[0], opinion)]
        guesses: dict[Slot, Fill | None] = {}
        # New questions follow the last of the earlier ones, and one change goes to them all.
        earlier = self._earlier if len(questions) == 1 else self._earlier[-1:]
        requests = [
            self._request(own, base, opinion, guesses) for own in questions for base in earlier
        ]
        distinct = {tuple(fill.values for fill in each.fills.values()): each for each in requests}
        return list(distinct.values())[: MOST_QUESTIONS + 1]

    def _request(
        self,
        candidates: list[Candidate],
        base: Request,
        opinion: Opinion | None,
        guesses: dict[Slot, Fill | None],
    ) -> Request:
        utterance, table = self._utterance, self.table
        new, _ = assign(utterance, table, candidates)
        kept = self._kept(base)
        for slot in (slot for slot in table.slots if slot.kind == Kind.FLAGS):
            if fill := self._flags(slot, kept.get(slot), slot.name in base.asked, opinion):
                new[slot] = fill
        fills = {
            slot: Fill(
                Evidence.DEFAULT if slot.default else Evidence.MISSING,
                (slot.default,) if slot.default else (),
                is_new=False,
            )
            for slot in table.slots
        } | kept
        fills |= {slot: self._narrowed(fill, base.fills.get(slot)) for slot, fill in new.items()}
        for slot in (slot for slot in table.slots if slot not in new):
            if any(
                each.slot is slot and each.is_denied and each.is_firm for each in self.candidates
            ):
                fills[slot] = Fill(Evidence.UNCLEAR)
                continue
            if slot not in guesses:
                is_asked = slot.name in self._asked
                guesses[slot] = guess(
                    utterance, table, slot, self._taken, opinion, _texts(fills), is_asked=is_asked
                )
            fills[slot] = guesses[slot] or fills[slot]
        return Request(table, self._without_twins(fills, new))

    def _kept(self, base: Request) -> dict[Slot, Fill]:
        """What still stands of an earlier request."""
        keys = self._utterance.keys
        says_yes, says_no = (bool(keys and word.fullmatch(keys[0])) for word in (YES, NO))
        kept = {}
        for slot, fill in base.fills.items():
            is_offered = (
                slot.name in base.asked
                and fill.evidence == Evidence.INFERRED
                and len(fill.values) == 1
            )
            if is_offered and says_yes:
                kept[slot] = Fill(Evidence.QUOTED, fill.values)
            elif fill.evidence == Evidence.UNLISTED or (is_offered and says_no):
                kept[slot] = Fill(Evidence.UNCLEAR, is_new=is_offered)
            elif fill.evidence in (Evidence.QUOTED, Evidence.CARRIED):
                kept[slot] = Fill(
                    Evidence.CARRIED, fill.values, fill.said if base.asked else "", is_new=False
                )
            elif fill.evidence in (Evidence.INFERRED, Evidence.UNCLEAR):
                kept[slot] = replace(fill, is_new=False)
        if _REVERSED.search(self._utterance.joined(range(len(keys)))):
            ends = [s for s in self.table.slots if s.direction and s.names and self.table.rivals[s]]
            if len(ends) == 2 and all(end in kept and kept[end].is_given for end in ends):
                for end, other in zip(ends, [kept[ends[1]], kept[ends[0]]], strict=True):
                    kept[end] = Fill(
                        Evidence.QUOTED, tuple(written(end.field, v.text) for v in other.values)
                    )
        return kept

    def _narrowed(self, fill: Fill, earlier: Fill | None) -> Fill:
        """A year that follows a day: "the same day in 2025", or the answer to "which year?"."""
        if not (
            earlier
            and earlier.values
            and fill.evidence == Evidence.QUOTED
            and len(fill.values) == 1
        ):
            return fill
        (period,) = fill.values
        if len(period.codes) > 1:
            inside = tuple(v for v in earlier.values if v.codes and v.codes[0] in period.codes)
            if inside and len(earlier.values) > 1:
                return replace(fill, values=inside)
        return fill

    def _without_twins(self, fills: dict[Slot, Fill], new: Mapping[Slot, Fill]) -> dict[Slot, Fill]:
        """A name that moves to another input does not also stay where it was."""
        for slot, fill in fills.items():
            for rival in (
                self.table.rivals[slot] if slot.names and fill.evidence == Evidence.CARRIED else ()
            ):
                if rival in new and [v.text for v in new[rival].values] == [
                    v.text for v in fill.values
                ]:
                    fills[slot] = Fill(Evidence.UNCLEAR)
        return fills

    def _flags(
        self, slot: Slot, kept: Fill | None, is_asked: bool, opinion: Opinion | None
    ) -> Fill | None:
        utterance = self._utterance
        own = [each for each in self.candidates if each.slot is slot]
        if stray := unlisted_flag(utterance, self.table, own, self._taken):
            return stray
        earlier = None
        if kept and kept.is_given and len(kept.values) == 1 and not is_asked:
            earlier = kept.values[0].codes[0]
        elif (
            is_asked
            and not own
            and utterance.keys
            and NO.fullmatch(utterance.keys[0])
            and not (kept and kept.evidence == Evidence.UNCLEAR)
        ):
            return Fill(Evidence.QUOTED, (written(slot.field, "none"),))

        def are_shunned(ruled_out: Candidate | None) -> bool | None:
            shunned = opinion.are_shunned(self.table, slot) if opinion else None
            if opinion and shunned is None and ruled_out:
                shares = opinion.rank(self.table, slot, [ruled_out.values[0].text, NOT_GIVEN], {})
                return True if shares and shares[0] > ENOUGH else None
            return shunned

        return read_flags(utterance, slot, own, earlier, are_shunned)

    def _ranked(self, candidates: list[Candidate], opinion: Opinion) -> list[Candidate]:
        """Where the cues leave an input open, the model's odds are added to theirs."""
        for slot in self.table.slots:
            fills, chosen = assign(self._utterance, self.table, candidates)
            own = [
                e
                for e in candidates
                if e.slot is slot and e.weight > -1 and e.values and e.grade != Grade.INFERRED
            ]
            if (
                not own
                or slot not in fills
                or fills[slot].evidence not in (Evidence.INFERRED, Evidence.UNCLEAR)
            ):
                continue
            spellings = [
                list(dict.fromkeys([each.values[0].text, self._utterance.quote(each.place)]))
                for each in own
            ]
            options = list(
                dict.fromkeys([NOT_GIVEN, *(text for some in spellings for text in some)])
            )
            shares = opinion.rank(self.table, slot, options, _chosen_texts(chosen))
            if shares is None:
                continue
            by_text = dict(zip(options, shares, strict=True))
            odds = [sum(by_text[text] for text in some) + 1e-9 for some in spellings]
            top = max(odds)
            sway = {
                id(e): max(_TRUST * math.log(own_odds / top), -_MOST_SWAY)
                for e, own_odds in zip(own, odds, strict=True)
            }
            lift = max(min(_TRUST * math.log(top / (shares[0] + 1e-9)), 1.0), -1.0)
            candidates = [
                replace(e, weight=e.weight + sway[id(e)] + (lift if e.weight < 2 else 0))
                if id(e) in sway
                else e
                for e in candidates
            ]
        return candidates


def _texts(fills: Mapping[Slot, Fill]) -> dict[Slot, str]:
    return {slot: fill.values[0].text for slot, fill in fills.items() if fill.values}


def _chosen_texts(chosen: Choice) -> dict[Slot, str]:
    return {slot: each.values[0].text for slot, each in chosen.items() if each.values}
