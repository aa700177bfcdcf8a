"""One OpenAI-compatible server: its address, its key and its list of models."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from olddog_implants.errors import OlddogError

from ..interface import Cancellation, ModelError
from .connections import Connections, Response
from .errors import KEY_VARIABLE, Refused, ServerFault, explained

_ACCOUNT_HEADERS = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}


@dataclass(frozen=True)
class Card:
    name: str
    owner: str | None = None
    context: int | None = None


class Server:
    def __init__(self, url: str, timeout: float, *, own_key: str | None = None) -> None:
        """`own_key` is that of a server which olddog has started."""
        self.url, self.timeout = url, timeout
        headers = {"Authorization": f"Bearer {own_key}"} if own_key else _headers_for(url)
        self._connections = Connections(url, headers, timeout, own=bool(own_key))

    def close(self) -> None:
        self._connections.close()

    def failure(self) -> str | None:
        return None

    def request(
        self, path: str, body: object, gone: Cancellation
    ) -> AbstractContextManager[Response]:
        base, mark, query = self.url.partition("?")
        return self._connections.request(f"{base.rstrip('/')}/{path}{mark}{query}", body, gone)

    def call(self, path: str, body: object, gone: Cancellation) -> Any:
        with self.request(path, body, gone) as response:
            return json.loads(response.text())

    @contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            yield
        except ServerFault as fault:
            raise explained(fault, self.url, self.timeout) from fault

    def card(self, model: str | None) -> Card:
        """The model's entry in the server's list, which some hosted APIs do not offer."""
        with self.explaining():
            try:
                listed = self.call("models", None, Cancellation())
                # Together's list has no object round it, and Ollama's is null when it is empty.
                entries = listed if isinstance(listed, list) else listed["data"] or []
                cards = list(map(_card, entries))
            except Refused as refusal:
                if model is None or refusal.status not in (403, 404, 405):
                    raise
                return Card(model, "openai" if _is_openai(self.url) else None)
            except (AttributeError, KeyError, TypeError, ValueError):
                raise ModelError(f"{self.url} is not the base URL of an OpenAI-style API") from None
        names = [card.name for card in cards]
        if model is None and len(cards) != 1:
            offered = ", ".join(map(repr, names[:8])) + (", …" if names[8:] else "")
            raise OlddogError(f"{self.url} has {len(cards)} models; add --model NAME ({offered})")
        if model is None or model in names:
            return cards[names.index(model) if model else 0]
        # Servers take aliases that they do not list.
        owners = {"openai"} if _is_openai(self.url) else {card.owner for card in cards}
        return Card(model, owners.pop() if len(owners) == 1 else None)


def _card(entry: Mapping[str, Any]) -> Card:
    meta = entry.get("meta")
    size = meta.get("n_ctx") if isinstance(meta, dict) else entry.get("max_model_len")
    context = size if isinstance(size, int) and size > 0 else None
    return Card(str(entry["id"]), str(entry.get("owned_by")), context)


def _is_openai(url: str) -> bool:
    parts = urlsplit(url)
    return (parts.scheme, parts.hostname) == ("https", "api.openai.com")


def _headers_for(url: str) -> dict[str, str]:
    """OpenAI's key and account go to OpenAI alone."""
    try:
        parts = urlsplit(url)
        is_usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_usable = False
    if not is_usable or not url.isprintable():
        raise OlddogError(f"{url!r} is not a URL such as http://127.0.0.1:8080/v1")
    if "@" in parts.netloc:
        raise OlddogError(f"keep the server's key out of its URL: set {KEY_VARIABLE}")
    openais = os.environ if _is_openai(url) else {}
    key = os.environ.get(KEY_VARIABLE) or openais.get("OPENAI_API_KEY") or "none"
    if not (key.isascii() and key.strip().isprintable()):
        raise OlddogError("the server's key must be plain ASCII")
    account = {
        header: openais[name] for header, name in _ACCOUNT_HEADERS.items() if name in openais
    }
    return {"Authorization": f"Bearer {key.strip()}", **account}
