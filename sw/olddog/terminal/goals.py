"""An agent's attempts at the terminal."""

import sys
from collections.abc import Iterator

from ..agent.goals.agent import Attempt, Goal
from .chat import inert, marked, remark


def shown(goal: Goal, attempts: Iterator[Attempt]) -> Iterator[Attempt]:
    if goal.progress.revision:
        print(f"resuming ({spent(goal)})", file=sys.stderr)
    for attempt in attempts:
        print(f"{inert(attempt.stage)}: {''.join(map(marked, attempt.spans))}", flush=True)
        if attempt.rejected:
            remark(f"rejected: {attempt.rejected}")
        elif attempt.episode:
            remark(f"episode {goal.progress.steps}: {attempt.episode}")
        elif attempt.feedback:
            remark(f"feedback: {attempt.feedback}")
        yield attempt


def spent(goal: Goal) -> str:
    progress = goal.progress
    return f"steps: {progress.steps}, tokens: {progress.tokens:,}, rejected: {progress.rejections}"
