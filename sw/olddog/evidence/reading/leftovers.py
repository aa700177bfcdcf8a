"""The words that no input took. One of them may be a value that the table does not have.

They get a look before a default, an earlier value or a list of cases stands in for an input.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import groupby

from olddog_implants.schema.terms import NOT_GIVEN

from ..candidates.candidate import Candidate
from ..cues.roles import BESIDE, LABELLED, heading, naming
from ..cues.stance import is_denied
from ..cues.utterance import Utterance
from ..headers import Direction
from ..opinion import Opinion
from ..recognisers.words import is_english, is_everyday
from ..request import Evidence, Fill
from ..slots import Kind, Slot, Table
from ..values import of_name

# The words of asking for anything at all.
_ASKING = """
afternoon ask asking advise answer appreciate bye charge cheers check confirm cost costs
current currently curious dear evening exactly find give gonna good great help hoping info
information interested know look looking love madam make mean meant morning next pay price quick
quote question say see send show sir sort suppose sure take think time try trying use using wanna
way wonder wondering work works wrong
kind level option options part range type"""
_ASKING_WORDS = frozenset(_ASKING.split())
_BEFORE_A_VERB = re.compile(r"to|i|we|you|can|could|will|would|i'm|im|we're|am")
_PARTICLES = frozenset(["all", "no", "off", "out", "over", "up", "non"])
_LIST_GAP = re.compile(r"(?:, )?(?:and|or|nor|&|plus|\+)(?: (?:the|an?|some|also|no))?|,")
_MOST_PHRASES, _MOST_NAMES = 24, 60

# The model's probability of copying a phrase into an input. Each sign of `_signs` trebles it.
_SUSPECT, _MEANT = 0.05, 0.4
_UNRANKED, _NEVER_COPIED = 0.015, 0.002
_EVERYDAY = 0.07  # a factor
# The factor by which the phrase raises its probability of a listed name.
_AKIN, _WORTH_OFFERING = 0.4, 4
_LONGER = 0.9


class Leftovers:
    """`taken` are the words of candidates."""

    def __init__(self, utterance: Utterance, table: Table, taken: Collection[int]) -> None:
        self._utterance, self._table, self._taken = utterance, table, taken
        runs = groupby(range(len(utterance.words)), self._is_left)
        spans = (list(run) for is_left, run in runs if is_left)
        # For each input, the part of a phrase that the model would copy into it.
        self._cores: dict[tuple[Slot, range], range] = {}
        self.phrases = [range(span[0], span[-1] + 1) for span in spans]

    def _is_left(self, index: int) -> bool:
        word = self._utterance.words[index]
        is_own = self._utterance.stems[index] in self._table.topic or word.key in _ASKING_WORDS
        is_ordinal = re.fullmatch(r"\d+(?:st|nd|rd|th)", word.key)
        # "B&B" is a word, though none of its pieces is.
        is_joined = (
            word.key.isalpha()
            and "&" in self._utterance.text[max(word.start - 1, 0) : word.end + 1]
        )
        is_letter = len(word.text) == 1 and word.text.isupper() and word.text not in "AI"
        is_word = (word.is_content and len(word.key) > 1) or is_ordinal or is_joined or is_letter
        return bool(is_word) and index not in self._taken and not is_own

    @property
    def words(self) -> int:
        return sum(map(len, self.phrases))

    @property
    def are_idle(self) -> bool:
        """At most a verb is left, so an input with no candidate was surely left out."""
        utterance = self._utterance
        figures = (at for at, key in enumerate(utterance.keys) if key[0].isdigit())
        return all(at in self._taken for at in figures) and all(
            len(place) == 1
            and _BEFORE_A_VERB.fullmatch(utterance.key(place.start - 1))
            and is_english(utterance.keys[place.start])
            and not utterance.is_proper(place.start)
            for place in self.phrases
        )

    def guesses(
        self,
        slots: Sequence[Slot],
        opinion: Opinion | None,
        others: Mapping[Slot, str],
        asked: Collection[str],
    ) -> dict[Slot, Fill]:
        """What the phrases may say of inputs that have no candidate. Each goes to one input."""
        odds = {
            (slot, place): each
            for slot in slots
            for place, each in self._odds(slot, opinion, others, slot.name in asked).items()
        }
        fills: dict[Slot, Fill] = {}
        used = set()
        for slot, place in sorted(odds, key=lambda pair: -odds[pair]):
            if odds[slot, place] > _SUSPECT and slot not in fills and place not in used:
                fills[slot] = self._fill(slot, place, odds[slot, place] > _MEANT, opinion)
                used.add(place)
        return fills

    def _odds(
        self, slot: Slot, opinion: Opinion | None, others: Mapping[Slot, str], is_asked: bool
    ) -> dict[range, float]:
        utterance = self._utterance
        signs = {place: self._signs(slot, place, is_asked) for place in self.phrases}
        phrases = sorted(signs, key=lambda place: -signs[place])[:_MOST_PHRASES]
        shares = None
        if phrases and opinion and slot.names:
            starts = [
                (place, index)
                for place in phrases
                for index in range(
                    place.start - (utterance.key(place.start - 1) in _PARTICLES), place.stop
                )
            ]
            texts = [utterance.words[index].text for _, index in starts]
            rest = [NOT_GIVEN, *filter(None, [others.get(slot)]), *slot.names[:_MOST_NAMES]]
            shares = opinion.rank(self._table, slot, [*texts, *rest], others)
        if shares is None:
            return {place: _UNRANKED * 3 ** signs[place] for place in phrases}
        copied, leading = dict.fromkeys(phrases, _NEVER_COPIED), dict.fromkeys(phrases, 0.0)
        for (place, index), share in zip(starts, shares, strict=False):
            copied[place] += share
            if share > leading[place] and not (
                index > place.start and utterance.is_proper(index - 1)
            ):
                leading[place], self._cores[slot, place] = share, range(index, place.stop)
        # An everyday word with no sign at all is seldom a value, however readily it is copied.
        return {
            place: share
            * (3 ** signs[place] if signs[place] or not self._is_plain(place) else _EVERYDAY)
            for place, share in copied.items()
        }

    def _is_brief(self, place: range) -> bool:
        return len(self._utterance.words) - len(place) < 4

    def _is_plain(self, place: range) -> bool:
        return all(is_everyday(self._utterance.keys[index]) for index in place)

    def _signs(self, slot: Slot, place: range, is_asked: bool) -> int:
        """How many signs there are that a phrase stands where this input's value would."""
        utterance = self._utterance
        attached = naming(utterance, place, slot, self._taken)
        signs = 5 if attached == LABELLED else 2 if attached == BESIDE else int(attached > 0)
        is_the_reply = is_asked and len(utterance.words) - len(place) < 4
        if slot.kind not in (Kind.NAME, Kind.FLAGS):
            return signs + 2 * is_the_reply
        is_odd = any(utterance.is_proper(i) or not is_english(utterance.keys[i]) for i in place)
        way = heading(utterance, place, ())
        if slot.direction and abs(way) >= 2:
            is_its_way = (way > 0) == (slot.direction == Direction.TO)
            signs += 2 * is_odd if is_its_way else -2 * bool(self._table.rivals[slot])
        is_a_code = _is_a_code(slot, utterance.quote(place))
        # In a terse list, every item is there to give some input.
        is_alone = utterance.before(place).start >= place.start - 1 and not utterance.after(place)
        signs += (
            is_alone
            and utterance.clause[-1] > 1
            and utterance.key(place.start - 1) in {",", *_PARTICLES}
        )
        is_kin = any(slot.index.has_word(utterance.keys[index]) for index in place)
        describes = (
            bool(utterance.after(place)) and utterance.stems[place.stop] in self._table.asked_for
        )
        is_rare = slot.default is not None and not all(
            is_everyday(utterance.keys[i]) for i in place
        )
        return (
            signs
            + (is_odd or is_rare)
            + describes
            + is_kin * (len(place) > 1) * 2
            + 3 * is_a_code
            + 2 * is_the_reply
        )

    def _fill(self, slot: Slot, place: range, is_meant: bool, opinion: Opinion | None) -> Fill:
        """A phrase that may be another word for a listed name is asked about, not refused."""
        if slot.kind not in (Kind.NAME, Kind.FLAGS):
            return Fill(Evidence.UNCLEAR)
        said = self._utterance.quote(core := self._cores.get((slot, place), place))
        is_few = len(slot.names) <= _MOST_NAMES
        name, kinship = opinion.meaning(self._table, slot, said) if opinion and is_few else ("", 0)
        is_a_name = any(map(self._utterance.is_proper, core)) or _is_a_code(slot, said)
        if kinship > _WORTH_OFFERING * (1 + is_a_name):
            return Fill(Evidence.INFERRED, (of_name(slot.field, name),), said)
        value = of_name(slot.field, said)
        is_meant |= len(core) > 1 and all(map(self._utterance.is_proper, core))
        # A small model cannot tell a common noun that is unlisted from one that is a synonym.
        is_named = naming(self._utterance, place, slot, self._taken) >= BESIDE or self._is_brief(
            place
        )
        is_alien = kinship < (_AKIN if is_named else _AKIN / 2 if len(core) == 1 and kinship else 0)
        if is_meant and (is_a_name or is_alien) and not value.codes:
            return Fill(Evidence.UNLISTED, (value,), said)
        return Fill(Evidence.UNCLEAR, (), said)

    def goes_on(self, name: Candidate, opinion: Opinion, others: Mapping[Slot, str]) -> Fill | None:
        """A name that the model takes for the start of a longer one, as in "television stand"."""
        utterance, place = self._utterance, name.place
        following = next((each for each in self.phrases if each.start == place.stop), None)
        if following is None or not utterance.after(place) or name.slot.countries:
            return None
        said = utterance.quote(place)
        options = [
            utterance.quote(range(place.start, following.start + 1)),
            said,
            name.values[0].text,
        ]
        shares = opinion.rank(self._table, name.slot, options, others)
        if shares and shares[0] > _LONGER * sum(shares):
            return Fill(Evidence.INFERRED, name.values, options[0])
        return None

    def listed_with(
        self, candidates: Sequence[Candidate], opinion: Opinion | None, *, shunned: bool = False
    ) -> Fill | None:
        """A phrase that stands in a list with these names, and is none of them.

        What is denied counts only if it is `shunned`, since a denial then puts it on the list.
        """
        utterance = self._utterance
        for place in self.phrases:
            if is_denied(utterance, place, self._taken) and not shunned:
                continue
            for each in candidates:
                if (
                    each.is_firm
                    and (shunned or not each.is_denied)
                    and self._is_an_item(place, each)
                ):
                    is_meant = each.slot.kind == Kind.FLAGS or all(map(utterance.is_proper, place))
                    return self._fill(each.slot, place, is_meant, opinion)
        return None

    def _is_an_item(self, place: range, name: Candidate) -> bool:
        utterance, is_after = self._utterance, name.place.stop <= place.start
        first, second = (name.place, place) if is_after else (place, name.place)
        gap = utterance.joined(range(first.stop, min(second.start, first.stop + 5)))
        if not _LIST_GAP.fullmatch(gap) or second.start - 1 in self._taken:
            return False
        is_proper, is_flag = all(map(utterance.is_proper, place)), name.slot.kind == Kind.FLAGS
        following = utterance.key(place.stop)
        if gap == ",":
            leads_on = utterance.key(place.start - 1) in (",", ":", "with", "to")
            return is_flag and (is_proper or (following in ("and", ",") if is_after else leads_on))
        if not is_after:
            return is_flag or is_proper
        ends = (
            not utterance.after(place)
            or following == "and"
            or utterance.stems[place.stop] in name.slot.header
        )
        return is_proper or (ends and len(place) < 3)


def _is_a_code(slot: Slot, said: str) -> bool:
    """Like one of the names, but for its digits, or a capital letter where they all are."""
    if said.isupper() and len(said) < 4 and all(len(name) < 3 for name in slot.names[:_MOST_NAMES]):
        return (
            said.isalpha()
            and len(said) <= max(map(len, slot.names), default=0) + 1
            and not slot.countries
        )
    return "0" in _shape(said) and _shape(said) in map(_shape, slot.names[:_MOST_NAMES])


def _shape(name: str) -> str:
    return re.sub(r"\d+", "0", name.lower())
