"""Libraries that report to their makers are told not to, before they load."""

import os
import re
import subprocess
import sys

import pytest

from tests.support import ROOT

SWITCHES = {"onnxruntime": "ORT_DISABLE_TELEMETRY", "huggingface_hub": "HF_HUB_DISABLE_TELEMETRY"}
HOMES = {
    "onnxruntime": "olddog_sim.onnx_core.runtime",
    "huggingface_hub": "olddog.llm.checkpoint.hub",
}

# Prints the switch as it stands at the moment when the library starts to load.
WATCHER = """
import os, sys
library, switch, home = sys.argv[1:]

def watch(event, arguments):
    if event == "import" and arguments[0] == library:
        print(os.environ.get(switch), flush=True)
        os._exit(0)

sys.addaudithook(watch)
__import__(home)
"""


@pytest.mark.parametrize("library", SWITCHES)
@pytest.mark.parametrize(("chosen", "seen"), [(None, "1"), ("0", "0")])
def test_the_switch_is_set_unless_the_user_has_set_it(library, chosen, seen):
    switch = SWITCHES[library]
    environment = {name: value for name, value in os.environ.items() if name != switch}
    environment |= {switch: chosen} if chosen else {}
    command = [sys.executable, "-c", WATCHER, library, switch, HOMES[library]]
    assert subprocess.check_output(command, env=environment, text=True) == f"{seen}\n"


@pytest.mark.parametrize("library", SWITCHES)
def test_one_module_imports_the_library(library):
    importers = [
        ".".join(path.relative_to(ROOT / folder).with_suffix("").parts)
        for folder in ("implants", "hw", "sim", "sw", "benchmarks")
        for path in (ROOT / folder).rglob("*.py")
        if re.search(rf"^\s*(from|import) {library}\b", path.read_text("utf-8"), re.MULTILINE)
    ]
    assert importers == [HOMES[library]]
