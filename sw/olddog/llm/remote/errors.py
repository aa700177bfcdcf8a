"""What can go wrong with a model's server, in one line each."""

import json
from contextlib import suppress

from olddog_implants.errors import OlddogError

from ..checkpoint.files import first_line
from ..interface import ContextFull, ModelError

KEY_VARIABLE = "OLDDOG_LLM_KEY"

_CONTEXT_SIGNS = (
    "exceed_context_size",  # llama.cpp
    "context size has been exceeded",
    "context_length_exceeded",  # OpenAI
    "context length",  # vLLM, SGLang and Ollama
    "maximum model length",  # vLLM's engine
    "maximum allowed length",  # SGLang's scheduler
)


class ServerFault(Exception):
    may_pass = True


class Silent(ServerFault):
    pass


class Broken(ServerFault):
    """There is no connection, or a stream ended before its reply did."""


class Refused(ServerFault):
    """An error that the server has worded. One that comes inside a stream has no `status`."""

    def __init__(self, status: int | None, body: str, pause: float | None = None) -> None:
        self.status, self.pause, self._body = status, pause, body.lower()
        self.message, self.parameter = body, ""
        with suppress(AttributeError, ValueError):
            error = (whole := json.loads(body)).get("error") or whole
            self.message = str(error if isinstance(error, str) else error.get("message") or body)
            self.parameter = str(error.get("param") or "")
        # Waiting adds nothing to an account, nor to a context.
        is_final = self.is_about_quota or self.is_about_context
        self.may_pass = not is_final and (status in (408, 409, 429) or (status or 0) >= 500)

    @property
    def is_about_context(self) -> bool:
        return any(sign in self._body for sign in _CONTEXT_SIGNS)

    @property
    def is_about_quota(self) -> bool:
        return "insufficient_quota" in self._body


def printable(text: str) -> str:
    """A server's words reach a terminal."""
    return "".join(filter(str.isprintable, first_line(Exception(text or "no cause is given"))))


def explained(fault: ServerFault, url: str, timeout: float) -> OlddogError:
    if isinstance(fault, Silent):
        return ModelError(f"{url} wrote nothing for {timeout:g} s (--timeout)", 504)
    if not isinstance(fault, Refused):
        root: BaseException = fault
        while root.__cause__:
            root = root.__cause__
        return ModelError(f"cannot reach {url}: {printable(str(root))}")
    status, cause = fault.status, printable(fault.message)
    if fault.is_about_context:
        return ContextFull(f"{url}: {cause}")
    if fault.is_about_quota:
        # A 429 would have the proxy's own clients try again.
        return ModelError(f"the account at {url} has used up its quota: {cause}", 402)
    if status is None:
        return ModelError(f"{url} failed in the middle of a reply: {cause}")
    if status == 401:
        # Its own message may quote a part of the key.
        return ModelError(f"{url} wants another key (HTTP 401): set {KEY_VARIABLE}")
    hint = "; a base URL mostly ends in /v1" if status == 404 and "/v1" not in url else ""
    return ModelError(f"{url} answered HTTP {status}: {cause}{hint}", 429 if status == 429 else 502)
