"""The engine is sent tokens, so a reply is continued whatever its template, and can be ranked."""

import json
import re
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..interface import (
    Cancellation,
    ContextFull,
    Job,
    Message,
    OutOfTokens,
    Schema,
    Tokens,
    UnusableSchema,
)
from ..local.ranking import path_probabilities
from ..remote.dialects import Fields
from ..remote.errors import Broken, Refused, printable
from ..remote.gbnf import to_gbnf
from ..remote.model import RemoteModel
from ..remote.request import patched
from ..thoughts import NO_THINKING, OPENINGS, without_thoughts
from .engine import Engine
from .prompts import Prompts

_ONE_TEXT = re.compile(r'start: ("(?:\\.|[^\\"])*")')
_LISTED_TOKENS = 500  # for a ranking; the others share what probability is left
_SURE_BIAS = 1000.0


class GgufModel(RemoteModel):
    """Only tools go through chat completions, where llama.cpp knows each model's format."""

    can_rank = True

    def __init__(
        self, name: str, engine: Engine, *, resume: str, extra_body: Fields | None
    ) -> None:
        super().__init__(engine, resume=resume, extra_body=extra_body)
        self.name, gone = name, Cancellation()
        with engine.explaining():
            settings = engine.call("props", None, gone)
            self._vocabulary = engine.call("models", None, gone)["data"][0]["meta"]["n_vocab"]
            variables = patched({"chat_template_kwargs": NO_THINKING}, self._extra)
            self._prompts = Prompts(engine, variables.get("chat_template_kwargs", {}))
            openings = (self._prompts.pieces(text, gone, controls=True) for text in OPENINGS)
            self._banned = [[each[0][0], False] for each in openings if len(each) == 1]
            self._plain_token = self._prompts.continuation("a", gone)[0]
        self._context = settings["default_generation_settings"]["n_ctx"]
        self.is_remote = settings["total_slots"] > 1
        self.calls_tools = settings.get("chat_template_caps", {}).get("supports_tool_calls", True)

    def count(self, messages: Sequence[Message]) -> int:
        with self._server.explaining():
            return len(self._prompts.tokens(messages, self._own_job().gone))

    def room(self, messages: Sequence[Message]) -> int:
        return self._context - self.count(messages)

    def write(self, messages: Sequence[Message], written: bytes, grammar: str | None) -> Tokens:
        job = self._own_job()
        with self._server.explaining():
            if only := _ONE_TEXT.fullmatch(grammar or ""):
                # Where the grammar leaves no choice, the weights need not be read.
                text = json.loads(only[1])
                job.count(self.count(messages), len(self._prompts.continuation(text, job.gone)))
                yield from self._spelled(text, job.gone)
            elif self.calls_tools and job.tools and job.tool_choice != "none":
                yield from super().write(self._prompts.quoted(messages, job.gone), written, grammar)
            else:
                shape = {"grammar": to_gbnf(grammar)} if grammar else {}
                yield from self._reply(messages, written, shape)

    def write_json(self, messages: Sequence[Message], schema: Schema | None) -> Tokens:
        with self._server.explaining():
            try:
                yield from self._reply(messages, b"", {"json_schema": schema or {"type": "object"}})
            except Refused as refusal:
                if refusal.status is None or refusal.is_about_context:
                    raise
                raise UnusableSchema(printable(refusal.message)) from refusal

    def rank(
        self, messages: Sequence[Message], written: bytes, texts: Sequence[str]
    ) -> list[float]:
        job = self._own_job()
        with self._server.explaining():
            start = self._start(messages, written, job)
            paths = [self._prompts.continuation(text, job.gone) for text in texts]
            if len(start) + max(map(len, paths)) >= self._context:
                raise self._full()
            return path_probabilities(partial(self._logits, job.gone), start, paths)

    def _spelled(self, text: str, gone: Cancellation) -> Iterator[bytes]:
        """A token at a time, as the limit counts them, unless the tokenizer changes the text."""
        pieces = [data for _, data in self._prompts.pieces(text, gone)]
        whole = text.encode(errors="replace")
        if pieces and b"".join(pieces) == b" " + whole:
            pieces[0] = pieces[0][1:]
        yield from filter(None, pieces if b"".join(pieces) == whole else [whole])

    def _start(self, messages: Sequence[Message], written: bytes, job: Job) -> list[int]:
        prompt = self._prompts.tokens(messages, job.gone)
        job.count(len(prompt), 0)
        return prompt + self._prompts.continuation(written.decode(errors="replace"), job.gone)

    def _logits(self, gone: Cancellation, tokens: Sequence[int]) -> NDArray[np.float32]:
        body = {
            "prompt": tokens,
            "n_predict": 1,
            "n_probs": _LISTED_TOKENS,
            # The engine reports nothing on a token that is part of a character. A bias does not
            # change the probabilities that it lists.
            "logit_bias": [[self._plain_token, _SURE_BIAS]],
            "temperature": 0,
            "response_fields": ["completion_probabilities"],
        }
        (step,) = self._server.call("completion", body, gone)["completion_probabilities"]
        listed = {each["id"]: each["logprob"] for each in step["top_logprobs"]}
        left = max(1 - float(np.exp(list(listed.values())).sum()), 1e-6)
        scores = np.full(self._vocabulary, np.log(left / self._vocabulary), np.float32)
        scores[list(listed)] = list(listed.values())
        return scores

    def _reply(self, messages: Sequence[Message], written: bytes, shape: Fields) -> Tokens:
        with closing(self._completed(messages, written, shape, self._own_job())) as pieces:
            yield from (piece.encode() for piece in without_thoughts(pieces))

    def _completed(
        self, messages: Sequence[Message], written: bytes, shape: Fields, job: Job
    ) -> Generator[str, None, None]:
        prompt, counted = self._start(messages, written, job), 0
        if len(prompt) >= self._context:
            raise self._full()
        body = {"temperature": 0, **job.sampling, "logit_bias": self._banned}
        body |= {"n_predict": self._limit or -1, **shape}
        body = patched(body, self._extra) | {"prompt": prompt, "stream": True}
        with self._server.request("completion", body, job.gone) as response:
            for data in filter(None, response.events()):
                if (event := json.loads(data)).get("error"):
                    raise Refused(None, data.decode())
                job.count(0, event["tokens_predicted"] - counted)
                counted = event["tokens_predicted"]
                if event["content"]:
                    yield event["content"]
                if event["stop"]:
                    break
            else:
                raise Broken("the stream ended early")
        if event["stop_type"] == "limit":
            is_full = counted != self._limit and len(prompt) + counted + 1 >= self._context
            raise self._full() if is_full else OutOfTokens(f"{self.name} has reached its limit")

    def _full(self) -> ContextFull:
        return ContextFull(f"the {self._context:,} tokens of {self.name}'s context are full")


def open_gguf(
    name: str, threads: int | None, timeout: float, resume: str, extra_body: Fields | None
) -> GgufModel:
    engine = Engine(Path(name).expanduser(), threads, timeout)
    try:
        return GgufModel(name, engine, resume=resume, extra_body=extra_body)
    except BaseException:
        engine.close()
        raise
