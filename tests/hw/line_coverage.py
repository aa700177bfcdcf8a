"""Verilator's line coverage of each design: `python -m tests.hw.line_coverage [--missed]`.

It runs every cocotb bench once. A point is a block or one way of a branch in the Verilog that
Amaranth makes. The report fails if a design is under the aim.
"""

import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from tests.support import ROOT

AIM = 0.95
# Yosys opens each combinational block with an empty `if` on a constant, to wake old simulators.
YOSYS_FILLER = "$auto$verilog_backend"


def run_benches(folder):
    """Leaves out the longer runs of the same benches."""
    files = sorted((ROOT / "tests" / "hw").rglob("test_*.py"))
    benches = [file for file in files if "@cocotb.test" in file.read_text()]
    options = ["-q", "-k", "not slow or test_system", f"--basetemp={folder}"]
    command = [sys.executable, "-m", "pytest", *options, *benches]
    if subprocess.run(command, cwd=ROOT, stdout=sys.stderr).returncode:
        sys.exit("a bench failed")


def points_of(run):
    """How often each point was reached, by its module, line, column and source text."""
    lines, counts = (run / "design.v").read_text().splitlines(), Counter()
    for entry in (run / "coverage.dat").read_text().splitlines()[1:]:
        described, count = entry.removeprefix("C '\x01").rsplit("' ", 1)
        point = dict(part.split("\x02") for part in described.split("\x01"))
        if point["f"] == "design.v" and YOSYS_FILLER not in (text := lines[int(point["l"]) - 1]):
            module = point["page"].partition("/")[2]
            counts[module, int(point["l"]), point["n"], point["o"], text.strip()] += int(count)
    return counts


def report(folder, show_missed):
    """Gives the lowest share. Benches of one design count together."""
    designs = defaultdict(list)
    for data in sorted(folder.glob("*/coverage.dat")):
        if not data.parent.is_symlink():
            designs[(data.parent / "design.v").resolve()].append(data.parent)
    shares = []
    for runs in designs.values():
        counts = Counter()
        for run in runs:
            counts.update(points_of(run))
        missed = sorted(point for point, count in counts.items() if not count)
        shares.append(1 - len(missed) / len(counts))
        names = ", ".join(run.name.removeprefix("test_")[:-1].rstrip("_") for run in runs)
        print(f"{shares[-1]:6.1%}  {len(counts) - len(missed):4} of {len(counts):4}  {names}")
        for module, line, _, way, text in missed if show_missed else ():
            print(f"        {module}:{line} ({way}): {text}")
    return min(shares)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        run_benches(Path(name))
        sys.exit(report(Path(name), "--missed" in sys.argv) < AIM)
