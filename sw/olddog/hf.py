"""The socket as a logits processor for Hugging Face transformers."""

import math
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from olddog_hw.language.microcode import ANSWERING
from olddog_implants.errors import OlddogError
from olddog_implants.support.extras import require
from olddog_sim.multiplexer import OPERATORS
from olddog_sim.reference.glyphs import LINE_ENDS
from olddog_sim.reference.lines import SEPARATORS
from olddog_sim.reference.trigger import fault_in

from .chat.explain import Answer
from .chat.turn import Turn, outcome_of, overall
from .llm.messages import as_dicts, takes_system, with_system_as_user
from .prompting.prompt import Prompt
from .prompting.styles import open_style
from .runtime.socket import Socket
from .runtime.spans import Span, merged
from .runtime.state import check_state

require("the logits processor", "transformers", ("rapidfuzz", "torch", "transformers"))

import_module("olddog.llm.checkpoint.hub")  # before transformers loads the hub's client

from transformers import LogitsProcessor  # noqa: E402

from .llm.checkpoint.files import Checkpoint  # noqa: E402
from .llm.checkpoint.tokenizer import Tokenizer  # noqa: E402

__all__ = ["SocketProcessor", "messages_for"]

# These two only pick the tokens worth trying on the device, which has the last word.
_RELATION = re.compile(r"(?:⟧|⟩|\]|>)[ \t`*]*(?:%b)\Z".encode() % b"|".join(OPERATORS))
_MARK = re.compile(r"(?:✨|==>)\Z".encode())
_ANSWERING = re.compile("|".join(form.mnemonic for form in ANSWERING).encode())
_OPERATOR_ENDS = bytes(operator[-1] for operator in (*OPERATORS, "✨".encode()))
_SEPARATORS = SEPARATORS + b";" + LINE_ENDS


def messages_for(
    socket: Socket, text: str, *, style: str = "named", tokenizer: Any = None
) -> list[dict[str, str]]:
    """A user's text after the prompt that teaches the first implant, for `apply_chat_template`.

    If the `tokenizer`'s template has no system role, the system text opens the first message.
    """
    if not socket.implants:
        raise OlddogError("a prompt needs an implant")
    check_state(socket)
    prompt = Prompt.teaching(
        open_style(style, socket.implants[0], ascii=socket.ascii), socket.state
    )
    messages = prompt.messages([prompt.question(text, state=socket.state is not None)])
    fits = tokenizer is None or takes_system(
        lambda sample: tokenizer.apply_chat_template(as_dicts(sample), tokenize=False)
    )
    return as_dicts(messages if fits else with_system_as_user(messages))


class _Vocabulary:
    def __init__(self, tokenizer: Any) -> None:
        with tempfile.TemporaryDirectory() as folder:
            tokenizer.save_pretrained(folder)
            checkpoint = Checkpoint(tokenizer.name_or_path or "the tokenizer", Path(folder))
            self.tokenizer = Tokenizer(checkpoint, 1 + max(tokenizer.get_vocab().values()))
        # For each way to begin that could end in a trigger, the tokens that go on after it.
        self.past_operator: dict[bytes, list[int]] = defaultdict(list)
        self.past_separator: dict[bytes, list[int]] = defaultdict(list)
        self._ids = {data: token for token, data in enumerate(self.tokenizer.tokens) if data}
        for token, data in enumerate(self.tokenizer.tokens):
            for end, byte in enumerate(data[:-1], 1):
                if byte in _OPERATOR_ENDS:
                    self.past_operator[data[:end]].append(token)
                elif byte in _SEPARATORS:
                    self.past_separator[data[:end]].append(token)
            if not data:
                # The end of a reply ends its line, and is too late for an answer.
                self.past_separator[b"\n"].append(token)

    def bytes_of(self, token: int) -> bytes:
        """None for a control token, or for one of a model's spare rows."""
        return self.tokenizer.tokens[token] if token < len(self.tokenizer.tokens) else b""

    def first_token(self, data: bytes) -> int:
        return next(self._ids[data[:n]] for n in range(len(data), 0, -1) if data[:n] in self._ids)


class _Row:
    def __init__(self, socket: Socket, vocabulary: _Vocabulary) -> None:
        self.owed: list[int] = []
        self._socket = socket
        self._vocabulary = vocabulary
        self._runs = [bytearray()]  # the model's text and forced answers, by turns
        self._line = b""
        self._is_cut = False

    def take(self, token: int) -> None:
        data = self._vocabulary.bytes_of(token)
        if self.owed and token == self.owed[0]:
            del self.owed[0]
        elif self.owed and data:
            raise OlddogError("a forced token was overruled: put the SocketProcessor last")
        elif self.owed or self._is_cut:
            # A stopping rule has ended this row, and the rest is padding.
            self.owed, self._is_cut = [], True
        elif data:
            self._feed(data)

    def _feed(self, data: bytes) -> None:
        reply = self._socket.feed(data)
        if reply.taken < len(data):
            raise OlddogError("a token ran past a trigger: put the SocketProcessor last")
        self._runs[-1] += data
        self._line = re.split(rb"[\r\n]", self._line + data + reply.forced)[-1]
        if reply.forced:
            self._runs += [bytearray(reply.forced), bytearray()]
            self.owed = self._vocabulary.tokenizer.encode_bytes(reply.forced)

    def overruns(self) -> Iterator[tuple[list[int], int]]:
        """Tokens that would run past a trigger, each group with a token that does not.

        The driver drops such a token's tail, but `generate` cannot take a token back.
        """
        saved = None
        for start, tokens in self._suspects():
            saved = saved or self._socket.save()
            reply = self._socket.feed(start)
            self._socket.restore(saved)
            if reply.forced and reply.taken == len(start):
                yield tokens, self._vocabulary.first_token(start)

    def _suspects(self) -> Iterator[tuple[bytes, list[int]]]:
        microcode = self._socket.microcode
        tail = re.sub(rb"[ \t`*]+", b" ", self._line)[-8:]
        for start, tokens in self._vocabulary.past_operator.items():
            if _RELATION.search(tail + start) or (microcode and _MARK.search(tail + start)):
                yield start, tokens
        answering = microcode and _ANSWERING.search(self._line.lstrip(_SEPARATORS)[:9])
        for start, tokens in self._vocabulary.past_separator.items() if microcode else ():
            if answering or _ANSWERING.search(tail + start):
                yield start, tokens

    def turn(self) -> Turn:
        runs = enumerate(run.decode(errors="replace") for run in self._runs)
        spans = merged(Span(text, forced=index % 2 == 1) for index, text in runs if text)
        answers = tuple(Answer(span.text.strip()) for span in spans if span.forced)
        outcome = overall(outcome_of(fault_in(answer.text)) for answer in answers)
        return Turn(spans, answers, "tokens" if self.owed or self._is_cut else None, outcome)


class SocketProcessor(LogitsProcessor):  # type: ignore[misc]
    """Forces the socket's answers in one call of `generate`, greedy or sampled.

    Each row of the batch has a conversation of its own on the socket's device.
    """

    def __init__(self, socket: Socket, tokenizer: Any) -> None:
        self._socket = socket
        self._vocabulary = _Vocabulary(tokenizer)
        self._rows: list[_Row] = []
        self._seen: Any = None

    def __call__(self, input_ids: Any, scores: Any) -> Any:
        self._catch_up(input_ids, step=True)
        scores = scores.clone()
        for row, choices in zip(self._rows, scores, strict=True):
            if row.owed:
                choices[:] = -math.inf
                choices[row.owed[0]] = 0
                continue
            for tokens, shorter in row.overruns():
                known = [token for token in tokens if token < len(choices)]
                choices[shorter] = choices[[shorter, *known]].max()
                choices[known] = -math.inf
        return scores

    def turns(self, sequences: Any) -> list[Turn]:
        """Each row's reply, given what `generate` returned. The processor can then be used again.

        An answer that `max_new_tokens` cut short is whole here, though not in `sequences`.
        """
        if self._seen is None:
            raise OlddogError("call generate() with this processor before turns()")
        self._catch_up(getattr(sequences, "sequences", sequences), step=False)
        rows, self._rows, self._seen = self._rows, [], None
        return [row.turn() for row in rows]

    def _catch_up(self, ids: Any, *, step: bool) -> None:
        if self._seen is None:
            self._rows = [_Row(self._socket.conversation(), self._vocabulary) for _ in ids]
        else:
            known = self._seen.shape[1]
            grew = ids.shape[1] - known
            if not ids[:, :known].equal(self._seen) or (step and grew != 1):
                raise OlddogError(
                    "the rows are not those of the last step: call turns() between two calls of "
                    "generate(), and use neither beam search nor assisted decoding"
                )
            for row, tokens in zip(self._rows, ids[:, known:].tolist(), strict=True):
                for token in tokens:
                    row.take(token)
        self._seen = ids.clone()
