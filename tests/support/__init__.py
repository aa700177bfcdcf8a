"""Small things that tests of every package share."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def outside_data(name):
    """A folder of public data that the project does not ship. The test skips without it."""
    folder = ROOT.parent / "shared" / "data" / name
    if not folder.is_dir():
        pytest.skip(f"the outside data set {name} is absent")
    return folder


def olddog(*arguments, stdin=b"", **options):
    """Run the command as a user would. Output comes back as text."""
    command = [sys.executable, "-m", "olddog", *map(str, arguments)]
    data = stdin.encode() if isinstance(stdin, str) else stdin
    result = subprocess.run(command, input=data, capture_output=True, check=False, **options)
    result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
    assert "Traceback" not in result.stderr, result.stderr
    return result
