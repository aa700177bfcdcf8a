"""Installs conda-forge's build of a program in the cache, with no conda."""

import asyncio
import logging
import os
import shutil
from pathlib import Path

from olddog_implants.support.cache import cache_folder, cache_path, cached
from olddog_implants.support.extras import install_advice

from ..device import DeviceError

_log = logging.getLogger("olddog.tools")

_COMPLETE = ".complete"


def prefix_of(tool: str) -> Path:
    return cache_path("tools") / tool


def is_installed(tool: str) -> bool:
    return os.path.exists(prefix_of(tool) / _COMPLETE)


def find(tool: str, program: str) -> str | None:
    folders = os.pathsep.join(str(prefix_of(tool) / each) for each in ("bin", "Library/bin"))
    return shutil.which(program, path=folders) if is_installed(tool) else None


def provide(tool: str, versions: str, program: str, *, extra: str) -> str:
    """One of the tool's programs. The tool is installed once, however many processes ask."""

    def installed() -> str:
        _log.info("Installing %s from conda-forge into %s", tool, prefix_of(tool))
        install(tool, versions, extra=extra)
        if found := find(tool, program):
            return found
        raise DeviceError(f"conda-forge's {tool} has no {program}")

    return cached(prefix_of(tool), lambda _: find(tool, program), installed)


def install(tool: str, versions: str, *, extra: str = "rtl") -> None:
    """Replaces whatever is at the tool's prefix. `versions` is as in a conda match spec."""
    shutil.rmtree(prefix_of(tool), ignore_errors=True)
    asyncio.run(_install(tool, versions, extra))
    (prefix_of(tool) / _COMPLETE).touch()


async def _install(tool: str, versions: str, extra: str) -> None:
    try:
        import rattler
    except ImportError:
        raise DeviceError(f"py-rattler is missing; {install_advice(extra)}") from None
    packages = cache_folder("packages")
    try:
        records = await rattler.solve(
            ["conda-forge"],
            [f"{tool} {versions}"],
            gateway=rattler.Gateway(cache_dir=packages),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix_of(tool), cache_dir=packages, show_progress=False)
    except Exception as error:  # rattler's errors share no base class
        raise DeviceError(f"cannot install {tool} from conda-forge: {error}") from error
