"""`olddog demo playthrough`. The model asks and moves; the game only applies its rules."""

import sys
from itertools import pairwise
from pathlib import Path

from olddog.agent import zebes_game
from olddog.agent.goals.agent import Agent, Attempt
from olddog.agent.goals.stages import DONE
from olddog.agent.store import Store
from olddog.llm.interface import Model
from olddog.runtime.socket import STATE_ADDRESS
from olddog_implants.errors import OlddogError
from olddog_implants.schema.terms import spell_state

from ..terminal.chat import remark
from ..terminal.goals import shown, spent
from .banner import print_setting

DEFAULT_STEPS = 20

_FILE = Path(__file__).with_name("playthrough.toml")


def run(model: Model, device: str, start: int | None, steps: int | None, path: Path | None) -> int:
    with (
        Store(path) as store,
        Agent(_FILE, store, model, device=device) as agent,
    ):
        zebes = agent.socket.implants[0]
        start = agent.socket.live[STATE_ADDRESS] if start is None else start
        agent.first_live = [(STATE_ADDRESS, start)]
        if not (optimum := zebes_game.moves_to_win(zebes, start)):
            raise OlddogError("there is no game to win from that state")
        print_setting(model.name, agent.socket, start)
        goal = agent.goal(f"Win from {spell_state(zebes.schema.inputs, start)}")
        steps, asked, unasked = steps or DEFAULT_STEPS, False, 0

        def left() -> int | None:
            state = dict(goal.progress.live)[STATE_ADDRESS]
            return zebes_game.moves_to_win(zebes, state)

        print()
        for attempt in shown(goal, goal.pursue(steps=steps)):
            asked |= _asks_state_and_advice(attempt)
            if not attempt.rejected:
                asked, unasked = False, unasked + (not asked)
                remark(_standing(goal.progress.steps, left(), optimum))
        made, to_go = goal.progress.steps, left()
    print(f"\n{'won' if goal.outcome == DONE else 'not won yet'}: {spent(goal)}")
    print(f"optimum: {_standing(made, to_go, optimum)}")
    failures = {
        "the model did not make every step": goal.outcome not in (DONE, "steps"),
        "the model moved without asking for the state and the advice": unasked,
        "the model came no closer to winning": to_go is None or to_go >= optimum,
    }
    for failure in filter(failures.get, failures):
        print(f"olddog: {failure}", file=sys.stderr)
    return 1 if any(failures.values()) else 0


def _standing(made: int, left: int | None, optimum: int) -> str:
    if left is None:
        return f"the shortest win took {optimum} steps, but the game can no longer be won"
    return f"{optimum - left} of the {optimum} steps of a shortest win, in {made}"


def _asks_state_and_advice(attempt: Attempt) -> bool:
    """Only the state's answer has a room in it."""
    forced = [span.text.lstrip() for span in attempt.spans if span.forced]
    return any(a.startswith("⟦room:") and b.startswith("⟦next:") for a, b in pairwise(forced))
