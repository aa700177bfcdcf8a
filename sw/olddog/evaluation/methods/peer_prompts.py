"""What the model is sent by the methods that use no socket."""

import datetime
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...evidence.slots import Kind, Table
from ...evidence.wording import in_words, listed
from ...llm.interface import Message
from ...prompting.example_addresses import random_addresses
from ...prompting.few_shot import Exchange, examples, values_in
from ...prompting.prompt import Prompt
from ...prompting.styles import Query
from .hints import choices_in, hint
from .table_in_prompt import retrieved

_DAY_OF_EXAMPLES = datetime.date(2025, 1, 1)  # they name no day relative to it
_TRIES = 100


class PeerPrompt:
    """The socket's own examples. Unless the peer `may_ask_back`, also the socket's own hint."""

    def __init__(
        self, taught: Prompt, table: Table, *, may_ask_back: bool, retrieves: bool = False
    ) -> None:
        self._table, self._may_ask_back, self._retrieves = table, may_ask_back, retrieves
        self._prompt = replace(taught, examples=())
        conversations = examples(taught.style, None)
        if may_ask_back:
            self._prompt = self._prompt.with_system("If an input is not given, ask for it.")
            # A small model leans to its last example, which should be a plain answer.
            conversations[-1:-1] = self._asking_back()
        for conversation in conversations:
            turns: list[Message] = []
            for count, (_, reply) in enumerate(conversation, 1):
                texts = [text for text, _ in conversation[:count]]
                turns += [self.question(texts, _DAY_OF_EXAMPLES), *reply]
            self._prompt = self._prompt.with_example(turns)

    def messages(self, conversation: Sequence[Message]) -> list[Message]:
        return self._prompt.messages(conversation)

    def question(self, texts: Sequence[str], today: datetime.date) -> Message:
        """The last of the user's `texts`, with what is put below it."""
        if self._may_ask_back:
            content = texts[-1] + hint(self._table, texts, today)
        else:
            content = self._prompt.question(texts[-1], texts[:-1]).content
        if self._retrieves:
            rows = retrieved(self._table, choices_in(self._table, texts, today))
            content = "\n".join([content, "Rows:", *(rows or ["(none match)"])])
        return Message("user", content)

    def _asking_back(self) -> Iterator[list[Exchange]]:
        implant, slots = self._table.implant, self._table.slots
        address = next(random_addresses(implant, random.Random(0), _TRIES), None)
        wanted = next((s for s in slots[::-1] if s.kind != Kind.FLAGS and not s.default), None)
        if address is None or wanted is None:
            return
        said = {slot: in_words(slot.field, slot.field.extract(address)) for slot in slots}
        given = listed([f"{slot.name} {said[slot]}" for slot in slots if slot is not wanted])
        word, outputs = implant.lookup(address), implant.schema.outputs
        query = Query({slot.field: values_in(slot.field, address) for slot in slots}, address)
        answer = listed([f"the {f.name} is {in_words(f, f.extract(word))}" for f in outputs])
        yield [
            (
                f"What is the {outputs[0].name}{f' for {given}' if given else ''}?",
                [Message("assistant", f"What is the {wanted.label}?")],
            ),
            (
                f"The {wanted.label} is {said[wanted]}.",
                self._prompt.style.reply("", query, f"T{answer[1:]}."),
            ),
        ]
