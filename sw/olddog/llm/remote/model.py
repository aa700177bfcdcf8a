"""A model behind an OpenAI-compatible server. Triggers are found here, never by stop strings."""

import copy
import json
import logging
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field, replace
from typing import Self

from olddog_implants.errors import OlddogError

from .. import RESUME_CHOICES
from ..interface import ContextFull, Job, Message, Model, ModelError, OutOfTokens, Schema, Tokens
from ..messages import BYTES_A_TOKEN, estimated_tokens, with_system_as_user
from ..thoughts import UnopenedThoughts, after_unopened_thoughts, without_thoughts
from . import resuming
from .chunks import Completion
from .connections import RETRIES
from .dialects import Fields, dialect_of
from .errors import Broken, Refused, Silent, printable
from .request import Request, checked_extra, patched
from .server import Server
from .wishes import Negotiation

_log = logging.getLogger("olddog.llm")

_UNKNOWN_CONTEXT = 1 << 30
_CONTEXT_SLACK = 2  # tokens: servers differ on whether the last place can be filled
_WHOLE = ("stop", "tool_calls", "function_call", "eos", "eos_token", "end_turn", "stop_sequence")
_CUT_SHORT = ("length", "max_tokens", "model_length")


@dataclass
class _Learned:
    """What the server has shown of itself, for every copy of the model."""

    prefills: bool | None
    refused: dict[str, int] = field(default_factory=dict)
    takes_system: bool = True
    opens_thoughts: bool = False  # in the prompt, so that the reply holds only their closing


class RemoteModel(Model):
    is_remote = True
    calls_tools = True

    def __init__(
        self,
        server: Server,
        model: str | None = None,
        *,
        resume: str = "auto",
        extra_body: Fields | None = None,
    ) -> None:
        if resume not in RESUME_CHOICES:
            raise OlddogError(f"resume is one of {', '.join(RESUME_CHOICES)}, not {resume!r}")
        self._server, self._resume = server, resume
        self._extra = {} if extra_body is None else checked_extra(extra_body)
        card = server.card(model)
        self.name, self._context = card.name, card.context or _UNKNOWN_CONTEXT
        self._dialect = dialect_of(card.owner, card.name)
        is_open = resume == "auto" and self._dialect.may_prefill
        self._learned = _Learned(None if is_open else resume == "prefill")
        self._job: Job | None = None
        self._limit: int | None = None

    def for_job(self, job: Job) -> Self:
        other = copy.copy(self)
        other._job = job
        return other

    def with_limit(self, tokens: int) -> Self:
        other = copy.copy(self)
        other._limit = max(tokens, 1)
        return other

    def failure(self) -> str | None:
        return self._server.failure()

    def close(self) -> None:
        self._server.close()

    def room(self, messages: Sequence[Message]) -> int:
        """An estimate, since the tokenizer is the server's."""
        return self._context - _estimate(self._request(messages))

    def write(self, messages: Sequence[Message], written: bytes, grammar: str | None) -> Tokens:
        so_far = written.decode(errors="replace")
        return self._write(replace(self._request(messages), so_far=so_far, grammar=grammar))

    def write_json(self, messages: Sequence[Message], schema: Schema | None) -> Tokens:
        return self._write(replace(self._request(messages), schema=schema or {"type": "object"}))

    def _request(self, messages: Sequence[Message]) -> Request:
        return Request(messages, self._own_job(), self._limit)

    def _own_job(self) -> Job:
        return self._job or Job()

    def _write(self, request: Request) -> Tokens:
        with self._server.explaining():
            if request.so_far:
                request = replace(request, prefills=self._prefills(request.job))
            with closing(self._unbroken(request)) as received:
                pieces: Iterator[str] = received
                if self._learned.opens_thoughts:
                    pieces = after_unopened_thoughts(pieces)
                pieces = resuming.without_echo(without_thoughts(pieces), request.so_far)
                if request.so_far:
                    pieces = self._joined(pieces, request.so_far)
                yield from self._encoded(pieces)

    def _joined(self, pieces: Iterator[str], so_far: str) -> Iterator[str]:
        for piece in pieces:  # only now is it known whether a prefill was taken
            takes_turns = not self._learned.prefills
            yield resuming.after_a_blank(piece, so_far) if takes_turns else piece
            break
        yield from pieces

    def _encoded(self, pieces: Iterator[str]) -> Tokens:
        has_spoken = False
        try:
            for piece in pieces:
                has_spoken = has_spoken or not piece.isspace()
                yield piece.encode()
        except UnopenedThoughts:
            self._learned.opens_thoughts = True
            raise
        except OutOfTokens:
            if not has_spoken:
                _log.warning(
                    "warning: %s spent all its tokens on thoughts or calls; "
                    "raise --max-tokens, or turn thinking off with --extra-body",
                    self.name,
                )
            raise

    def _prefills(self, job: Job) -> bool:
        """That depends on the model's template, so the model is asked, once."""
        learned = self._learned
        if learned.prefills is None:
            with suppress(Broken):  # turns always work, and the next reply can ask again
                learned.prefills = self._probe(Job(gone=job.gone))
        return bool(learned.prefills)

    def _probe(self, job: Job) -> bool:
        probe = Request(resuming.PROBE, job, resuming.PROBE_TOKENS, resuming.PROBE_PREFILL, True)
        try:
            with ExitStack() as stack:
                pieces = without_thoughts(self._open(probe, stack).pieces())
                return resuming.continues_the_probe(pieces)
        except UnopenedThoughts:
            return False
        except Refused as refusal:
            if refusal.status not in (None, 400, 422, 500):  # a template may have raised
                raise
            return False

    def _unbroken(self, request: Request) -> Generator[str, None, None]:
        """After a break the same request is sent again, and must repeat what it had written.

        A continuation from the middle of a query could turn `1` and `15` into `115`.
        """
        passed, url = "", self._server.url
        for retries_left in range(RETRIES, -1, -1):
            owed = passed
            with ExitStack() as stack:
                completion = self._open(request, stack)
                stack.callback(_count, request, completion)
                try:
                    for piece in completion.pieces():
                        if not (owed.startswith(piece) or piece.startswith(owed)):
                            break
                        piece, owed = piece[len(owed) :], owed[len(piece) :]
                        passed += piece
                        if piece:
                            yield piece
                except (Broken, Silent) as fault:
                    request.job.gone.check()
                    if retries_left:
                        _log.warning("warning: the stream from %s broke; asking again", url)
                        continue
                    if isinstance(fault, Silent):
                        raise
                    raise ModelError(f"the stream from {url} keeps breaking") from fault
            if owed:
                raise ModelError(f"the stream from {url} broke, and then told another story")
            self._check_ending(completion, request)
            request.job.calls += [
                replace(c, arguments=c.arguments or "{}") for c in completion.calls
            ]
            return

    def _open(self, request: Request, stack: ExitStack) -> Completion:
        """Does without what the server refuses."""
        server, learned, wanted = self._server, self._learned, request
        negotiation = Negotiation(learned.refused)
        while True:
            if not learned.takes_system:
                request = replace(request, messages=with_system_as_user(request.messages))
            wished = negotiation.fields(request.wishes(self._dialect))
            body = {"model": self.name, **request.fields(self._dialect), **wished}
            try:
                response = stack.enter_context(
                    server.request("chat/completions", patched(body, self._extra), request.job.gone)
                )
                break
            except Refused as refusal:
                said = refusal.message.lower()
                may_take_turns = request.prefills and self._resume == "auto" and learned.prefills
                if request.limit and _is_about_the_limit(refusal):
                    request = replace(request, limit=None)  # the server's own is lower
                elif refusal.is_about_context:
                    raise
                elif "system role not supported" in said and request.messages[0].role == "system":
                    if len(request.messages) < 2:
                        raise
                    learned.takes_system = False  # Gemma 2's template, under vLLM or SGLang
                elif "prefill" not in said and negotiation.give_way(refusal, self._extra):
                    continue
                elif may_take_turns and ("prefill" in said or refusal.status in (400, 422)):
                    request = replace(request, prefills=False)
                else:
                    raise
        negotiation.settle(server.url)
        if wanted.prefills and not request.prefills:
            learned.prefills = False
        return Completion(response, server.timeout)

    def _check_ending(self, completion: Completion, request: Request) -> None:
        reason, url = str(completion.ending).lower(), self._server.url
        if reason in _WHOLE:
            return
        if reason not in _CUT_SHORT:
            raise ModelError(f"{url} broke off its reply: {printable(reason)}")
        # `length` is also what a server says at the end of its context.
        read, written = completion.counted or (_estimate(request), completion.chunks)
        is_full = read + written + _CONTEXT_SLACK >= self._context
        is_spent = written >= (request.servers_limit or _UNKNOWN_CONTEXT)
        if reason == "model_length" or (is_full and not is_spent):
            raise ContextFull(f"the context of {self.name} at {url} is full")
        raise OutOfTokens(f"{url} has reached its limit of tokens")


def _is_about_the_limit(refusal: Refused) -> bool:
    """vLLM and SGLang refuse a limit that is more than the context has left."""
    said = refusal.message.lower()
    signs = ("output tokens", "the completion", "max_tokens", "max_completion_tokens")
    is_too_much = refusal.is_about_context or "too large" in said
    return is_too_much and any(sign in said for sign in signs)


def _estimate(request: Request) -> int:
    job = request.job
    tools = len(json.dumps(list(job.tools))) // BYTES_A_TOKEN if job.tools else 0
    reply = Message("assistant", request.so_far)
    return estimated_tokens([*request.messages, reply]) + tools


def _count(request: Request, completion: Completion) -> None:
    counts = completion.counted or (_estimate(request), completion.chunks)
    request.job.count(*counts, is_estimate=not completion.counted)
