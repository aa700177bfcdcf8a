"""Times `olddog check`, and `compile` under hit policies, on generated tables of several shapes.

python benchmarks/check_tables.py [ROWS] [SHAPE ...]
"""

import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

BANDS = 500


def ranges(rows: int, chance: random.Random) -> Iterator[str]:
    yield "address,price"
    for row in chance.sample(range(rows), rows):
        yield f"{row * 40_000}..{row * 40_000 + 39_999},{chance.randrange(250)}"


def bands(rows: int, chance: random.Random) -> Iterator[str]:
    """Zones of weight bands, of which one in a thousand runs into the next, and a fallback."""
    yield "zone,weight,price"
    for row in range(rows - 1):
        zone, band = divmod(row, BANDS)
        yield f"z{zone},{band * 10}..{band * 10 + 9 + (row % 1000 == 7)},{chance.randrange(250)}"
    yield "*,*,999"


def cascades(rows: int, chance: random.Random) -> Iterator[str]:
    """Each row holds all the earlier rows of its zone."""
    yield "zone,weight,price"
    for row in range(rows):
        yield f"z{row // BANDS},<{(row % BANDS + 1) * 10},{chance.randrange(250)}"


def overlapping(rows: int, chance: random.Random) -> Iterator[str]:
    yield "address,price"
    for _ in range(rows):
        start = chance.randrange(1 << 31)
        yield f"{start}..{start + chance.randrange((1 << 33) // rows)},{chance.randrange(250)}"


RUNS = {
    "ranges": (ranges, "check"),
    "bands": (bands, "check"),
    "cascades": (cascades, "check"),
    "overlapping": (overlapping, "check"),
    "first": (bands, "compile"),
    "unique": (ranges, "compile --hit unique"),
    "sum": (bands, "compile --hit sum"),
    "collect": (bands, "compile --hit collect"),
}


def main() -> None:
    rows = int(sys.argv[1]) if sys.argv[1:] else 100_000
    for name in sys.argv[2:] or RUNS:
        shape, command = RUNS[name]
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "t.csv").write_text("\n".join(shape(rows, random.Random(1))))
            arguments = [*command.split(), "t.csv", "--outputs", "price"]
            with subprocess.Popen(
                [sys.executable, "-m", "olddog", *arguments],
                cwd=folder,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            ) as process:
                *_, last = process.stdout or ()
                usage = os.wait4(process.pid, 0)[2]
        seconds, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10
        print(f"{name}: {command}: {seconds:.1f} CPU s, {megabytes} MB: {last.strip()}", flush=True)


if __name__ == "__main__":
    main()
