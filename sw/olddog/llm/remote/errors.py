"""What can go wrong with a model's server, in one line each."""

import openai

from olddog_implants.errors import OlddogError

from ..checkpoint.files import first_line
from ..interface import ContextFull, ModelError

KEY_VARIABLE = "OLDDOG_LLM_KEY"

_CONTEXT_SIGNS = ("exceed_context_size", "context_length_exceeded", "context length")


def is_context_error(error: openai.APIError) -> bool:
    return any(sign in str(error.body) for sign in _CONTEXT_SIGNS)


def explained(error: openai.APIError, url: str, timeout: float) -> OlddogError:
    said = error.body.get("message") if isinstance(error.body, dict) else None
    # A server's words reach a terminal.
    cause = "".join(filter(str.isprintable, first_line(Exception(said or error.message))))
    if is_context_error(error):
        return ContextFull(f"{url}: {cause}")
    if isinstance(error, openai.APITimeoutError):
        return ModelError(f"{url} wrote nothing for {timeout:g} s (--timeout)", 504)
    if isinstance(error, openai.APIConnectionError):
        return ModelError(f"cannot reach {url}: {first_line(error.__cause__ or error)}")
    if isinstance(error, openai.AuthenticationError):
        # Its own message may quote a part of the key.
        return ModelError(f"{url} wants another key (HTTP 401): set {KEY_VARIABLE}")
    if isinstance(error, openai.APIStatusError):
        status = error.status_code
        hint = "; a base URL mostly ends in /v1" if status == 404 and "/v1" not in url else ""
        message = f"{url} answered HTTP {status}: {cause}{hint}"
        return ModelError(message, 429 if status == 429 else 502)
    return ModelError(f"{url} failed in the middle of a reply: {cause}")
