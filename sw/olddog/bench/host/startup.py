"""The whole of one `olddog lookup` process, beside one that only imports numpy."""

import statistics
import subprocess
import sys
import time
from collections.abc import Iterator

from olddog_implants.errors import OlddogError
from olddog_implants.implant import Implant
from olddog_implants.queries.lines import answer_queries

from ..row import Disagreement, Row

_QUERY = "room: Landing Site; items: Morph Ball, Missiles"
_RUNS = 11
_MOST_SECONDS = 0.3


def measure() -> Iterator[Row]:
    # Loading it here also fills the cache.
    [expected] = answer_queries(Implant.load("zebes"), [_QUERY])
    own, peer = [], []
    for _ in range(_RUNS):
        seconds, said = _python("-m", "olddog", "lookup", "zebes", _QUERY)
        if said != expected:
            raise Disagreement(f"olddog lookup said {said!r}, and the library {expected!r}")
        own.append(seconds)
        peer.append(_python("-c", "import numpy")[0])
    seconds, peer_seconds = statistics.median(own), statistics.median(peer)
    yield Row(
        what="olddog lookup zebes, whole process, warm",
        value=seconds,
        unit="s",
        peer="importing numpy",
        peer_value=peer_seconds,
        ratio=peer_seconds / seconds,
        target=f"at most {_MOST_SECONDS}",
        met=seconds <= _MOST_SECONDS,
    )


def _python(*arguments: str) -> tuple[float, str]:
    """Seconds on the clock, and the output."""
    started = time.perf_counter()
    done = subprocess.run([sys.executable, *arguments], capture_output=True, encoding="utf-8")
    if done.returncode:
        raise OlddogError(f"python {' '.join(arguments)} failed: {done.stderr.strip()}")
    return time.perf_counter() - started, done.stdout.strip()
