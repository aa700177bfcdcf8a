"""Exact knowledge for language models, with no training (docs/reference/python.md)."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from olddog_implants.errors import OlddogError, QueryError
    from olddog_implants.implant import Implant
    from olddog_implants.loading import compile
    from olddog_sim.device import DeviceError, Reply

    from .chat.chat import Chat
    from .chat.explain import Answer
    from .chat.turn import Turn
    from .runtime.socket import Socket
    from .runtime.spans import Span

__all__ = [
    "Answer",
    "Chat",
    "DeviceError",
    "Implant",
    "OlddogError",
    "QueryError",
    "Reply",
    "Socket",
    "Span",
    "Turn",
    "compile",
]

# Imported on first use, so that a command pays only for what it needs.
_HOMES = {
    "Answer": "olddog.chat.explain",
    "Chat": "olddog.chat.chat",
    "DeviceError": "olddog_sim.device",
    "Implant": "olddog_implants.implant",
    "OlddogError": "olddog_implants.errors",
    "QueryError": "olddog_implants.errors",
    "Reply": "olddog_sim.device",
    "Socket": "olddog.runtime.socket",
    "Span": "olddog.runtime.spans",
    "Turn": "olddog.chat.turn",
    "compile": "olddog_implants.loading",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'olddog' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
