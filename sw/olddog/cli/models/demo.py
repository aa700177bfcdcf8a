"""`olddog demo`. Only the player's state and the questions are fixed; the model does the rest."""

import argparse
import sys
from importlib import import_module
from pathlib import Path

from olddog.demos.banner import print_setting
from olddog.runtime.socket import Socket
from olddog.terminal.chat import show_reply
from olddog_implants.errors import OlddogError
from olddog_implants.implant import Implant
from olddog_implants.schema.terms import parse_terms

from ..options.model import add_model_options, open_chat, positive

STATES = {
    "zebes": "room: Construction Zone; items: none",
    "tutorial": "room: Construction Zone; items: none",
}
QUESTIONS = (
    "Where am I?",
    "Where should I go next?",
    "Would that change if I had the Morph Ball?",
)
_AGENT_DEMOS = ("dog", "playthrough")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "name",
        nargs="?",
        default="zebes",
        choices=[*STATES, *_AGENT_DEMOS],
        help="a game to ask about (default: zebes), a deferred task, or an agent that plays zebes",
    )
    parser.add_argument(
        "--device",
        default="verilator",
        help="model, verilator, onnx or serial:PORT (default: verilator)",
    )
    parser.add_argument(
        "--state", metavar="'room: …; items: …'", help="put the player somewhere else"
    )
    parser.add_argument(
        "--steps", type=positive, metavar="N", help="playthrough: moves to make (default: 20)"
    )
    parser.add_argument(
        "--store", type=Path, metavar="FILE", help="playthrough: keep it here, and resume it"
    )
    add_model_options(parser)


def run(options: argparse.Namespace) -> int:
    if (options.steps or options.store) and options.name != "playthrough":
        raise OlddogError("--steps and --store are for `olddog demo playthrough`")
    if options.name in _AGENT_DEMOS:
        if options.style != "named":
            raise OlddogError(f"demo {options.name} has only the named style")
        status: int = import_module(f"olddog.demos.{options.name}").run(options)
        return status
    implant = Implant.load(options.name)
    state = parse_terms(implant.schema.inputs, options.state or STATES[options.name])
    microcode = options.style == "microcode"
    with Socket(implant, device=options.device, live={0: state}, microcode=microcode) as socket:
        chat = open_chat(options, socket)
        print_setting(options.llm, socket, state)
        answers = 0
        for question in QUESTIONS:
            print(f"\nyou: {question}", flush=True)
            answers += len(show_reply(chat, question).answers)
    if not answers:
        print("olddog: the model never asked the socket, so nothing was forced", file=sys.stderr)
    return 0 if answers else 1
