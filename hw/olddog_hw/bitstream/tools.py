"""Runs the programs that pip installs: Yosys, nextpnr and the packers."""

import logging
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from tqdm import tqdm

from olddog_implants.errors import OlddogError
from olddog_implants.support.cache import cache_for_tools
from olddog_implants.support.extras import install_advice

_log = logging.getLogger("olddog.build")


class BuildFailed(OlddogError):
    """The input was right, but the design did not fit, route or meet timing."""


@dataclass(frozen=True)
class Command:
    """Paths must be relative: the WebAssembly tools see a /tmp of their own."""

    program: str
    arguments: tuple[str, ...]

    @staticmethod
    def of(words: str, *more: str) -> "Command":
        program, *arguments = words.split()
        return Command(program, (*arguments, *more))

    def with_options(self, words: str) -> "Command":
        return Command(self.program, (*self.arguments, *words.split()))

    @property
    def version(self) -> str:
        package = self._entry_point().dist
        assert package is not None
        return f"{package.name} {package.version}"

    def run(self, folder: Path, log: Path, doing: str) -> None:
        """Run in `folder`, with all output in `log`."""
        # Through this interpreter, since its folder of scripts need not be on PATH.
        entry = self._entry_point()
        launch = f"from {entry.module} import {entry.attr} as main; main()"
        _log.info("%s", doing)
        with (
            cache_for_tools(),
            log.open("wb") as output,
            subprocess.Popen(
                [sys.executable, "-c", launch, *self.arguments],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
            ) as process,
        ):
            try:
                _watch(process, log)
            finally:
                process.kill()
        if process.returncode:
            lines = _lines(log)
            cause = next((line for line in lines if "ERROR" in line), lines[-1])
            raise BuildFailed(
                f"{self.program} failed with status {process.returncode}: {cause} (see {log})"
            )

    def _entry_point(self) -> metadata.EntryPoint:
        for entry in metadata.entry_points(group="console_scripts", name=self.program):
            return entry
        raise OlddogError(f"{self.program} is not installed; {install_advice('fpga')}")


def _watch(process: "subprocess.Popen[bytes]", log: Path) -> None:
    """On a terminal, show the time taken and the tool's latest line."""
    with tqdm(bar_format="  {elapsed} {desc}", leave=False, disable=None) as bar:
        while process.poll() is None:
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.5)
            if not bar.disable:
                bar.set_description_str(_lines(log)[-1])


def _lines(log: Path) -> list[str]:
    text = log.read_text(encoding="utf-8", errors="replace")
    return [line.strip() for line in text.splitlines() if line.strip()] or ["no output"]
