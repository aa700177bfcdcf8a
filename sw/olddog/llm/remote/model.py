"""A model behind an OpenAI-compatible server. Triggers are found here, never by stop strings."""

import copy
import logging
import os
import re
import time
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing
from typing import Any
from urllib.parse import urlsplit

import openai

from olddog_implants.errors import OlddogError

from .. import DEFAULT_TIMEOUT, RESUME_CHOICES
from ..interface import ContextFull, Message, Model, ModelError
from .dialects import dialect_of
from .errors import KEY_VARIABLE, explained, is_context_error
from .gbnf import to_gbnf

_log = logging.getLogger("olddog.llm")

_RETRIES = 2
_BYTES_A_TOKEN = 3
_UNKNOWN_CONTEXT = 1 << 30
_GO_ON = "(The answer that ends your message is from the table. Go on, and do not repeat it.)"


class _Dropped(Exception):
    """A stream ended before its reply did."""


class RemoteModel(Model):
    is_remote = True

    def __init__(
        self,
        url: str,
        model: str | None = None,
        *,
        resume: str = "auto",
        timeout: float = DEFAULT_TIMEOUT,
    ) -> None:
        if resume not in RESUME_CHOICES:
            raise OlddogError(f"resume is one of {', '.join(RESUME_CHOICES)}, not {resume!r}")
        key = _key_for(url)
        self._url, self._timeout, self._resume = url, timeout, resume
        self._client = openai.OpenAI(
            base_url=url, api_key=key, timeout=timeout, max_retries=_RETRIES
        )
        if not _is_openai(url):
            # The client takes these from the environment, and would send them to any server.
            self._client.organization = self._client.project = None
        card = self._card(model)
        self.name = str(card["id"])
        self._dialect = dialect_of(card.get("owned_by"))
        self._context = _context_of(card)
        self._sampling: Mapping[str, float] = {}
        self._refused: set[str] = set()  # what the server has turned down, for all copies

    def with_sampling(self, sampling: Mapping[str, float]) -> "RemoteModel":
        """The same model with `temperature` and its like. Otherwise decoding is greedy."""
        other = copy.copy(self)
        other._sampling = sampling
        return other

    def close(self) -> None:
        self._client.close()

    def room(self, messages: Sequence[Message]) -> int:
        """An estimate, since the tokenizer is the server's."""
        size = sum(len(message.content.encode(errors="replace")) for message in messages)
        return self._context - size // _BYTES_A_TOKEN

    def write(
        self, messages: Sequence[Message], written: bytes, grammar: str | None
    ) -> Generator[bytes, None, None]:
        so_far = written.decode(errors="replace")
        try:
            with closing(self._unbroken(messages, so_far, grammar)) as pieces:
                for index, piece in enumerate(_without_echo(pieces, so_far)):
                    joint = so_far[-1:] + piece[0]
                    if index == 0 and self._takes_turns and re.fullmatch(r"\S\w", joint):
                        piece = f" {piece}"  # a new turn starts with no blank
                    yield piece.encode(errors="replace")
        except openai.APIError as error:
            raise explained(error, self._url, self._timeout) from error

    @property
    def _takes_turns(self) -> bool:
        if self._resume == "auto":
            return not self._dialect.prefills or "prefill" in self._refused
        return self._resume == "turn"

    def _card(self, model: str | None) -> dict[str, Any]:
        """The model's entry in the server's list, which some hosted APIs do not offer."""
        try:
            cards = [card.to_dict(warnings=False) for card in self._client.models.list().data]
            names = [str(card["id"]) for card in cards]
        except openai.APIError as error:
            if model is None or getattr(error, "status_code", None) not in (403, 404, 405):
                raise explained(error, self._url, self._timeout) from error
            return {"id": model}
        except (AttributeError, KeyError, TypeError, ValueError):
            raise ModelError(f"{self._url} is not the base URL of an OpenAI-style API") from None
        if model is None and len(cards) != 1:
            offered = ", ".join(map(repr, names[:8])) + (", …" if names[8:] else "")
            raise OlddogError(f"{self._url} has {len(cards)} models; add --model NAME ({offered})")
        if model is None or model in names:
            return cards[names.index(model) if model else 0]
        # Servers take aliases that they do not list.
        owners = {str(card.get("owned_by")) for card in cards}
        return {"id": model, "owned_by": owners.pop() if len(owners) == 1 else None}

    def _unbroken(
        self, messages: Sequence[Message], so_far: str, grammar: str | None
    ) -> Generator[str, None, None]:
        """After a break the same request is sent again, and must repeat what it had written.

        A continuation from the middle of a query could turn `1` and `15` into `115`.
        """
        passed = ""
        for retries_left in range(_RETRIES, -1, -1):
            owed = passed
            with self._request(messages, so_far, grammar) as stream:
                try:
                    for piece in self._pieces(stream):
                        if not (owed.startswith(piece) or piece.startswith(owed)):
                            break
                        piece, owed = piece[len(owed) :], owed[len(piece) :]
                        passed += piece
                        if piece:
                            yield piece
                except (openai.APIConnectionError, _Dropped) as error:
                    if retries_left:
                        _log.warning("warning: the stream from %s broke; asking again", self._url)
                        continue
                    if isinstance(error, openai.APITimeoutError):
                        raise
                    raise ModelError(f"the stream from {self._url} keeps breaking") from error
            if owed:
                raise ModelError(f"the stream from {self._url} broke, and then told another story")
            return

    def _request(
        self, messages: Sequence[Message], so_far: str, grammar: str | None
    ) -> openai.Stream[Any]:
        """Does without what the server refuses, and remembers that once it has helped."""
        dropped = set(self._refused)
        while True:
            turn = self._takes_turns or "prefill" in dropped
            fields: dict[str, object] = {} if "temperature" in dropped else {"temperature": 0}
            fields |= self._sampling
            sent = list(messages)
            if so_far:
                sent.append(Message("assistant", so_far))
                sent += [Message("user", _GO_ON)] if turn else []
                fields |= {} if turn else self._dialect.prefill_fields
            if grammar and self._dialect.grammar_field and "grammar" not in dropped:
                fields |= self._dialect.grammar_fields(to_gbnf(grammar))
            plain: Any = [{"role": each.role, "content": _valid(each.content)} for each in sent]
            try:
                stream = self._client.chat.completions.create(
                    model=self.name, messages=plain, stream=True, extra_body=fields
                )
            except openai.APIStatusError as error:
                may_prefill = bool(so_far) and not turn and self._resume == "auto"
                culprit = _culprit(error, may_prefill)
                if culprit is None or culprit in dropped:
                    raise
                dropped.add(culprit)
                continue
            for culprit in dropped - self._refused:
                _log.warning("warning: %s refuses a %s; doing without", self._url, culprit)
                self._refused.add(culprit)
            return stream

    def _pieces(self, stream: openai.Stream[Any]) -> Iterator[str]:
        heard = time.monotonic()
        try:
            for chunk in stream:
                choice = (getattr(chunk, "choices", None) or [None])[0]
                delta = getattr(choice, "delta", None)
                if text := getattr(delta, "content", None) or getattr(delta, "refusal", None):
                    yield _valid(text)
                if ending := getattr(choice, "finish_reason", None):
                    return self._check_ending(ending)
                if text or any(getattr(delta, k, None) for k in ("reasoning", "reasoning_content")):
                    heard = time.monotonic()
                elif time.monotonic() - heard > self._timeout:
                    raise openai.APITimeoutError(stream.response.request)
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            # Half an event, or one that is no chunk.
            raise _Dropped from error
        raise _Dropped

    def _check_ending(self, reason: str) -> None:
        if reason == "length":
            raise ContextFull(f"{self._url} has reached its limit of tokens")
        if reason in ("abort", "content_filter", "error"):
            raise ModelError(f"{self._url} broke off its reply: {reason}")


def _culprit(error: openai.APIStatusError, may_prefill: bool) -> str | None:
    """The part of a request that a refusal is about. Older llama.cpp refuses with a 500."""
    said = str(error.body).lower()
    if error.status_code not in (400, 422, 500) or is_context_error(error):
        return None
    for part in ("temperature", "grammar"):
        if part in said:
            return part
    return "prefill" if may_prefill and (error.status_code != 500 or "prefill" in said) else None


def _without_echo(pieces: Iterator[str], prefill: str) -> Iterator[str]:
    """Some servers, and some models in a new turn, start with a copy of the text so far."""
    echo = prefill.strip()
    held: list[str] = []
    for piece in pieces if echo else ():
        held.append(piece)
        text = "".join(held).lstrip()
        if text.startswith(echo):
            rest = text[len(echo) :].removeprefix(prefill[len(prefill.rstrip()) :])
            held = [rest] if rest else []
            break
        if not echo.startswith(text):
            break
    yield from held
    yield from pieces


def _valid(text: str) -> str:
    """JSON can hold half of a surrogate pair, and UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def _is_openai(url: str) -> bool:
    parts = urlsplit(url)
    return (parts.scheme, parts.hostname) == ("https", "api.openai.com")


def _key_for(url: str) -> str:
    """OpenAI's key goes to OpenAI alone."""
    try:
        parts = urlsplit(url)
        is_usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_usable = False
    if not is_usable or not url.isprintable():
        raise OlddogError(f"{url!r} is not a URL such as http://127.0.0.1:8080/v1")
    if "@" in parts.netloc:
        raise OlddogError(f"keep the server's key out of its URL: set {KEY_VARIABLE}")
    is_openai = _is_openai(url)
    key = os.environ.get(KEY_VARIABLE) or (is_openai and os.environ.get("OPENAI_API_KEY")) or "none"
    if not (key.isascii() and key.strip().isprintable()):
        raise OlddogError("the server's key must be plain ASCII")
    return key.strip()


def _context_of(card: Mapping[str, Any]) -> int:
    meta = card.get("meta")
    context = meta.get("n_ctx") if isinstance(meta, dict) else card.get("max_model_len")
    return context if isinstance(context, int) and context > 0 else _UNKNOWN_CONTEXT
