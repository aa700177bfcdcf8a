"""`olddog chat`"""

import argparse
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from itertools import chain
from pathlib import Path

from olddog.llm.interface import ContextFull
from olddog.runtime.socket import Socket
from olddog.terminal.chat import LEGEND, show_reply
from olddog_implants.errors import OlddogError
from olddog_implants.support.standard_input import is_terminal, line_batches

from ..options.model import add_model_options, chat_options, open_chat, open_llm
from ..options.socket import add_socket_options, open_socket

_PROMPT = "\nyou: "


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "prompt", nargs="?", help="answer this and exit; otherwise each line of input is a turn"
    )
    add_socket_options(parser)
    add_model_options(parser)
    parser.add_argument(
        "--hide-socket", action="store_true", help="leave out the queries and the forced answers"
    )
    parser.add_argument(
        "--tasks",
        type=Path,
        metavar="FILE",
        help="let the model defer tasks, and keep them and the history in this SQLite file",
    )


def run(options: argparse.Namespace) -> int:
    if not options.implant:
        raise OlddogError("chat needs an implant: add -i shipping, -i zebes or -i YOUR.implant")
    if options.prompt is not None and not options.prompt.strip():
        raise OlddogError("the prompt is empty")
    with ExitStack() as stack:
        socket = stack.enter_context(open_socket(options, microcode=options.style == "microcode"))
        answer: Callable[[str], object]
        if options.tasks:
            answer = _with_tasks(options, socket, stack)
        else:
            chat = open_chat(options, socket)
            answer = partial(show_reply, chat, hide_socket=options.hide_socket)
        if options.prompt is not None:
            answer(options.prompt)
        elif is_terminal():
            _converse(answer, socket, options)
        else:
            for line in chain.from_iterable(line_batches()):
                answer(line.strip())
    return 0


def _with_tasks(
    options: argparse.Namespace, socket: Socket, stack: ExitStack
) -> Callable[[str], None]:
    from olddog.agent.store import Store
    from olddog.agent.tasks.scheduler import BackBurner, check_for_tasks
    from olddog.agent.tasks.task_chat import COMMANDS, TaskChat, check_trust
    from olddog.terminal.tasks import TaskView

    check_trust(options.trust)
    check_for_tasks(socket)
    store, llm = stack.enter_context(Store(options.tasks)), open_llm(options)
    burner = stack.enter_context(BackBurner(socket, store))
    chat = TaskChat(burner, llm, **vars(chat_options(options)))
    view = TaskView(chat, hide_socket=options.hide_socket)
    at_prompt = options.prompt is None and is_terminal()
    if at_prompt:
        print(f"Commands: {COMMANDS}", file=sys.stderr)

    def tick() -> None:
        if view.settle(at_prompt=at_prompt) and at_prompt:
            readline = sys.modules.get("readline")
            print(_PROMPT, readline.get_line_buffer() if readline else "", sep="", end="")
            sys.stdout.flush()

    view.settle()
    stack.enter_context(burner.timer(tick))
    return view.handle


def _converse(answer: Callable[[str], object], socket: Socket, options: argparse.Namespace) -> None:
    with suppress(ImportError):
        import readline  # noqa: F401 - gives input() editing and history
    if not options.hide_socket:
        print(LEGEND, file=sys.stderr)
    print("Ctrl-C stops a reply, and Ctrl-D leaves.", file=sys.stderr)
    while True:
        try:
            text = input(_PROMPT).strip()
        except EOFError:
            print()
            return
        try:
            if text:
                answer(text)
        except ContextFull as error:
            print(f"olddog: {error}", file=sys.stderr)
        except KeyboardInterrupt:
            socket.reset()
