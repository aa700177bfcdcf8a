"""`olddog demo shipping`. Only the customer's lines are fixed."""

import sys
from dataclasses import replace
from typing import NamedTuple

from ..chat.chat import Chat
from ..chat.setup import ChatOptions
from ..chat.turn import Turn
from ..evidence.decision import Outcome
from ..llm.interface import Model
from ..runtime.socket import Socket
from ..terminal.chat import inert, show_reply
from .banner import print_setting


class Line(NamedTuple):
    """What the customer says, and what the reply is then held against."""

    text: str
    outcome: Outcome
    query: str | None = None


LINES = (
    Line("Hi! What does it cost to send a parcel to Italy by standard post?", "asked"),
    Line("It weighs 5 lb 12 oz.", "answered", "country: IT; weight: 2.61; service: standard"),
    Line("And express?", "answered", "country: IT; weight: 2.61; service: express"),
    Line("Could I send it to Brazil instead?", "declined"),
)


def run(model: Model, device: str, options: ChatOptions) -> int:
    options = replace(options, trust=options.trust or "evidence")
    failures = []
    with Socket("shipping", device=device) as socket:
        chat = Chat(socket, model, **vars(options))
        print_setting(model.name, socket)
        for line in LINES:
            print(f"\nyou: {line.text}", flush=True)
            if failure := _failure(line, show_reply(chat, line.text)):
                failures.append(failure)
    for failure in failures:
        print(f"olddog: {inert(failure)}", file=sys.stderr)
    return 1 if failures else 0


def _failure(line: Line, turn: Turn) -> str | None:
    if turn.outcome != line.outcome:
        return f"the outcome of {line.text!r} was {turn.outcome}, not {line.outcome}"
    queries = [answer.query or answer.text for answer in turn.answers]
    if line.query and queries != [line.query]:
        return f"{line.text!r} was read as {' and '.join(map(repr, queries))}, not {line.query!r}"
    return None
