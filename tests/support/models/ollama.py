"""A real Ollama from conda-forge, which knows only the files that a test imports."""

import os
import subprocess
import time
import urllib.request
from contextlib import contextmanager, suppress

from olddog_sim.verilator import conda_forge

from .llama_server import free_port


@contextmanager
def ollama(folder, modelfiles):
    """Gives its base URL. `modelfiles` has the text of one for each model's name."""
    program = conda_forge.provide("ollama", ">=0.24 cpu_*", "ollama", extra="dev")
    address = f"127.0.0.1:{free_port()}"
    environment = {
        "PATH": os.defpath,
        "HOME": str(folder),
        "OLLAMA_MODELS": str(folder / "models"),
        "OLLAMA_HOST": address,
        "OLLAMA_NO_CLOUD": "1",  # otherwise it fetches lists of models as it starts
        "OLLAMA_CONTEXT_LENGTH": "2048",
    }
    log = folder / "log"
    with (
        log.open("wb") as output,
        subprocess.Popen(
            [program, "serve"], env=environment, stdout=output, stderr=output
        ) as server,
    ):
        try:
            while not _is_up(address):
                assert server.poll() is None, log.read_text()
                time.sleep(0.1)
            assert "Ollama cloud disabled: true" in log.read_text()
            for name, text in modelfiles.items():
                (folder / "Modelfile").write_text(text)
                create = [program, "create", name]
                subprocess.run(create, env=environment, cwd=folder, check=True, capture_output=True)
            yield f"http://{address}/v1"
        finally:
            server.terminate()  # which lets it stop its runners


def _is_up(address):
    with suppress(OSError), urllib.request.urlopen(f"http://{address}/api/version", timeout=60):
        return True
    return False
