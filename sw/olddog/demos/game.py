"""`olddog demo zebes`. Only the player's state and the questions are fixed."""

import sys

from olddog_implants.implant import Implant

from ..chat.chat import Chat
from ..chat.setup import ChatOptions
from ..llm.interface import Model
from ..runtime.socket import Socket
from ..terminal.chat import show_reply
from .banner import print_setting

START = "room: Construction Zone; items: none"
QUESTIONS = (
    "Where am I?",
    "Where should I go next?",
    "Would that change if I had the Morph Ball?",
)


def run(model: Model, device: str, options: ChatOptions, implant: Implant, state: int) -> int:
    with Socket(implant, device=device, microcode=options.style == "microcode") as socket:
        socket.state = state
        chat = Chat(socket, model, **vars(options))
        print_setting(model.name, socket, state)
        answers = 0
        for question in QUESTIONS:
            print(f"\nyou: {question}", flush=True)
            answers += len(show_reply(chat, question).answers)
    if not answers:
        print("olddog: the model never asked the socket, so nothing was forced", file=sys.stderr)
    return 0 if answers else 1
