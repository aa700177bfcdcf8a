"""Time and memory of `olddog compile` on lists of address ranges, at two sizes.

Run: python benchmarks/compile_ranges.py [--rows N] [SHAPE ...]

The peer is the least that a program could do with the same file: read it with `csv` and sort it
for binary search. Each implant is checked against a first-match scan of its rows.
"""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from olddog import Implant
from olddog.bench.host.ranges import SHAPES, Rows, make_rows, write_rows

MAX_SECONDS = 60
MAX_MEGABYTES = 2000
# Ten times the rows would take a hundred times as long if the time were quadratic.
MAX_GROWTH = 15


def run_olddog(*arguments: str | Path) -> tuple[float, float, float]:
    """Seconds on the clock, seconds of processor time, and peak megabytes."""
    command = [sys.executable, "-m", "olddog", *arguments]
    started = time.perf_counter()
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(command, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            log.seek(0)
            sys.exit(log.read().decode())
    unit = 1 if sys.platform == "darwin" else 1024
    processor = usage.ru_utime + usage.ru_stime
    return time.perf_counter() - started, processor, usage.ru_maxrss * unit / 1e6


def peer_seconds(table: Path) -> float:
    started = time.perf_counter()
    with table.open(newline="") as file:
        rows = csv.reader(file)
        next(rows)
        sorted(tuple(map(int, row)) for row in rows)
    return time.perf_counter() - started


def check(implant: Implant, rows: Rows) -> None:
    sample = rows[:: max(len(rows) // 250, 1)]
    edges = np.concatenate([sample[:, 0] - 1, sample[:, 0], sample[:, 1], sample[:, 1] + 1])
    for address in edges.clip(0, 2**32 - 1).tolist():
        answers = rows[(rows[:, 0] <= address) & (address <= rows[:, 1]), 2]
        if implant.lookup(address) != (answers[0] if len(answers) else 0):
            sys.exit(f"wrong answer at address {address}")


def measure(shape: str, count: int, folder: Path) -> tuple[float, float]:
    table, output = folder / "ranges.csv", folder / "ranges.implant"
    rows = make_rows(shape, count)
    write_rows(rows, table)
    seconds, processor, megabytes = run_olddog(
        "compile", table, "--outputs", "answer", "-o", output
    )
    implant = Implant.load(output)
    check(implant, rows)
    print(
        f"| {shape} | {count:,} | {implant.diagram.nodes:,} | {seconds:.1f} | {processor:.1f} "
        f"| {megabytes:.0f} | {seconds / peer_seconds(table):.0f} |",
        flush=True,
    )
    return seconds, megabytes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--rows", type=int, default=400_000)
    options = parser.parse_args()
    if unknown := set(options.shapes) - set(SHAPES):
        parser.error(f"unknown shape {unknown.pop()!r}")
    print("| shape | rows | nodes | seconds | processor seconds | MB | times the peer |")
    print("|---|---|---|---|---|---|---|")
    missed = []
    with tempfile.TemporaryDirectory() as folder:
        for shape in options.shapes or SHAPES:
            tenth, _ = measure(shape, options.rows // 10, Path(folder))
            seconds, megabytes = measure(shape, options.rows, Path(folder))
            if seconds > MAX_SECONDS or megabytes > MAX_MEGABYTES or seconds > MAX_GROWTH * tenth:
                missed.append(shape)
    if missed:
        print(f"missed a target: {', '.join(missed)}", file=sys.stderr)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
