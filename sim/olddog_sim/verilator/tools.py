"""Finding a Verilator that is new enough and a C++ compiler, and installing the former."""

import logging
import os
import re
import shlex
import shutil
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from olddog_implants.support.cache import cached

from ..device import DeviceError
from . import conda_forge

# cocotb 2 needs this one, and a single minimum keeps the device and the benches on one tool.
OLDEST_VERILATOR = "5.036"

_log = logging.getLogger("olddog.verilator")


@dataclass(frozen=True)
class Verilator:
    program: Path
    version: str

    @property
    def root(self) -> Path:
        return Path(output_of([str(self.program), "--getenv", "VERILATOR_ROOT"]).strip())


def output_of(command: list[str], folder: Path | None = None) -> str:
    """Run a tool. If it fails, the error has the end of what it said."""
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            env=tool_environment(),
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
    except OSError as error:
        raise DeviceError(f"cannot run {command[0]}: {error.strerror}") from error
    if done.returncode:
        said = "\n".join((done.stdout + done.stderr).splitlines()[-15:])
        raise DeviceError(f"{command[0]} failed with status {done.returncode}:\n{said}".strip())
    return done.stdout


def tool_environment() -> dict[str, str]:
    """`verilator` is a Perl script. Ours comes with a Perl, for systems that have none."""
    path = [os.environ.get("PATH", os.defpath), str(_own_prefix() / "bin")]
    return {**os.environ, "PATH": os.pathsep.join(path)}


def _own_prefix() -> Path:
    return conda_forge.prefix_of("verilator")


def find_verilator() -> Verilator:
    """A good one on PATH, or else the one that `install_verilator` put in the cache."""
    candidates = [shutil.which("verilator")]
    if conda_forge.is_installed("verilator"):
        candidates.append(str(_own_prefix() / "bin" / "verilator"))
    cause = "Verilator is not installed"
    for program in filter(None, candidates):
        try:
            version = re.search(r"Verilator (\d+\.\d+)", output_of([program, "--version"]))
        except DeviceError:
            version = None
        if version and float(version[1]) >= float(OLDEST_VERILATOR):
            return Verilator(Path(program), version[1])
        cause = f"{program} is version {version[1]}" if version else f"{program} does not run"
    raise DeviceError(
        f"{cause}; run `olddog doctor --install`, or put {OLDEST_VERILATOR} or newer on PATH"
    )


def find_compiler() -> list[str]:
    chosen = shlex.split(os.environ.get("CXX", ""))
    for command in [chosen] if chosen else [["c++"], ["g++"], ["clang++"]]:
        if shutil.which(command[0]):
            return command
    cause = f"CXX names {chosen[0]}, which is not found" if chosen else "there is no C++ compiler"
    raise DeviceError(f"{cause}; install g++ or clang++, or name one in CXX")


def install_verilator() -> Verilator:
    """Put conda-forge's build in the cache, unless a good one is at hand."""

    def at_hand(_: Path) -> Verilator | None:
        with suppress(DeviceError):
            return find_verilator()
        return None

    def install() -> Verilator:
        _log.info("Installing Verilator from conda-forge into %s (1.2 GB)", _own_prefix())
        conda_forge.install("verilator", f">={OLDEST_VERILATOR}")
        return find_verilator()

    return cached(_own_prefix(), at_hand, install)
