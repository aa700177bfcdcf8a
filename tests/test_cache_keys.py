"""What is built from olddog's own sources is built again when any of them changes."""

import os
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

KEYS = {
    "olddog_implants": (
        "from olddog_implants.bundled import _content_hash; print(_content_hash('zebes'))"
    ),
    "olddog_hw": (
        "from olddog_sim.verilator.build import Design, _content_hash;"
        "print(_content_hash(Design('core', str, [])))"
    ),
}


@pytest.mark.parametrize("package", KEYS)
def test_the_key_follows_a_nested_files_content_and_not_its_place(package, tmp_path):
    def key():
        environment = {**os.environ, "PYTHONPATH": str(tmp_path)}
        return subprocess.check_output([sys.executable, "-c", KEYS[package]], env=environment)

    copy = shutil.copytree(Path(import_module(package).__file__).parent, tmp_path / package)
    nested = copy / "one" / "two" / "three" / "part.py"
    nested.parent.mkdir(parents=True)
    nested.write_text("WIDTH = 1\n")
    before = key()
    moved = nested.rename(copy / "one" / "part.py")
    assert key() == before
    moved.rename(nested).write_text("WIDTH = 2\n")
    assert key() != before
