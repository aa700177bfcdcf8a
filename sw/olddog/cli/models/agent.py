"""`olddog agent`"""

import argparse
import sys
from pathlib import Path

from olddog.agent.goals.agent import Agent
from olddog.agent.goals.capabilities import open_callables, open_socket
from olddog.agent.goals.config import read_agent_file
from olddog.agent.goals.recall import DEFAULT_EMBEDDER, OnnxEmbedder
from olddog.agent.goals.stages import DONE
from olddog.agent.store import Store
from olddog.terminal.chat import inert
from olddog.terminal.goals import shown, spent
from olddog_implants.errors import OlddogError

from ..options.model import add_llm_options, open_llm, positive

_OUTCOMES = {
    "done": "the goal is done",
    "failed": "the agent gave the goal up",
    "steps": "the budget of steps is spent; a larger --steps goes on from here",
    "tokens": "the budget of tokens is spent; a larger --tokens goes on from here",
    "tries": "every try at a stage was rejected; a new run takes it up again",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE.toml", help="describes the agent")
    parser.add_argument("--goal", help="what to pursue; an unfinished one with this text resumes")
    parser.add_argument(
        "--check", action="store_true", help="only check the file, and load what it names"
    )
    parser.add_argument("--steps", type=positive, metavar="N", help="in place of budget.steps")
    parser.add_argument("--tokens", type=positive, metavar="N", help="in place of budget.tokens")
    parser.add_argument(
        "--store", type=Path, metavar="FILE", help="goals and episodes (default: FILE.sqlite)"
    )
    parser.add_argument(
        "--device", default="model", help="model, verilator, onnx or serial:PORT (default: model)"
    )
    parser.add_argument(
        "--embedder",
        default=DEFAULT_EMBEDDER,
        metavar="NAME|FOLDER",
        help=f"the sentence encoder for recall (default: {DEFAULT_EMBEDDER})",
    )
    add_llm_options(parser)


def run(options: argparse.Namespace) -> int:
    file = read_agent_file(options.file)
    if options.check:
        open_callables(file)
        open_socket(file, "model").close()
        print(inert(f"{file.name}: the stages {', '.join(file.stages)} are in order"))
        return 0
    if not (options.goal or "").strip():
        raise OlddogError('the agent needs a goal: add --goal "…"')
    embedder = OnnxEmbedder(options.embedder)
    with (
        Store(options.store or options.file.with_suffix(".sqlite")) as store,
        Agent(file, store, open_llm(options), device=options.device, embedder=embedder) as agent,
    ):
        goal = agent.goal(options.goal)
        for _ in shown(goal, goal.pursue(steps=options.steps, tokens=options.tokens)):
            pass
    if goal.episode:
        print(f"\n{inert(goal.episode)}")
    print(f"{_OUTCOMES[str(goal.outcome)]} ({spent(goal)})", file=sys.stderr)
    return 0 if goal.outcome == DONE else 1
