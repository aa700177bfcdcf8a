"""Reads a message about one table, in the light of the questions before it."""

import datetime
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import product

from ..candidates.candidate import Candidate
from ..candidates.search import find_candidates
from ..cues.answers import answer_at
from ..cues.counting import with_its_sign
from ..cues.naming import in_the_tables_words
from ..cues.utterance import Utterance
from ..opinion import Opinion
from ..recognisers.countries import find_countries
from ..request import Evidence, Fill, Request
from ..slots import Kind, Slot, Table
from ..values import of_code, written
from .assignment import assign
from .carrying import carried, changed, narrowed, without_twins
from .flags import Polarity, read_flags
from .leftovers import Leftovers
from .ranked import ranked
from .splitting import flags_of_question, has_flags_for_each, split_questions

_FEW_WORDS = 6
_LONGEST_CODE = 4


class Reading:
    """`earlier` are the last turn's requests of this table, or the live state as one."""

    def __init__(
        self, utterance: Utterance, table: Table, earlier: Sequence[Request], today: datetime.date
    ) -> None:
        self.table = table
        self.utterance = utterance = in_the_tables_words(utterance, table)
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
            questions = [ranked(self.utterance, self.table, questions[0], opinion)]
        # New questions follow the last of the earlier ones, and one change goes to them all.
        earlier = self._earlier if len(questions) == 1 else self._earlier[-1:]
        pairs = self._replies() or list(product(questions, earlier))
        drafts = [self._fills(own, base, leftovers, opinion) for own, base in pairs]
        unspoken = [slot for slot in self.table.slots if not any(f[slot].is_new for f in drafts)]
        guesses = leftovers.guesses(unspoken, opinion, _texts(drafts[0]), self._asked)
        drafts = [{s: _or_any_name(s, f) for s, f in (each | guesses).items()} for each in drafts]
        requests = [Request(self.table, without_twins(self.table, fills)) for fills in drafts]
        distinct = {tuple(fill.values for fill in each.fills.values()): each for each in requests}
        return list(distinct.values())

    def may_list(self, request: Request) -> bool:
        """Whether the inputs that are missing were surely left out."""
        missing = [
            slot for slot, fill in request.fills.items() if fill.evidence == Evidence.MISSING
        ]
        untaken = sum(
            not word.is_mark and at not in self._taken
            for at, word in enumerate(self.utterance.words)
        )
        # Yes or no can be said in small words alone: "I have been before".
        return self.leftovers.are_idle and not any(
            slot.kind == Kind.YES_OR_NO
            and (untaken > _FEW_WORDS or not slot.header.isdisjoint(self.utterance.stems))
            for slot in missing
        )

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
                own = flags_of_question(own, candidates, self._single)
                in_doubt = (other for other, each in new.items() if not each.is_given)
                if any(has_flags_for_each(other, candidates, own) for other in in_doubt):
                    fills[slot] = Fill(Evidence.UNCLEAR)
                    continue
                shunned = bool(opinion and opinion.are_shunned(self.table, slot))
                unlisted = leftovers.listed_with(own, opinion, shunned=shunned)
                fill = unlisted or self._flags(slot, own, fills[slot], opinion)
            elif fill and pick:
                fill = self._checked(fill, pick, fills, leftovers, opinion)
            if fill and not _only_guesses_the_default(fill, fills[slot]):
                fills[slot] = narrowed(self.utterance, slot, fill, base.fills.get(slot))
            elif any(e.is_denied and e.is_firm and not self._serves(e, chosen) for e in own):
                fills[slot] = Fill(Evidence.UNCLEAR)
        return fills

    def _checked(
        self,
        fill: Fill,
        pick: Candidate,
        fills: Mapping[Slot, Fill],
        leftovers: Leftovers,
        opinion: Opinion | None,
    ) -> Fill:
        """A change is added to the earlier value, and a name is doubted for the words beside it."""
        slot = pick.slot
        if pick.change and fill.evidence == Evidence.UNCLEAR and fill.said:
            place = (
                pick.place if slot.kind == Kind.DATE else with_its_sign(self.utterance, pick.place)
            )
            return changed(slot, pick.change, fills[slot], self.utterance.quote(place)) or fill
        if fill.is_given and slot.kind == Kind.NAME:
            if leftovers.listed_with([pick], None):
                return Fill(Evidence.INFERRED, fill.values)
            if opinion:
                return leftovers.goes_on(pick, opinion, _texts(fills)) or fill
        return fill

    def _serves(self, denied: Candidate, chosen: Mapping[Slot, Candidate]) -> bool:
        """In "to A, not B", the denial is about the input that A went to."""
        return any(rival in chosen for rival in self.table.rivals[denied.slot])

    def _flags(
        self, slot: Slot, own: list[Candidate], kept: Fill, opinion: Opinion | None
    ) -> Fill | None:
        is_asked = slot.name in self._asked
        is_open = is_asked and not (own or kept.values or kept.is_new)
        if is_open and answer_at(self.utterance, 0) is False:
            return Fill(Evidence.QUOTED, (written(slot.field, "none"),))
        is_held = kept.evidence == Evidence.CARRIED and len(kept.values) == 1 and not is_asked
        earlier = kept.values[0].codes[0] if is_held else None
        return read_flags(self.utterance, slot, own, earlier, Polarity(self.table, slot, opinion))


def _or_any_name(slot: Slot, fill: Fill) -> Fill:
    """Where the owner lets unlisted names in. Among codes, a word may be a listed one spelt out."""
    if fill.evidence != Evidence.UNLISTED or slot.field.unlisted is None:
        return fill
    value = of_code(slot.field, slot.field.unlisted)
    said = fill.said or fill.values[0].text
    lengths = [len(name) for name in slot.names if name != value.text]
    are_codes = max(lengths, default=0) <= _LONGEST_CODE < len(said)
    is_sure = bool(find_countries(said)) if slot.countries else not are_codes
    if not is_sure:
        return Fill(Evidence.INFERRED, (), said, fill.is_new)
    return Fill(Evidence.QUOTED, (value,), said, fill.is_new)


def _only_guesses_the_default(fill: Fill, kept: Fill) -> bool:
    return not fill.is_given and kept.evidence == Evidence.DEFAULT and fill.values == kept.values


def _stand_in(slot: Slot) -> Fill:
    if slot.default is None:
        return Fill(Evidence.MISSING, is_new=False)
    return Fill(Evidence.DEFAULT, (slot.default,), is_new=False)


def _texts(fills: Mapping[Slot, Fill]) -> dict[Slot, str]:
    return {slot: fill.values[0].text for slot, fill in fills.items() if fill.values}
