"""A local model's opinion of a message, read from its odds as it writes the query."""

from collections.abc import Mapping, Sequence

from olddog_implants.schema.terms import NOT_GIVEN

from ...evidence.slots import Kind, Slot, Table
from ...llm.interface import Message, Model
from ...prompting.prompt import RankingPrompt
from ...prompting.styles import field_label

_SHUNNED = (" can't", " cannot", " avoid", " don't", " do not", " must not", " should avoid")
_HELD = (" have", " want", " need", " own", " like", " can ")
_SURELY_SHUNNED, _SURELY_HELD = 0.5, 0.3  # the share of the first kind
_OTHER_BUSINESS = "I asked about {} last week and the staff were rude. Who do I write to?"
_USUAL_ODDS, _MOST_LENIENCY = 1.5, 7.0
_LEAST_PRIOR = 0.005


class Ranking:
    def __init__(
        self, model: Model, prompt: RankingPrompt, conversation: Sequence[Message]
    ) -> None:
        self._model, self._prompt, self._conversation = model, prompt, conversation
        # These questions come first, since they push the prompt out of the model's cache.
        for slot in (slot for table in prompt.styles for slot in table.slots):
            if slot.kind == Kind.FLAGS and slot not in prompt.shunned:
                prompt.shunned[slot] = _are_shunned(model, slot.label)

    def is_lookup(self, table: Table) -> float:
        """A model that is quick to see other business is as quick to doubt a lookup.

        So its odds are raised by how surely it turns down a message that is none.
        """
        leniency = self._prompt.leniency
        if table not in leniency:
            value = next((name for slot in table.slots for name in slot.names), "order")
            doubt = self._odds(table, [Message("user", _OTHER_BUSINESS.format(value))])
            leniency[table] = min(max(_USUAL_ODDS / doubt, 1), _MOST_LENIENCY)
        odds = self._odds(table, self._conversation) * leniency[table]
        return odds / (1 + odds)

    def _odds(self, table: Table, conversation: Sequence[Message]) -> float:
        prompt = self._prompt
        opening = prompt.styles[table].spelled("⟦")
        (share,) = self._model.rank(prompt.messages(table, conversation), b"", [opening])
        return max(share, 1e-6) / max(1 - share, 1e-6)

    def rank(
        self, table: Table, slot: Slot, options: Sequence[str], others: Mapping[Slot, str]
    ) -> list[float]:
        style, at = self._prompt.styles[table], table.slots.index(slot)
        terms = "".join(
            f"{field_label(s.field)}{others.get(s, NOT_GIVEN)}; " for s in table.slots[:at]
        )
        start = style.escaped(style.lead + terms + field_label(slot.field).rstrip())
        written = style.spelled("⟦") + start
        end = ";" if slot is not table.slots[-1] else style.spelled("⟧")
        messages = self._prompt.messages(table, self._conversation)
        return self._shares(messages, written, list(map(style.escaped, options)), end)

    def meaning(self, table: Table, slot: Slot, phrase: str) -> tuple[str, float]:
        names = [name for name in slot.names if not slot.default or name != slot.default.text]
        if not names:
            return "", 0
        # It follows the conversation, so that the model's cache of that stays whole.
        listing = [
            Message("assistant", "OK."),
            Message("user", f"{slot.label}: {', '.join(names)}"),
        ]
        messages = self._prompt.messages(table, [*self._conversation, *listing])
        own, usual = (
            self._shares(messages, f"“{text}” means", names, "") for text in (phrase, "other")
        )
        gains = [share / (prior + _LEAST_PRIOR) for share, prior in zip(own, usual, strict=True)]
        return max(zip(names, gains, strict=True), key=lambda pair: pair[1])

    def _shares(
        self, messages: Sequence[Message], written: str, options: Sequence[str], end: str
    ) -> list[float]:
        """A word counts in either letter case, unless that spelling is another option's own."""
        owners = {
            spelling(text): at
            for spelling in (str.title, str.lower, str)
            for at, text in reversed(list(enumerate(options)))
        }
        found = self._model.rank(
            messages, written.encode(errors="replace"), [f" {text}{end}" for text in owners]
        )
        shares = [0.0] * len(options)
        for owner, share in zip(owners.values(), found, strict=True):
            shares[owner] += share
        return shares

    def are_shunned(self, table: Table, slot: Slot) -> bool | None:
        return self._prompt.shunned[slot]


def _are_shunned(model: Model, label: str) -> bool | None:
    start = f"My list of {label} is a list of things that I".encode()
    shares = model.rank([Message("user", "Complete the sentence.")], start, [*_SHUNNED, *_HELD])
    if not any(shares):
        return None
    share = sum(shares[: len(_SHUNNED)]) / sum(shares)
    return True if share > _SURELY_SHUNNED else False if share < _SURELY_HELD else None
